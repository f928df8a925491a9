"""The exceptions, and the making of `ValidationError`s that name a path."""

from collections.abc import Iterable
from typing import Any, Self, get_args

from pydantic_core import ErrorDetails, PydanticCustomError, ValidationError
from pydantic_core.core_schema import ErrorType

from substrax._spec.judge import Problem
from substrax.records._hiding import IS_HIDDEN

type Line = dict[str, Any]
"""One error, in the form that `ValidationError.from_exception_data` takes."""

MOST_ERRORS = 100

_KNOWN_TYPES = frozenset(get_args(ErrorType))


class UnsupportedAnnotationError(TypeError):
    """A class cannot be a record, because some of its values would not read back equal."""


def unsupported(record_name: str, problems: Iterable[Problem]) -> UnsupportedAnnotationError:
    lines = [f"{record_name} cannot be read back equal from JSON:"]
    for problem in problems:
        path = problem.trail[-1].path if problem.trail else problem.declared_as
        where = "" if path == problem.declared_as else f" (at {path})"
        lines += [f"  {problem.message(whole_path=False)}{where}", f"    {problem.refusal.fix}"]
    return UnsupportedAnnotationError("\n".join(lines))


class Refused(Exception):  # control flow that never reaches the caller
    """Values that cannot be written. Their paths grow as the exception travels outwards."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines

    def __str__(self) -> str:
        return "; ".join(str(line["type"]) for line in self.lines)

    def under(self, step: object, earlier: Self | None = None) -> Self:
        """Put one more step before each path, and join the refusals found earlier."""
        for line in self.lines:
            line["loc"] = (path_step(step), *line["loc"])
        if earlier is None:
            return self
        if len(earlier.lines) <= MOST_ERRORS:
            earlier.lines += self.lines
        return earlier


def refuse(error_type: str, value: object, message: str | None = None, **context: Any) -> Refused:
    """Refuse one value: in pydantic's words for `error_type`, unless a message is given."""
    if message is None:
        return Refused([{"type": error_type, "loc": (), "input": value, "ctx": context}])
    return Refused([{"type": custom_error(error_type, message), "loc": (), "input": value}])


def custom_error(error_type: str, message: str, context: object = None) -> PydanticCustomError:
    make: Any = PydanticCustomError  # It is declared for literal strings only.
    error: PydanticCustomError = make(error_type, printable(message), context)
    return error


def printable(text: str) -> str:
    """pydantic-core takes no lone surrogates, so they are spelled out."""
    return text.encode(errors="backslashreplace").decode()


def path_step(step: object) -> str | int:
    return step if type(step) is int else printable(str(step))


def as_line(error: ErrorDetails) -> Line:
    """An error that pydantic reported, in the form in which it can be raised again."""
    line: Line = {"loc": error["loc"], "input": error["input"]}
    # Only pydantic's own errors have a URL. A custom one may reuse the name of their type.
    if "url" in error and error["type"] in _KNOWN_TYPES:
        return line | {"type": error["type"], "ctx": error.get("ctx", {})}
    return line | {"type": custom_error(error["type"], error["msg"], error.get("ctx"))}


def invalid(title: str, lines: Any) -> ValidationError:
    if len(lines) > MOST_ERRORS:
        message = f"Only the first {MOST_ERRORS} errors are shown. Mend them to see the rest"
        lines = lines[:MOST_ERRORS] + refuse("too_many_errors", "...", message).lines
    # For JSON input pydantic speaks of arrays and objects, not of tuples and instances.
    return ValidationError.from_exception_data(
        printable(title), lines, input_type="json", hide_input=IS_HIDDEN.get()
    )


def reworded(error: ErrorDetails, message: str) -> Line:
    return as_line(error) | {"type": custom_error(error["type"], message, error.get("ctx"))}


def as_refused(error: ValidationError) -> Refused:
    return Refused([as_line(each) for each in error.errors()])


def followed(data: Any, loc: Iterable[str | int]) -> tuple[list[str], Any]:
    """An error's path, less the steps that name a union's member or a missing key, and its end."""
    path: list[str] = []
    for step in loc:
        is_index = data.__class__ is list and isinstance(step, int) and step < len(data)
        if is_index or (data.__class__ is dict and step in data):
            data = data[step]
            path.append(str(step))
    return path, data


def steps_of(errors: Iterable[ErrorDetails]) -> set[str]:
    """An array's other items get no place, since it may have millions."""
    return {str(step) for each in errors for step in each["loc"]}
