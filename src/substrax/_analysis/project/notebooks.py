"""A Jupyter notebook as one module: its code cells, in the order in which they stand."""

import ast
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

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


def read(name: str, path: str, content: bytes) -> Notebook:
    try:
        cells = list(_code_cells(json.loads(content)))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "it is not in format 4"
        message = f"not a notebook ({cause}): open it in Jupyter and save it again"
        return Notebook(name, path, "", unread=(Problem(message),))
    lines: list[tuple[str, Place]] = []
    problems: list[Problem] = []
    for number, written in cells:
        python, problem = _cell(number, written)
        lines += python
        problems += [problem] if problem else []
    text = "".join(f"{line}\n" for line, _ in lines)
    return Notebook(name, path, text, unread=tuple(problems), places=[each for _, each in lines])


def _code_cells(document: Any) -> Iterator[tuple[int, list[str]]]:
    metadata = document.get("metadata", {})
    language = metadata.get("language_info", {}).get("name")
    language = language or metadata.get("kernelspec", {}).get("language") or "python"
    for number, cell in enumerate(document["cells"], 1):
        if cell["cell_type"] == "code" and "python" in language.lower():
            text = "".join(cell["source"]).replace("\r\n", "\n").replace("\r", "\n")
            yield number, text.split("\n")


def _cell(number: int, written: list[str]) -> tuple[list[tuple[str, Place]], Problem | None]:
    magic = magics.cell_magic(written)
    if magic is not None and magic not in magics.PYTHON_CELLS:
        return [], None
    python = magics.as_python(written)
    added = Place(1, "", number)
    # IPython runs a cell that is indented as a whole.
    first = next((each for each in python if each.strip()[:1] not in ("", "#")), "")
    head = ["if True:"] if first[:1].isspace() else []
    parsed = parse("\n".join([*head, *python, ""]))
    if isinstance(parsed, Problem):
        statements = [each for line in python for each in _read_alone(line)]
        line = min(max((parsed.line or 1) - len(head), 1), len(written))
        return [(_forgetting(statements), added)], Problem(parsed.message, line, number)
    places = (Place(line, text, number) for line, text in enumerate(written, 1))
    # What `%%timeit` assigns is gone afterwards.
    tail = _forgetting(parsed) if magic == "timeit" else ""
    lines = [*((each, added) for each in head), *zip(python, places, strict=True), (tail, added)]
    return lines, None


def _read_alone(line: str) -> list[ast.stmt]:
    """What can be made of one line of a cell that does not parse."""
    targets, equals, _ = line.strip().partition("=")
    return statements_of(line.strip()) or statements_of(f"{targets}{equals} 0")


def _forgetting(statements: Sequence[ast.stmt]) -> str:
    """A line that makes unknown each variable that these assign."""
    names = {
        node.id
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    return " = ".join([*sorted(names), magics.UNKNOWN]) if names else ""
