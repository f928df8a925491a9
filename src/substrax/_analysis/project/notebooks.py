"""A Jupyter notebook as one module: its code cells, in the order in which they stand."""

import ast
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from substrax._analysis.project import magics
from substrax._analysis.project.source import Place, Problem, Source, parse, statements_of


@dataclass(eq=False)
class Notebook(Source):
    places: Sequence[Place] = ()
    """One for each line of `text`. A line that the notebook does not hold has no text."""

    def place(self, line: int) -> Place:
        return self.places[min(line, len(self.places)) - 1] if self.places else Place(line, "")

    def line_name(self, line: int) -> str:
        place = self.place(line)
        return f"line {place.line} of cell {place.cell}"

    def displays(self, line: int) -> bool:
        cell = self.place(line).cell
        rest = takewhile(lambda each: each.cell == cell, self.places[line:])
        is_last = any(each.end_lineno == line and type(each) is ast.Expr for each in self.body)
        return is_last and all(each.text.lstrip()[:1] in ("", "#") for each in rest)


class _Cell(NamedTuple):
    lines: list[tuple[str, Place]]
    assigned: set[str]
    problem: Problem | None = None


def read(name: str, path: str, content: bytes) -> Notebook:
    try:
        cells = list(_code_cells(json.loads(content)))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "it is not in format 4"
        cause = cause if content.strip() else "the file is empty"
        message = f"not a notebook ({cause}): open it in Jupyter and save it again"
        return Notebook(name, path, "", unread=(Problem(message),))
    lines: list[tuple[str, Place]] = []
    problems: list[Problem] = []
    known: set[str] = set()
    for number, written in cells:
        python, assigned, problem = _cell(number, written)
        if rebound := magics.rebound(written, known):
            lines.append((_forgetting(rebound), Place(1, "", number)))
        lines += python
        known |= assigned
        problems += [problem] if problem else []
    text = "".join(f"{line}\n" for line, _ in lines)
    return Notebook(name, path, text, unread=tuple(problems), places=[each for _, each in lines])


def _code_cells(document: Any) -> Iterator[tuple[int, list[str]]]:
    metadata = document.get("metadata")
    kernel = _member(metadata, "language_info", "name") or _member(
        metadata, "kernelspec", "language"
    )
    for number, cell in enumerate(document["cells"], 1):
        language = _member(cell.get("metadata"), "vscode", "languageId") or kernel or "python"
        if cell["cell_type"] == "code" and "python" in language.lower():
            text = "".join(cell["source"]).replace("\r\n", "\n").replace("\r", "\n")
            yield number, text.split("\n")


def _member(metadata: Any, table: str, key: str) -> str | None:
    inner: Any = metadata.get(table) if metadata else None
    return inner.get(key) if inner else None


def _cell(number: int, written: list[str]) -> _Cell:
    magic = magics.cell_magic(written)
    if magic is not None and magic not in magics.PYTHON_CELLS:
        return _Cell([], set())
    python = magics.as_python(magics.without_prompts(written))
    added = Place(1, "", number)
    # IPython runs a cell that is indented as a whole.
    head = ["if True:"] if magics.first_code(python)[:1].isspace() else []
    parsed = parse("\n".join([*head, *python, ""]))
    if isinstance(parsed, Problem):
        names = _assigned([each for line in python for each in _read_alone(line)])
        line = min(max((parsed.line or 1) - len(head), 1), len(written))
        return _Cell([(_forgetting(names), added)], names, Problem(parsed.message, line, number))
    places = (Place(line, text, number) for line, text in enumerate(written, 1))
    names = _assigned(parsed)
    # What `%%timeit` assigns is gone afterwards.
    tail = _forgetting(names) if magic == "timeit" else ""
    lines = [*((each, added) for each in head), *zip(python, places, strict=True), (tail, added)]
    return _Cell(lines, names)


def _read_alone(line: str) -> list[ast.stmt]:
    """What can be made of one line of a cell that does not parse."""
    targets, equals, _ = line.strip().partition("=")
    return statements_of(line.strip()) or statements_of(f"{targets}{equals} 0")


def _assigned(statements: Sequence[ast.stmt]) -> set[str]:
    return {
        node.id
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def _forgetting(names: set[str]) -> str:
    """A line that makes these variables unknown."""
    return " = ".join([*sorted(names), magics.UNKNOWN]) if names else ""
