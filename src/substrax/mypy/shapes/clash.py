"""The two ways in which a rule ends without a result."""

from collections.abc import Generator
from contextlib import contextmanager

from substrax._spec.codes import Code
from substrax.mypy.shapes.sizes import Size


class Unsure(Exception):
    """Something that the rule needs is not known, so neither is its result."""


class Clash(Exception):
    """Code that cannot be right. `sizes` are those that disagree."""

    def __init__(
        self, problem: str, fix: str, *sizes: Size | None, code: Code = Code.ARRAY_SHAPE
    ) -> None:
        super().__init__(problem)
        self.problem, self.fix, self.code = problem, fix, code
        self.sizes = [size for size in sizes if size is not None]
        self.origins = [(str(size), size.origin) for size in self.sizes if size.origin]
        self.argument: int | str | None = None
        """The position or keyword of the argument at fault."""
        self.inside: tuple[tuple[str, int, int], ...] = ()
        """If it arose in a function that was called: the module, line and column at each depth."""

    def message(self, module: str) -> str:
        """The problem and the origins of its sizes, for a reader of `module`."""
        sources = dict.fromkeys(
            f"{what} is from {origin.what} {place(module, origin.module, origin.line)}"
            for what, origin in self.origins
        )
        inside = f" ({place(module, *self.inside[-1][:2])})" if self.inside else ""
        return f"{self.problem}{inside}{': ' * bool(sources)}{', and '.join(sources)}"


@contextmanager
def blaming(argument: int | str) -> Generator[None]:
    try:
        yield
    except Clash as clash:
        clash.argument = argument
        raise


def place(reader: str, module: str, line: int) -> str:
    if module == reader:
        return f"on line {line}"
    return f"on line {line} of {module}" if line else f"in {module}"


def wrong_dtype(problem: str, fix: str) -> Clash:
    return Clash(problem, fix, code=Code.ARRAY_DTYPE)


def malformed(problem: str, fix: str) -> Clash:
    return Clash(problem, fix, code=Code.ARRAY_SPEC)
