"""The findings of a module, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from substrax._spec import dtypes
from substrax.mypy.shapes import dims
from substrax.mypy.shapes.clash import Clash
from substrax.mypy.shapes.flow import program
from substrax.mypy.shapes.flow.source import Source
from substrax.mypy.shapes.values import Array


class Message(NamedTuple):
    place: tuple[int, int, int, int]
    """The line and column of its start and of its end."""
    lines: range
    """Where an ignore comment counts."""
    text: str
    code: str | None = None
    """None for a note."""
    fix: str = ""


def messages_in(module: Source, load: program.Loader) -> Iterator[Message]:
    for node, within, about, _ in program.findings_in(module, load):
        place = (node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)
        lines = range(within.lineno, (within.end_lineno or within.lineno) + 1)
        if isinstance(about, Clash):
            yield Message(place, lines, about.message(module.name), about.code.value, about.fix)
        elif isinstance(about, Exception):
            yield Message(place, lines, f"substrax failed to follow shapes here: {about!r}")
        elif revealed := _revealed(about):
            yield Message(place, lines, revealed)


def _revealed(array: Array) -> str:
    if array.dims == dims.UNKNOWN and array.dtype == dtypes.ALL:
        return ""
    dtype = "unknown" if array.dtype == dtypes.ALL else dtypes.describe(array.dtype)
    return f"Revealed shape is {dims.show(array.dims)}, and dtype is {dtype}"
