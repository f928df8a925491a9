"""A Jupyter notebook as one module: its code cells, in the order in which they stand."""

import ast
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from substrax._analysis.project import magics
from substrax._analysis.project.source import Place, Problem, Source, parse, statements_of

# With these, the runners of notebooks let a cell fail, or pass over it.
_UNCHECKED_TAGS = ("raises-exception", "nbval-raises-exception", "skip-execution", "nbval-skip")
_MAY_FAIL = re.compile(r"\s*%%time +--no-raise-error")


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
    for number, written, is_checked in cells:
        python, assigned, problem = _cell(number, written, known, is_checked=is_checked)
        lines += python
        known |= assigned
        problems += [problem] if problem else []
    text = "".join(f"{line}\n" for line, _ in lines)
    return Notebook(name, path, text, unread=tuple(problems), places=[each for _, each in lines])


def _code_cells(document: Any) -> Iterator[tuple[int, list[str], bool]]:
    metadata = document.get("metadata")
    kernel = _member(metadata, "language_info", "name") or _member(
        metadata, "kernelspec", "language"
    )
    for number, cell in enumerate(document["cells"], 1):
        language = _member(cell.get("metadata"), "vscode", "languageId") or kernel or "python"
        if cell["cell_type"] == "code" and "python" in language.lower():
            text = "".join(cell["source"]).replace("\r\n", "\n").replace("\r", "\n")
            about: Any = cell.get("metadata") or {}
            tags: Any = about.get("tags") or ()
            yield number, text.split("\n"), not any(each in tags for each in _UNCHECKED_TAGS)


def _member(metadata: Any, table: str, key: str) -> str | None:
    inner: Any = metadata.get(table) if metadata else None
    return inner.get(key) if inner else None


def _cell(number: int, written: list[str], known: Set[str], *, is_checked: bool) -> _Cell:
    """`known` are the variables of the cells above."""
    added, heads = Place(1, "", number), magics.cell_magics(written)
    results = _results(written, heads, known)
    if not all(map(magics.runs_python, heads.values())):
        return _Cell([(_forgetting(results), added)], set())
    lines = _translated(number, written, heads)
    parsed = parse("".join(f"{line.python}\n" for line, _ in lines))
    is_checked &= not any(_MAY_FAIL.match(written[index]) for index in heads)
    if isinstance(parsed, Problem) or not is_checked:
        names = _touched([line for line, _ in lines], parsed, known)
        problem = None
        if isinstance(parsed, Problem) and is_checked:
            _, place = lines[min(parsed.line or 1, len(lines)) - 1]
            problem = Problem(parsed.message, place.line, number)
        return _Cell([(_forgetting(names | results), added)], names, problem)
    names = _assigned(parsed)
    python = [(_with_effects(line, known | names), place) for line, place in lines]
    # What `%%timeit` assigns is gone afterwards.
    tail = _forgetting(results | names if "timeit" in heads.values() else results)
    return _Cell([*python, (tail, added)], names)


def _results(written: list[str], heads: Mapping[int, str], known: Set[str]) -> set[str]:
    """The variables that its cell magics may assign when the body has run."""
    names: set[str] = set()
    for index, magic in heads.items():
        end = index + 1 if magics.runs_python(magic) else None
        if magic not in ("time", "prun", "debug"):
            names.update(magics.changed_by("\n".join(written[index:end]), known))
    return names


def _translated(
    number: int, written: list[str], heads: Collection[int]
) -> list[tuple[magics.Line, Place]]:
    """`heads` are the indices of the lines of its cell magics."""
    start = max(heads, default=-1) + 1
    top = [
        magics.first_line(line) if index in heads else magics.Line(line)
        for index, line in enumerate(written[:start])
    ]
    body = magics.as_python(magics.without_prompts(written[start:]))
    places = (Place(line, text, number) for line, text in enumerate(written, 1))
    lines = list(zip([*top, *body], places, strict=True))
    # IPython runs a cell that is indented as a whole.
    if next((e.python for e in body if magics.is_code(e.python)), "")[:1].isspace():
        lines.insert(start, (magics.Line("if True:"), Place(1, "", number)))
    return lines


def _with_effects(line: magics.Line, known: Set[str]) -> str:
    """What a magic may assign is unknown from its line on."""
    forgetting = _forgetting(magics.changed_by(line.magic, known)) if line.magic else ""
    code = line.python.lstrip()
    if not forgetting:
        return line.python
    return line.python.removesuffix(code) + f"{forgetting}; {code}".removesuffix("; pass")


def _touched(
    lines: Sequence[magics.Line], parsed: list[ast.stmt] | Problem, known: Set[str]
) -> set[str]:
    """The variables that a cell may assign or change, if it is not checked."""
    if isinstance(parsed, Problem):
        parsed = [each for line in lines for each in _read_alone(line.python)]
    by_magics = (name for line in lines for name in magics.changed_by(line.magic, known))
    return {*_assigned(parsed), *by_magics, *(known & set(magics.receivers(parsed)))}


def _read_alone(line: str) -> list[ast.stmt]:
    """What can be made of one line of a cell that does not parse."""
    targets, equals, _ = line.strip().partition("=")
    return statements_of(line.strip()) or statements_of(f"{targets}{equals} 0")


def _assigned(statements: Sequence[ast.stmt]) -> set[str]:
    names: set[str] = set()
    for node in (each for statement in statements for each in ast.walk(statement)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
    return names


def _forgetting(names: Set[str]) -> str:
    """A line that makes these variables unknown."""
    return " = ".join([*sorted(names), magics.UNKNOWN]) if names else ""
