"""The two ways in which an operation ends without a result."""

from collections.abc import Generator
from contextlib import contextmanager

from substrax._analysis.domain import comparing
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.sizes import Known, Size
from substrax._spec.codes import Code


class Unsure(Exception):
    """Something that the operation needs is not known, so neither is its result."""


class Mismatch(Exception):
    """Code that cannot be right. `sizes` are those that disagree."""

    def __init__(
        self, problem: str, fix: str, *sizes: Size | None, code: Code = Code.ARRAY_SHAPE
    ) -> None:
        super().__init__(problem)
        self.problem, self.fix, self.code = problem, fix, code
        self.sizes = [size for size in sizes if size is not None]
        self.origins: list[tuple[str, Origin]] = [
            found for size in self.sizes if (found := _origin_of(size))
        ]
        needed = [comparing.resolved(size, Known.NEEDED) for size in self.sizes]
        self.is_about_names = any(size.symbols for size in needed) and not (
            len(needed) == 2 and comparing.never_equal(*needed)
        )
        """It is right for some of the sizes that the names stand for."""
        self.argument: int | str | None = None
        """The position or keyword of the argument at fault."""
        self.declared_at: Site | None = None
        """The annotation that a value does not fit."""
        self.rests_on: Site | None = None
        """The unenforced annotation without which there might be no mismatch."""
        self.expression: str | None = None
        """The code that fails, as it is written."""
        self.layer: str | None = None
        """The name under which the layer that refuses its input is called."""


def _origin_of(size: Size) -> tuple[str, Origin] | None:
    known = comparing.resolved(size)
    shown = str(size) if known == size or str(size) == "?" else f"{size} = {known}"
    return (shown.replace("?", str(known)), known.origin) if known.origin else None


@contextmanager
def blaming(argument: int | str) -> Generator[None]:
    try:
        yield
    except Mismatch as mismatch:
        mismatch.argument = argument
        raise


def wrong_dtype(problem: str, fix: str) -> Mismatch:
    return Mismatch(problem, fix, code=Code.ARRAY_DTYPE)


def malformed(problem: str, fix: str) -> Mismatch:
    return Mismatch(problem, fix, code=Code.ARRAY_SPEC)
