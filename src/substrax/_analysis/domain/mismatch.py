"""The two ways in which an operation ends without a result."""

from collections.abc import Sequence
from typing import Final, TypedDict, Unpack

from substrax._analysis.domain import comparing
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.sizes import Known, Size
from substrax._spec.codes import Code


class Unsure(Exception):
    """Something that the operation needs is not known, so neither is its result."""


class Details(TypedDict, total=False):
    """What a mismatch may say beside its problem and its fix."""

    code: Code
    origins: Sequence[tuple[str, Origin]]
    """Where its sizes were set, each as it is shown."""
    argument: int | str | None
    """The position or keyword of the argument at fault."""
    declared_at: Site | None
    """The annotation that a value does not fit."""
    rests_on: Site | None
    """The unenforced annotation without which there might be no mismatch."""
    rival: Site | None
    """Another such annotation, from which the value that does not fit has its shape."""
    expression: str | None
    """The code that fails, as it is written."""
    layer: str | None
    """The name under which the layer that refuses its input is called."""


class Mismatch(Exception):
    """Code that cannot be right. `sizes` are those that disagree. It never changes once made."""

    def __init__(
        self, problem: str, fix: str, *sizes: Size | None, **details: Unpack[Details]
    ) -> None:
        super().__init__(problem)
        self.problem: Final = problem
        self.fix: Final = fix
        self.sizes: Final = tuple(size for size in sizes if size is not None)
        self.code: Final = details.get("code", Code.ARRAY_SHAPE)
        self.origins: Final = details.get("origins") or [*filter(None, map(_origin_of, self.sizes))]
        self.argument: Final = details.get("argument")
        self.declared_at: Final = details.get("declared_at")
        self.rests_on: Final = details.get("rests_on")
        self.rival: Final = details.get("rival")
        self.expression: Final = details.get("expression")
        self.layer: Final = details.get("layer")
        needed = [comparing.resolved(size, Known.NEEDED) for size in self.sizes]
        self.is_about_names: Final = any(size.symbols for size in needed) and not (
            len(needed) == 2 and comparing.never_equal(*needed)
        )
        """It is right for some of the sizes that the names stand for."""

    def but(self, **details: Unpack[Details]) -> "Mismatch":
        """The same mistake, as code further out sees it."""
        other = Mismatch.__new__(Mismatch, self.problem)
        vars(other).update(vars(self), **details)
        return other


def _origin_of(size: Size) -> tuple[str, Origin] | None:
    known = comparing.resolved(size)
    shown = str(size) if known == size or str(size) == "?" else f"{size} = {known}"
    return (shown.replace("?", str(known)), known.origin) if known.origin else None


def wrong_dtype(problem: str, fix: str) -> Mismatch:
    return Mismatch(problem, fix, code=Code.ARRAY_DTYPE)


def malformed(problem: str, fix: str) -> Mismatch:
    return Mismatch(problem, fix, code=Code.ARRAY_SPEC)
