"""A place in the code that is being run."""

from typing import NamedTuple

from substrax._analysis.domain.sizes import Module, Origin
from substrax._analysis.finding import Span


class Site(NamedTuple):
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
