"""Where built stubs are kept, and how they are put there and taken away."""

import contextlib
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from substrax._stubs.installed import PACKAGES, Installed
from substrax._stubs.tree import Manifest, StubsError, Tree, content_of, create, in_the_way, is_link

_HERE = Path(__file__).parent
# A wheel carries the corrections inside the package, and a checkout at its top.
CORRECTIONS = (
    _HERE / "corrections" if (_HERE / "corrections").is_dir() else _HERE.parents[2] / "stubs"
)

_TURNS = ("substrax-stubs.0", "substrax-stubs.1")


def _recipe() -> int:
    sources = [*sorted(_HERE.glob("*.py")), *sorted(CORRECTIONS.rglob("*.pyi"))]
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))


class Place(ABC):
    def __init__(self, installed: Installed) -> None:
        self.installed = installed

    @property
    @abstractmethod
    def folder(self) -> Path: ...

    @abstractmethod
    def write(self, files: Mapping[str, str]) -> None: ...

    @abstractmethod
    def remove(self) -> bool:
        """Whether there was anything to remove."""

    def manifest(self) -> Manifest | None:
        return Tree(self.folder).manifest()

    def staleness(self) -> str | None:
        """Continues the sentence "The stubs ...". None if they fit what is installed."""
        manifest, now = self.manifest(), self.installed.versions
        assert manifest is not None
        then = manifest.versions
        changes = [
            f"{name} ({then.get(name, 'absent')}, now {now.get(name, 'absent')})"
            for name in PACKAGES
            if then.get(name) != now.get(name)
        ]
        if changes:
            return f"were built for other versions of {', '.join(changes)}"
        if manifest.recipe != _recipe():
            return "were built by another version of substrax"
        complete = all((self.folder / name).is_file() for name in manifest.files)
        return None if complete else "have lost some of their files"

    def refuse_others(self) -> None:
        """A checker uses one stub package for a library, so two would hide each other."""
        for root in (self.folder, *map(Path, self.installed.folders)):
            manifest = Tree(root).manifest()
            ours = {root / name for name in manifest.files} if manifest else set[Path]()
            for package in self.installed.versions:
                found = (root / f"{package}-stubs").rglob("*.pyi")
                if stranger := next((each for each in found if each not in ours), None):
                    raise StubsError(
                        f"other stubs for {package} are installed ({stranger}). "
                        "Remove them first, as a checker can use only one set"
                    )


class Environment(Place):
    """A folder in site-packages that a `.pth` file names. Replacing that file is one step."""

    def __init__(self, site: Path, installed: Installed) -> None:
        super().__init__(installed)
        self._site = site
        self._pointer = self._site / "substrax-stubs.pth"

    @property
    def folder(self) -> Path:
        return self._site / (_named_by(self._pointer) or _TURNS[0])

    def write(self, files: Mapping[str, str]) -> None:
        if os.path.lexists(self._pointer) and not _named_by(self._pointer):
            raise in_the_way(self._pointer)
        # Two names take turns, so that the stubs in use stay whole until the switch.
        previous = self.folder
        target = self._site / _TURNS[previous.name == _TURNS[0]]
        self._clear(target)
        Tree(target).write(files, self.installed.versions, _recipe())
        draft = target / self._pointer.name
        create(draft, f"{target.name}\n".encode())
        draft.replace(self._pointer)
        self._clear(previous)

    def remove(self) -> bool:
        existed = _named_by(self._pointer) is not None
        if existed:
            self._pointer.unlink()
        return any([existed, *(self._clear(self._site / name) for name in _TURNS)])

    def _clear(self, folder: Path) -> bool:
        draft = folder / self._pointer.name
        if not is_link(folder) and _named_by(draft):
            draft.unlink()
        existed = Tree(folder).remove()
        if existed:
            with contextlib.suppress(OSError):  # Someone else's file is in it.
                folder.rmdir()
        return existed


def _named_by(pointer: Path) -> str | None:
    """The folder that a `.pth` file of ours names. None for any other file."""
    content = (content_of(pointer) or b"").strip()
    return next((name for name in _TURNS if name.encode() == content), None)


class Folder(Place):
    """A folder of the user's, which may hold other things too."""

    def __init__(self, folder: Path, installed: Installed) -> None:
        super().__init__(installed)
        self._folder = folder

    @property
    def folder(self) -> Path:
        return self._folder

    def write(self, files: Mapping[str, str]) -> None:
        self._tree().write(files, self.installed.versions, _recipe())

    def remove(self) -> bool:
        return self._tree().remove()

    def _tree(self) -> Tree:
        """Links on the way to the project are the system's own, as `/tmp` is on macOS."""
        folder, project = self.folder.absolute(), Path.cwd()
        inside = [each for each in folder.parents if each.parent.resolve().is_relative_to(project)]
        if link := next(filter(is_link, (*reversed(inside), folder)), None):
            raise in_the_way(link)
        return Tree(self.folder)
