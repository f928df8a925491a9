"""Where a dataset's values are: HDF5 lets one file lead to others, by names that it looks up."""

import os
import sys
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from substrax._extras import library
from substrax.arrays import _paths

_MOST_LINKS = 16  # HDF5's own limit.


def h5py() -> Any:
    return library("h5py", "An HDF5 array")


@dataclass(frozen=True)
class Reach:
    """How the names inside a file are followed."""

    root: Path | None
    folder: Path
    """The working directory when it was first opened, which HDF5 would ask for at each read."""

    def _find(self, name: str, holder: Path, variable: str) -> Path:
        """In the order in which HDF5 searches. If it is nowhere, where it should have been."""
        given = Path(name)
        prefixes = filter(None, os.environ.get(variable, "").split(os.pathsep))
        folders = [self.folder / each.replace("${ORIGIN}", str(holder.parent)) for each in prefixes]
        last = given.name if given.is_absolute() else given
        places = [given] * given.is_absolute()
        places += [each / last for each in (*folders, holder.parent, self.folder)]
        return next((each for each in places if os.path.lexists(each)), holder.parent / given)

    def open(self, path: Path) -> Any:
        _paths.require_readable(self.root, path)
        return h5py().File(path, "r")

    @contextmanager
    def member(self, file: Path, path: str) -> Generator[Any]:
        """Links are followed here, since HDF5 would open their files before we could look."""
        with ExitStack() as files:
            node = files.enter_context(self.open(file))
            steps, links = _steps(path), 0
            while steps:
                group, step = node, steps.pop(0)
                link = group.get(step, getlink=True) if isinstance(group, h5py().Group) else None
                if link is None or links > _MOST_LINKS:
                    raise KeyError(f'"{path}" leads to nothing at "{step}"')
                if isinstance(link, h5py().HardLink):
                    node = self._opened(group, step)
                    continue
                if isinstance(link, h5py().ExternalLink):
                    target = self._find(link.filename, Path(node.file.filename), "HDF5_EXT_PREFIX")
                    node = files.enter_context(self.open(target))
                elif link.path.startswith("/"):
                    node = node.file
                steps, links = _steps(link.path) + steps, links + 1
            yield node

    def _opened(self, group: Any, name: str) -> Any:
        node = group[name]
        if not isinstance(node, h5py().Dataset) or not (node.external or node.is_virtual):
            return node
        # Even to ask for the shape may open them, and a virtual source may point further still.
        if self.root is not None and self.root != self.root.parent:
            raise _paths.bad_file(
                f'"{node.name}" of {node.file.filename} keeps its values in other files. '
                "Open it in your program instead"
            )
        if self.folder == Path.cwd():
            return node
        access = h5py().h5p.create(h5py().h5p.DATASET_ACCESS)
        access.set_efile_prefix(os.fsencode(self.folder))
        if any(found == self.folder / each for each, found in self.sources(node).items()):
            access.set_virtual_prefix(os.fsencode(self.folder))
        node.id.close()
        return h5py().Dataset(h5py().h5d.open(group.id, name.encode(), access))

    def sources(self, dataset: Any) -> dict[str, Path]:
        """Those of a virtual dataset that exist. HDF5 reads a missing one as the fill value."""
        layout, holder = dataset.id.get_create_plist(), Path(dataset.file.filename)
        count = layout.get_virtual_count() if dataset.is_virtual else 0
        names = {layout.get_virtual_filename(index) for index in range(count)} - {"."}
        found = {name: self._find(name, holder, "HDF5_VDS_PREFIX") for name in names}
        return {name: each for name, each in found.items() if each.exists()}


def _steps(path: str) -> list[str]:
    return [step for step in path.split("/") if step not in ("", ".")]


def _path_of_descriptor(descriptor: int) -> Path:
    if sys.platform == "darwin":
        import fcntl

        found = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
        return Path(os.fsdecode(found.rstrip(b"\0")))
    return Path(f"/proc/self/fd/{descriptor}").readlink()


def path_of(file: Any) -> Path:
    """Where an open file is now. Its name may be relative to a folder that the program has left."""
    named = Path(file.filename)
    if file.driver == "sec2":
        descriptor = file.id.get_vfd_handle()
        for find in (named.absolute, lambda: _path_of_descriptor(descriptor)):
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), find().stat()):
                    return find()
    elif file.mode == "r" and named.is_absolute():
        return named
    raise _paths.bad_file(
        f"The dataset's file, opened as {file.filename!r}, is in memory or no longer at that path. "
        "Open it by its absolute path, or store its values with dataset[...]"
    )
