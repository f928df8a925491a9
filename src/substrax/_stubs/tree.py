"""The files that we wrote into a folder, told from all others by a manifest of their digests."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import Any

MANIFEST = "substrax-stubs.json"
HEADER = "# Built by `substrax stubs` from"

# A manifest can come with a cloned repository, so it may name only what is in a stub package.
_NAME = re.compile(r"\w+-stubs(/\w[\w.-]*)*")
_NO_DIGEST = ""


class StubsError(Exception):
    pass


@dataclass(frozen=True)
class Manifest:
    versions: dict[str, str]
    recipe: int
    files: dict[str, str]
    """The digest of each file."""
    folders: list[str]
    """Those that we made, and did not find."""


def _parsed(text: bytes) -> Manifest | None:
    try:
        data: Any = json.loads(text)
        if "folders" not in data:  # The first release listed its files by name alone.
            names: list[str] = data["files"]
            data |= {"files": dict.fromkeys(names, _NO_DIGEST), "folders": _folders_of(names)}
        manifest = Manifest(**data)
        is_sound = all(map(_NAME.fullmatch, (*manifest.files.keys(), *manifest.folders)))
        return manifest if is_sound and "".join(manifest.versions.values()).isprintable() else None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None


def _folders_of(names: list[str]) -> list[str]:
    return sorted({str(each) for name in names for each in PurePosixPath(name).parents[:-1]})


def _digest(content: bytes) -> str:
    # Git may check the files out with other line ends.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _is_as_written(name: str, content: bytes, digest: str) -> bool:
    if digest != _NO_DIGEST:
        return _digest(content) == digest or not content  # A killed run may leave one empty.
    is_copy = name.startswith("jaxlib-stubs/") and name.endswith(".pyi")
    return is_copy or content.startswith(HEADER.encode()) or content.strip() in (b"", b"partial")


def is_link(path: Path) -> bool:
    return path.is_symlink() or path.is_junction()


def content_of(path: Path) -> bytes | None:
    """None for anything but a plain file that can be read."""
    try:
        return path.read_bytes() if path.is_file() and not is_link(path) else None
    except OSError:
        return None


def create(path: Path, content: bytes) -> None:
    """Fails if anything has that name, a link included, and leaves no half of a file."""
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise


def in_the_way(path: Path) -> StubsError:
    what = "a link, which is never followed" if is_link(path) else "not as substrax wrote it"
    return StubsError(f"{path} is {what}. Move it away, or choose another folder with --out")


class Tree:
    """The manifest is written first and removed last, so a killed run leaves nothing unlisted."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def manifest(self) -> Manifest | None:
        text = content_of(self.root / MANIFEST)
        return None if text is None else _parsed(text)

    def write(self, files: Mapping[str, str], versions: dict[str, str], recipe: int) -> None:
        """Replaces what we wrote before, or else changes nothing."""
        contents = {name: text.encode() for name, text in files.items()}
        earlier, own, folders = self.manifest(), self._own(), _folders_of([*files])
        self._refuse_obstacles([name for name in (MANIFEST, *files) if name not in own], folders)
        ours = earlier.folders if earlier else []
        made = [each for each in folders if each in ours or not (self.root / each).exists()]
        digests = {name: _digest(contents[name]) for name in sorted(contents)}
        manifest = json.dumps(asdict(Manifest(versions, recipe, digests, made)), indent=1)
        try:
            self.remove()
            self._fill({MANIFEST: manifest.encode(), **contents})
        except BaseException:
            with contextlib.suppress(OSError):  # The first error is the one to report.
                self.remove()
            self._fill({k: v for k, v in own.items() if not os.path.lexists(self.root / k)})
            raise

    def remove(self) -> bool:
        """Whether there was anything of ours."""
        manifest, own = self.manifest(), self._own()
        for name in own.keys() - {MANIFEST}:
            (self.root / name).unlink()
        for name in sorted(manifest.folders if manifest else (), reverse=True):
            if not self._is_linked(name):
                with contextlib.suppress(OSError):  # Someone else's file is in it.
                    (self.root / name).rmdir()
        if MANIFEST in own:
            (self.root / MANIFEST).unlink()
        return bool(own)

    def _own(self) -> dict[str, bytes]:
        """The manifest, and then each file that is still as we wrote it."""
        text = None if is_link(self.root) else content_of(self.root / MANIFEST)
        manifest = _parsed(text) if text else None
        if text is None or manifest is None:
            return {MANIFEST: b""} if text == b"" else {}
        own = {MANIFEST: text}
        for name, digest in manifest.files.items():
            content = None if self._is_linked(name) else content_of(self.root / name)
            if content is not None and _is_as_written(name, content, digest):
                own[name] = content
        return own

    def _is_linked(self, name: str) -> bool:
        path = PurePosixPath(name)
        return any(is_link(self.root / each) for each in (path, *path.parents))

    def _refuse_obstacles(self, files: list[str], folders: list[str]) -> None:
        for path in (self.root / name for name in ("", *folders)):
            if is_link(path) or (path.exists() and not path.is_dir()):
                raise in_the_way(path)
        for path in (self.root / name for name in files):
            if os.path.lexists(path):
                raise in_the_way(path)

    def _fill(self, contents: Mapping[str, bytes]) -> None:
        for name, content in contents.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            create(self.root / name, content)
