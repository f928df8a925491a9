"""The `substrax` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from substrax.cli import _check, _report, _stubs


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"substrax {version('substrax')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="substrax", description="Typing toolkit for JAX and Flax NNX training code."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    check = commands.add_parser(
        "check",
        help="run the rules of the mypy plugin, with no mypy set-up",
        epilog="Exits 0 when clean, 1 with findings, and 2 when it could not check.",
    )
    check.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files or folders (default: `files` in the mypy config, or else this folder)",
    )
    check.add_argument("--format", choices=_report.FORMATS, default="text")
    stubs = commands.add_parser(
        "stubs",
        help="build stubs for the installed jax, flax, optax, orbax and grain",
        epilog="Exits 0 when done, 1 when --check fails, and 2 when it could not do its work.",
    )
    stubs.add_argument("--out", type=Path, metavar="DIR", help="use this folder, such as typings")
    action = stubs.add_mutually_exclusive_group()
    action.add_argument("--remove", action="store_true", help="take back what was written")
    action.add_argument("--check", action="store_true", help="fail if they are missing or stale")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # A finding may quote any character, and a console may not have them all.
    console: Any = sys.stdout
    if hasattr(console, "reconfigure"):
        console.reconfigure(errors="backslashreplace")
    try:
        if arguments.command == "stubs":
            return _stubs.run(arguments.out, remove=arguments.remove, check=arguments.check)
        return _check.check(arguments.paths, arguments.format)
    except KeyboardInterrupt:
        return 130
