"""The process in which `substrax check` runs mypy.

It reads batches of modules as JSON, each of which is one run of mypy, and prints one JSON object
for each message. One with `stopped` tells why mypy could not check something.
"""

import contextlib
import gc
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mypy.options import Options

from substrax._analysis.project import disk, environments
from substrax._analysis.project.checksums import version
from substrax._analysis.project.files import digest_of, is_init
from substrax._spec.codes import UNCHECKED
from substrax.mypy import _internals, _running
from substrax.mypy._dispatch import SubstraxPlugin

# Where the code is, and what its owners chose not to hear. The rest of their config is for mypy.
_KEPT = (
    "mypy_path",
    "namespace_packages",
    "explicit_package_bases",
    "platform",
    "python_version",
    "always_true",
    "always_false",
)
# Most of a cold run would go to these, and our rules seldom need a type from them.
_SKIPPED = (
    *("jax._src.*", "jax.experimental.*", "jax.scipy.*", "jaxlib.*", "ml_dtypes.*", "absl.*"),
    *("numpy.polynomial.*", "numpy.testing.*", "numpy.f2py.*", "rich.*", "treescope.*"),
)
_NEEDED_MODULES = ("basearray", "partition_spec", "tree_util", "typing", "util")
_NEEDED = ("jax._src", *(f"jax._src.{name}" for name in _NEEDED_MODULES))
_LEAN = {
    pattern: {"follow_imports": follow, "follow_imports_for_stubs": True}
    for patterns, follow in ((_SKIPPED, "skip"), (_NEEDED, "normal"))
    for pattern in patterns
}
_MARK = "made-by-substrax"
_IMPORT_CODES = ("import", "import-not-found", "import-untyped")
# Stands for a module that cannot be read. All that is imported from it is unknown.
_UNKNOWN_MODULE = "def __getattr__(name): ...\n"

type _Message = dict[str, Any]


class _Module(NamedTuple):
    name: str
    path: str
    root: str
    text: str | None
    """What mypy is to read in place of the file. Empty if the file cannot be read."""


def _ours(codes: Any) -> list[str]:
    return [code for code in codes if code in _internals.ERROR_CODES]


def _options(project: Options, cache: Path, *, lean: bool) -> Options:
    options = Options()
    for name in _KEPT:
        setattr(options, name, getattr(project, name))
    if Path("src").is_dir() and not Path("src/__init__.py").exists():
        options.mypy_path = [*options.mypy_path, "src"]  # The project may not be installed.
    options.cache_dir = str(cache / ("lean" if lean else "full"))
    options.output = "json"
    options.check_untyped_defs = True
    options.disable_error_code = _ours(project.disable_error_code)
    options.enable_error_code = [UNCHECKED]
    options.per_module_options = {
        pattern: {
            **{key: value for key, value in given.items() if key == "ignore_errors"},
            "disable_error_code": _ours(given.get("disable_error_code", ())),
            "enable_error_code": _ours(given.get("enable_error_code", ())),
        }
        for pattern, given in project.per_module_options.items()
    }
    for pattern, settings in _LEAN.items() if lean else ():
        options.per_module_options.setdefault(pattern, {}).update(settings)
    return options


def _needs_what_was_skipped(messages: Sequence[_Message]) -> bool:
    """Whether a record names something that is hidden, and not by a package that is missing."""
    hidden = [each["hint"] or "" for each in messages if each.get("code") == UNCHECKED]
    is_complete = not any(each.get("code") == "import-not-found" for each in messages)
    return any(is_complete or name.startswith(("jax.", "flax.", "numpy.")) for name in hidden)


def _file_for(module: _Module, cache: Path) -> str:
    if module.text is None:
        return os.path.relpath(module.path)
    # A real file, since the record rules read the text again.
    content = (module.text or _UNKNOWN_MODULE).encode(errors="replace")
    folder = cache / "copies" / digest_of(ascii(module[:2]).encode())
    copy = folder / ("__init__.py" if is_init(module.path) else "module.py")
    if not copy.exists() or copy.read_bytes() != content:
        folder.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        # mypy trusts a file of the same size and second, so each text has a time of its own.
        os.utime(copy, (0, int(digest_of(content)[:7], 16)))
    return os.path.relpath(copy)


def _run(batch: list[_Module], project: Options, cache: Path) -> tuple[list[_Message], bool]:
    files = {_file_for(each, cache): each for each in batch}
    sources = [(each.name, file, each.root) for file, each in files.items()]
    copies = {file: each.path for file, each in files.items() if each.text is not None}
    messages: list[_Message] = []
    stopped = False
    for lean in (False,) if (cache / "full").exists() else (True, False):
        options = _options(project, cache, lean=lean)
        plugin = SubstraxPlugin(options, with_analysis=False)
        lines, stopped = _running.run_mypy(sources, options, plugin)
        messages = [_parsed(line, copies) for line in lines]
        if stopped or not _needs_what_was_skipped(messages):
            break
    return messages, stopped


def _parsed(line: str, copies: dict[str, str]) -> _Message:
    message: _Message = json.loads(line) if line.startswith("{") else {"message": line}
    if file := str(message.get("file") or ""):
        message["file"] = copies.get(os.path.relpath(file)) or os.path.abspath(file)
    for copy, path in copies.items():
        message["message"] = message["message"].replace(copy, os.path.relpath(path))
    return message


def _check(batch: list[_Module], project: Options, cache: Path) -> Iterator[_Message]:
    """Where a file stops mypy, it runs again without that file."""
    messages, stopped = _run(batch, project, cache)
    while stopped:
        # What it said of other files before it stopped has a code of another kind.
        errors = [each for each in messages if each.get("severity") != "note"]
        causes = [each for each in errors if each.get("code") in (None, "syntax")] or errors[-1:]
        yield from ({**each, "stopped": True} for each in causes)
        files = {each.get("file") for each in causes}
        rest = [each._replace(text="") if each.path in files else each for each in batch]
        if rest == batch:
            return
        batch = rest
        messages, stopped = _run(batch, project, cache)
    yield from (e for e in messages if e.get("code") in (*_internals.ERROR_CODES, *_IMPORT_CODES))


@contextlib.contextmanager
def _cache_in(name: str) -> Generator[Path]:
    # The plugin is handed over as an object, so mypy cannot see when it changes.
    folder = disk.cache_folder(os.getcwd(), name, "mypy", version("mypy"))
    if folder and os.access(folder, os.W_OK) and all(map(_is_plain, Path(folder).rglob("*"))):
        for old in set(Path(folder).parent.iterdir()) - {Path(folder)}:
            if old.name.isdigit() and _is_plain(old) and (old / _MARK).exists():
                shutil.rmtree(old, ignore_errors=True)
        Path(folder, _MARK).touch()
        yield Path(folder)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            yield Path(temporary)


def _is_plain(path: Path) -> bool:
    """mypy would write through a link, and wait for ever on a pipe."""
    return not path.is_symlink() and (path.is_file() or path.is_dir())


def main(folder: str) -> None:
    gc.set_threshold(200_000, 30, 30)  # As in mypy's own command.
    config, installed, batches = json.load(sys.stdin)
    # The project may not have substrax, which a checker in an environment of its own does.
    _running.look_in([*installed, *(e for e in environments.own().folders if e not in installed)])
    project = _running.read_config(config)
    with _cache_in(folder) as place:
        for batch in batches:
            for message in _check([_Module(*each) for each in batch], project, place):
                print(json.dumps(message))


if __name__ == "__main__":
    main(sys.argv[1])
    sys.stdout.flush()
    os._exit(0)  # Freeing mypy's trees one by one would take a second.
