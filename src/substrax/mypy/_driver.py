"""The process in which `substrax check` runs mypy. It prints one JSON object for each message."""

import gc
import json
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mypy.options import Options

from substrax import mypy as plugin_module
from substrax._spec.codes import UNCHECKED
from substrax.mypy import _internals, _running
from substrax.mypy._dispatch import SubstraxPlugin

CACHE = ".substrax_cache"

# Where the code is, and what its owners chose not to hear. The rest of their config is for mypy.
_KEPT = (
    "mypy_path",
    "namespace_packages",
    "explicit_package_bases",
    "platform",
    "python_version",
    "python_executable",
    "always_true",
    "always_false",
)
# Most of a cold run would go to these, and our rules seldom need a type from them.
_SKIPPED = (
    *("jax._src.*", "jax.experimental.*", "jax.scipy.*", "jaxlib.*", "ml_dtypes.*", "absl.*"),
    *("numpy.polynomial.*", "numpy.testing.*", "numpy.f2py.*", "rich.*", "treescope.*"),
)
_NEEDED = ("jax._src", "jax._src.basearray", "jax._src.tree_util", "jax._src.typing")
_LEAN = {
    pattern: {"follow_imports": follow, "follow_imports_for_stubs": True}
    for patterns, follow in ((_SKIPPED, "skip"), (_NEEDED, "normal"))
    for pattern in patterns
}
_IMPORT_CODES = ("import", "import-not-found", "import-untyped")


def _ours(codes: Any) -> list[str]:
    return [code for code in codes if code in _internals.ERROR_CODES]


def _cache(*, lean: bool) -> Path:
    # The plugin is handed over as an object, so mypy cannot see when it changes.
    return Path(CACHE, plugin_module.__version__, "lean" if lean else "full")


def _options(project: Options, *, lean: bool) -> Options:
    options = Options()
    for name in _KEPT:
        setattr(options, name, getattr(project, name))
    if Path("src").is_dir() and not Path("src/__init__.py").exists():
        options.mypy_path = [*options.mypy_path, "src"]  # The project may not be installed.
    options.cache_dir = str(_cache(lean=lean))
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


def _batches(sources: Sequence[Any]) -> list[list[Any]]:
    """mypy refuses two modules of one name, as two folders of scripts often have.

    Each such folder is checked in a run of its own.
    """
    by_root: dict[str | None, list[Any]] = defaultdict(list)
    for source in {os.path.abspath(each.path): each for each in sources}.values():  # noqa: PTH100
        # Every script with no suffix is called `__main__`.
        by_root[source.path if source.module == "__main__" else source.base_dir].append(source)
    batches: list[dict[str, Any]] = []
    for group in by_root.values():
        named: dict[str, Any] = {source.module: source for source in group}
        room = next((batch for batch in batches if batch.keys().isdisjoint(named)), None)
        if room is None:
            batches.append(named)
        else:
            room |= named
    return [list(batch.values()) for batch in batches]


def _needs_what_was_skipped(messages: Sequence[dict[str, Any]]) -> bool:
    """Whether a record names something that is hidden, and not by a package that is missing."""
    hidden = [each["hint"] or "" for each in messages if each.get("code") == UNCHECKED]
    is_complete = not any(each.get("code") == "import-not-found" for each in messages)
    return any(is_complete or name.startswith(("jax.", "flax.", "numpy.")) for name in hidden)


def _check(batch: list[Any], project: Options, *, lean: bool) -> tuple[list[str], bool]:
    options = _options(project, lean=lean)
    lines, stopped = _running.run_mypy(batch, options, SubstraxPlugin(options))
    if lean and _needs_what_was_skipped([_parsed(line) for line in lines]):
        return _check(batch, project, lean=False)
    return lines, stopped


def _run(arguments: Sequence[str]) -> tuple[list[dict[str, Any]], bool]:
    sources, project = _running.read_command_line(arguments)
    if project.explicit_package_bases and not project.mypy_path and Path("src").is_dir():
        os.environ["MYPYPATH"] = os.pathsep.join(filter(None, ["src", os.environ.get("MYPYPATH")]))
        sources, project = _running.read_command_line(arguments)
    named: set[str] = {os.path.relpath(source.path) for source in sources}
    messages: list[dict[str, Any]] = []
    for batch in _batches(sources):
        lines, stopped = _check(batch, project, lean=not _cache(lean=False).exists())
        if stopped:
            return [_parsed(line) for line in lines], True
        for message in map(_parsed, lines):
            path = message["file"] = os.path.relpath(message.get("file") or ".")
            wanted = path in named or not _running.is_excluded(Path(path).as_posix(), project)
            if wanted and message.get("code") in (*_internals.ERROR_CODES, *_IMPORT_CODES):
                messages.append(message)
    return messages, False


def _parsed(line: str) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(line) if line.startswith("{") else {"message": line}
    return message


def main(paths: Sequence[str]) -> int:
    """0 if everything was checked, 2 if not."""
    for old in Path(CACHE).glob("[0-9]*"):
        if old.name != plugin_module.__version__:
            shutil.rmtree(old, ignore_errors=True)
    gc.set_threshold(200_000, 30, 30)  # As in mypy's own command.
    messages, stopped = _run(["--", *paths] if paths else [])
    if stopped and any("found twice under different" in each["message"] for each in messages):
        # A folder with no `__init__.py` is imported as a package, so name modules from the top.
        messages, stopped = _run(["--explicit-package-bases", *(["--", *paths] if paths else [])])
    sys.stdout.writelines(json.dumps(message) + "\n" for message in messages)
    return 2 if stopped else 0


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # Freeing mypy's trees one by one would take a second.
