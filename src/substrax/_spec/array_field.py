"""What an array annotation and the record that holds it tell each other.

Neither package imports the other, so that records need no NumPy.
"""

import os
from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple, Protocol

type Sizes = dict[str, tuple[int, str]]
"""The size of each named dimension so far, with the field that set it."""


class ArrayError(ValueError):
    """A value that its annotation refuses. `kind` becomes the type of pydantic's error."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message

    def __str__(self) -> str:
        return self.message


class ArrayField(Protocol):
    """The result of an annotation's `__substrax_field__(annotated_class)`."""

    text: str
    has_names: bool

    def read(self, data: Any, sizes: Sizes, field: str) -> Any: ...
    def write(self, array: Any, sizes: Sizes, field: str) -> Any: ...
    def json_schema(self) -> dict[str, Any]: ...


class Files(NamedTuple):
    folder: Path | None = None
    """What references are relative to. Without one they are written as absolute paths."""
    root: Path | None = None
    """What a document may name. By default the folder, else the working directory."""


FILES: ContextVar[Files | None] = ContextVar("files", default=None)

type AnyPath = str | os.PathLike[str]

EVERYWHERE = Path(os.sep)
"""The root for reading back a document that this process has just written."""


@contextmanager
def files(folder: AnyPath | None = None, root: AnyPath | None = None) -> Generator[None]:
    """Set either for the documents read or written inside the block."""
    outer = FILES.get() or Files()
    token = FILES.set(
        Files(
            outer.folder if folder is None else Path(folder).resolve(),
            outer.root if root is None else Path(root).resolve(),
        )
    )
    try:
        yield
    finally:
        FILES.reset(token)
