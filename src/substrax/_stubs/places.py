"""Where built stubs are kept, and how they are put there and taken away."""

import contextlib
import json
import shutil
import sys
import sysconfig
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

PACKAGES = {
    "jaxlib": "jaxlib",
    "jax": "jax",
    "flax": "flax",
    "optax": "optax",
    "orbax": "orbax-checkpoint",
    "grain": "grain",
}
"""Each package, and the distribution that installs it."""

_HERE = Path(__file__).parent
# A wheel carries the corrections inside the package, and a checkout at its top.
CORRECTIONS = (
    _HERE / "corrections" if (_HERE / "corrections").is_dir() else _HERE.parents[2] / "stubs"
)

_MANIFEST = "substrax-stubs.json"


class StubsError(Exception):
    pass


class Manifest(TypedDict):
    versions: dict[str, str]
    recipe: int
    files: list[str]


def installed_versions() -> dict[str, str]:
    from importlib import metadata

    versions: dict[str, str] = {}
    for package, distribution in PACKAGES.items():
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(distribution)
    return versions


def _recipe() -> int:
    sources = [*sorted(_HERE.glob("*.py")), *sorted(CORRECTIONS.rglob("*.pyi"))]
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))


def _write_tree(folder: Path, files: Mapping[str, str]) -> None:
    manifest = Manifest(versions=installed_versions(), recipe=_recipe(), files=sorted(files))
    for name, text in {**files, _MANIFEST: json.dumps(manifest, indent=1)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


class Place(ABC):
    @property
    @abstractmethod
    def folder(self) -> Path: ...

    @abstractmethod
    def write(self, files: Mapping[str, str]) -> None: ...

    @abstractmethod
    def remove(self) -> bool:
        """Whether there was anything to remove."""

    def manifest(self) -> Manifest | None:
        try:
            manifest: Manifest = json.loads((self.folder / _MANIFEST).read_bytes())
        except (OSError, ValueError):
            return None
        return manifest

    def staleness(self) -> str | None:
        """Continues the sentence "The stubs ...". None if they fit what is installed."""
        manifest, now = self.manifest(), installed_versions()
        assert manifest is not None
        then = manifest["versions"]
        changes = [
            f"{name} ({then.get(name, 'absent')}, now {now.get(name, 'absent')})"
            for name in PACKAGES
            if then.get(name) != now.get(name)
        ]
        if changes:
            return f"were built for other versions of {', '.join(changes)}"
        if manifest["recipe"] != _recipe():
            return "were built by another version of substrax"
        complete = all((self.folder / name).is_file() for name in manifest["files"])
        return None if complete else "have lost some of their files"

    def refuse_others(self) -> None:
        """A checker uses one stub package for a library, so two would hide each other."""
        for root in (self.folder, *(Path(each) for each in sys.path if each)):
            manifest = Folder(root).manifest()
            ours = {root / name for name in manifest["files"]} if manifest else set[Path]()
            for package in installed_versions():
                found = (root / f"{package}-stubs").rglob("*.pyi")
                if stranger := next((each for each in found if each not in ours), None):
                    raise StubsError(
                        f"other stubs for {package} are installed ({stranger}). "
                        "Remove them first, as a checker can use only one set"
                    )


class Environment(Place):
    """A folder in site-packages that a `.pth` file names. Replacing that file is one step."""

    def __init__(self) -> None:
        self._site = Path(sysconfig.get_path("purelib"))
        self._pointer = self._site / "substrax-stubs.pth"

    @property
    def folder(self) -> Path:
        name = self._pointer.read_text().strip() if self._pointer.exists() else "substrax-stubs.0"
        return self._site / Path(name).name

    def write(self, files: Mapping[str, str]) -> None:
        # Two names take turns, so that the stubs in use stay whole until the switch.
        target = self._site / f"substrax-stubs.{int(self.folder.suffix == '.0')}"
        shutil.rmtree(target, ignore_errors=True)
        _write_tree(target, files)
        draft = target / self._pointer.name
        draft.write_text(f"{target.name}\n")
        previous = self.folder
        draft.replace(self._pointer)
        shutil.rmtree(previous, ignore_errors=True)

    def remove(self) -> bool:
        existed = self._pointer.exists()
        self._pointer.unlink(missing_ok=True)
        for folder in self._site.glob("substrax-stubs.[01]"):
            shutil.rmtree(folder)
        return existed


class Folder(Place):
    """A folder that may hold other things too, so each stub package is swapped on its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @property
    def folder(self) -> Path:
        return self._folder

    def write(self, files: Mapping[str, str]) -> None:
        work = self.folder / ".substrax-stubs"
        shutil.rmtree(work, ignore_errors=True)
        moved: list[tuple[Path, Path]] = []
        try:
            _write_tree(work / "new", files)
            (work / "old").mkdir()
            earlier = self.manifest()
            names = {
                name.partition("/")[0] for name in (*files, *(earlier["files"] if earlier else ()))
            }
            for name in (*sorted(names), _MANIFEST):
                live = self.folder / name
                for source, target in ((live, work / "old" / name), (work / "new" / name, live)):
                    if source.exists():
                        moved.append((source, source.rename(target)))
        except BaseException:
            for source, target in reversed(moved):
                target.rename(source)
            raise
        finally:
            shutil.rmtree(work, ignore_errors=True)

    def remove(self) -> bool:
        manifest = self.manifest()
        if manifest is None:
            return False
        written = [self.folder / name for name in (*manifest["files"], _MANIFEST)]
        inside = [each for each in written if each.resolve().is_relative_to(self.folder.resolve())]
        for path in inside:
            path.unlink(missing_ok=True)
        folders = {
            parent for path in inside for parent in path.parents if self.folder in parent.parents
        }
        for folder in sorted(folders, reverse=True):
            with contextlib.suppress(OSError):  # Someone else's file is in it.
                folder.rmdir()
        return True
