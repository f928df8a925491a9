"""Runs the real checkers and reads what they found."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
CASES = ROOT / "typecheck_cases"
HAZARDS = (
    *("key_reuse", "traced_value", "traced_effect", "array_mutation", "transform_call"),
    *("donated_use", "module_state", "sharding_spec", "array_broadcast"),
    *("gradient_zero", "gradient_nan", "array_index", "array_precision"),
    *("compile_repeat", "library_call"),
)
# These cases are for the analysis, and are not written to pass a type checker's own rules.
UNTYPED_CASES = ("array_", "config_value/", "runtime_error/", "revealed/", "exemptions/", *HAZARDS)
PLUGIN_CONFIG = "[mypy]\nplugins = substrax.mypy\ncheck_untyped_defs = True\n"
# Halves a cold run, for tests that import jax and need none of its types but `Array`.
QUICK_CONFIG = (
    f"{PLUGIN_CONFIG}[mypy-jax._src.*,jax.scipy.*,jaxlib.*,ml_dtypes.*]\nfollow_imports = skip\n"
    "follow_imports_for_stubs = True\n[mypy-jax._src,jax._src.basearray]\nfollow_imports = normal\n"
)
_ERROR = re.compile(r"^(.+?):(\d+): error: (.*)  \[([\w-]+)\]$", re.MULTILINE)


class Found(NamedTuple):
    file: str
    line: int
    code: str
    message: str = ""


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        previous = path.stat().st_mtime if path.exists() else None
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        if previous is not None:
            # mypy compares times in whole seconds, so a quick edit of equal size would be missed.
            os.utime(path, (previous + 2, previous + 2))


def run(module, *arguments, cwd, python=sys.executable, env=None):
    return subprocess.run(
        [python, "-m", module, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def errors_in(result):
    assert result.returncode in (0, 1), result.stdout[-2000:] + result.stderr
    assert "substrax failed" not in result.stdout, result.stdout
    assert "Traceback" not in result.stderr, result.stderr
    found = [Found(f, int(n), code, text) for f, n, text, code in _ERROR.findall(result.stdout)]
    assert len(found) == result.stdout.count(": error: "), result.stdout
    return sorted(found)


def mypy(folder, *arguments, **options):
    return errors_in(run("mypy", *arguments, cwd=folder, **options))


def pyright(folder, *arguments, python=sys.executable):
    result = run("pyright", "--outputjson", "--pythonpath", python, *arguments, cwd=folder)
    report = json.loads(result.stdout)
    assert report["summary"]["filesAnalyzed"] > 0
    return sorted(
        Found(
            os.path.relpath(each["file"], folder),
            each["range"]["start"]["line"] + 1,
            each.get("rule", "error"),
            each["message"],
        )
        for each in report["generalDiagnostics"]
        if each["severity"] != "information"
    )


def places(found):
    return [(each.file, each.line, each.code) for each in found]


def marked(folder, marker="finds", pattern="**/*.py"):
    """The findings that the comments ask for, such as `# finds: record-field`."""
    expected = []
    for path in folder.glob(pattern):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            for codes in re.findall(rf"# {marker}: ([\w, -]+)", line):
                name = str(path.relative_to(folder))
                expected += [(name, number, code.strip()) for code in codes.split(",")]
    return sorted(expected)


def assert_same(found, expected):
    extra = [each for each in found if each[:3] not in expected]
    missing = [each for each in expected if each not in places(found)]
    assert not extra and not missing, "\n".join(map(str, ["extra:", *extra, "missing:", *missing]))
    assert places(found) == expected
