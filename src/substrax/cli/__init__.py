"""The `substrax` command."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from substrax._analysis.finding import printable
from substrax._analysis.project.files import Files
from substrax._analysis.project.settings import Choice, SettingsError, codes_named, unknown_code
from substrax._workspace.folder import Folder
from substrax.cli import _check, _report, _shapes, _stubs, _terminal
from substrax.cli._pool import WorkerError
from substrax.cli._project import PathsError, Project


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"substrax {version('substrax')}")
        parser.exit()


def _code(name: str) -> str:
    if not codes_named(name):
        raise argparse.ArgumentTypeError(printable(unknown_code(name)))
    return name


def _codes(listed: str) -> list[str]:
    return [_code(name) for name in listed.replace(",", " ").split() or [listed]]


def _python(written: str) -> str:
    """A name such as `python3.11` is looked for on PATH, unless this folder has it."""
    path = os.path.expanduser(written)
    if not os.path.dirname(path) and not os.path.lexists(path):
        from shutil import which

        path = which(path) or path
    return path and os.path.abspath(path)


def _add_check_options(check: argparse.ArgumentParser) -> None:
    check.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files or folders (default: `files` in the mypy config, or else this folder)",
    )
    choices = {
        "--select": "report only these, whatever `select` and `ignore` in the settings say: "
        "codes, families such as `array`, or ALL, with commas between",
        "--ignore": "do not report these",
    }
    for flag, text in choices.items():
        check.add_argument(flag, type=_codes, action="extend", metavar="CODES", help=text)
    check.add_argument(
        "--add-ignore",
        action="store_true",
        help="write a `# substrax: ignore[code]` comment for each finding",
    )
    check.add_argument("--format", choices=_report.FORMATS, default="text")
    check.add_argument("--color", choices=("auto", "always", "never"), default="auto")


def _count(written: str) -> int:
    if not written.isdecimal() or int(written) < 1:
        raise argparse.ArgumentTypeError(f"{written!r} is no positive whole number, such as 8")
    return int(written)


def _add_plan_options(plan: argparse.ArgumentParser) -> None:
    plan.add_argument(
        "--devices",
        type=_count,
        metavar="N",
        help="how many the job will have (default: `devices` in the settings, or else unknown)",
    )
    plan.add_argument("--format", choices=("text", "json"), default="text")
    plan.add_argument("--color", choices=("auto", "always", "never"), default="auto")
    plan.add_argument(
        "words",
        nargs=argparse.PARSER,
        metavar="SCRIPT",
        help="the script, and then its own command line, as after `python`",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="substrax", description="Typing toolkit for JAX and Flax NNX training code."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    check = commands.add_parser(
        "check",
        help="find mistakes in Python files and notebooks",
        epilog="Exits 0 when clean, 1 with findings, and 2 when it could not check everything.",
    )
    _add_check_options(check)
    plan = commands.add_parser(
        "plan",
        help="follow a training script under its command line, and say what it will need",
        epilog="Exits 0 when clean, 1 with findings, and 2 when it could not check everything.",
        usage="%(prog)s [--devices N] [--format {text,json}] [--python PATH] SCRIPT [ARGUMENT ...]",
    )
    _add_plan_options(plan)
    rule = commands.add_parser("rule", help="explain a rule, or list them all")
    rule.add_argument("code", nargs="?", type=_code, metavar="CODE", help="a code, a family or ALL")
    shapes = commands.add_parser(
        "shapes",
        help="print the shape and dtype known at each assignment and return",
        epilog="Exits 0 when done, and 2 when it could not read all of the file.",
    )
    shapes.add_argument("file", metavar="FILE", help="a Python file or a notebook")
    server = commands.add_parser(
        "server", help="serve findings and shapes to an editor, over stdio"
    )
    # Some clients pass it of their own accord.
    server.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    stubs = commands.add_parser(
        "stubs",
        help="build stubs for the installed jax, flax, optax, orbax and grain",
        epilog="Exits 0 when done, 1 when --check fails, and 2 when it could not do its work.",
    )
    stubs.add_argument("--out", type=Path, metavar="DIR", help="use this folder, such as typings")
    action = stubs.add_mutually_exclusive_group()
    action.add_argument("--remove", action="store_true", help="take back what was written")
    action.add_argument("--check", action="store_true", help="fail if they are missing or stale")
    for command in (check, plan, shapes, server, stubs):
        command.add_argument(
            "--python",
            type=_python,
            metavar="PATH",
            help="the project's environment or its interpreter, which is read and never run",
        )
    return parser


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command == "rule":
        from substrax.cli import _rule

        print(_rule.explained(codes_named(arguments.code)) if arguments.code else _rule.listed())
        return _report.CLEAN
    if arguments.command == "stubs":
        environment = Folder(os.getcwd(), Files(), arguments.python).environment
        return _stubs.run(
            arguments.out, environment, remove=arguments.remove, check=arguments.check
        )
    # Syntax trees are many objects and hold no cycles, so collecting often would be wasted.
    gc.set_threshold(200_000, 30, 30)
    if arguments.command == "shapes":
        return _shapes.show(arguments.file, arguments.python)
    terminal = _terminal.of_stdout(arguments.color)
    if arguments.command == "plan":
        from substrax.cli import _plan

        given = arguments.words, arguments.devices, arguments.python
        return _plan.run(*given, arguments.format, terminal)
    asked = Choice(arguments.select, arguments.ignore or ())
    project = Project(arguments.paths, arguments.python, asked)
    status = _check.check(project, arguments.format, terminal, adds_ignores=arguments.add_ignore)
    _stubs.mention_if_stale(project.environment)
    return status


def _terminate(number: int, _: object) -> None:
    raise SystemExit(128 + number)  # So that the processes that we started are ended too.


def _crash(error: Exception) -> str:
    import traceback

    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"substrax failed in {os.path.basename(last.filename)}:{last.lineno}: {error!r}"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.command == "server":
        from substrax import _server

        return _server.run(arguments.python)
    # A finding may quote any character, and a console may not have them all.
    console: Any = sys.stdout
    if hasattr(console, "reconfigure"):
        console.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _terminate)
    output_format = getattr(arguments, "format", "text")
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except (PathsError, SettingsError, WorkerError) as error:
        return _report.give_up([*map(_report.Failure, error.args)], output_format)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        # Python's own status would be 1, which means findings.
        return _report.give_up([_report.Failure(_crash(error))], output_format)
    return status
