"""Places in the code that is being run."""

from typing import NamedTuple, Protocol

from substrax._analysis.finding import Span


class Module(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def path(self) -> str: ...
    def line_name(self, line: int) -> str: ...


class Origin(NamedTuple):
    """What gave a size, or lost a value."""

    what: str
    module: Module
    line: int

    def place(self, reader: Module) -> str:
        other = "" if self.module.path in (reader.path, "") else f" of {self.module.name}"
        return f"on {self.module.line_name(self.line)}{other}"


class Site(NamedTuple):
    """The exact place of an expression or a statement."""

    module: Module
    span: Span
    lines: range
    """Those of the call or statement around it."""
    body: object = None
    """The function that holds it. None is the module."""

    @property
    def start(self) -> tuple[str, int, int]:
        return self.module.path, self.span.line, self.span.column

    def holds(self, other: "Site") -> bool:
        inside = self.span[:2] <= other.span[:2] and other.span[2:] <= self.span[2:]
        return inside and self.module is other.module

    def origin(self, what: str) -> Origin:
        return Origin(what, self.module, self.span.line)
