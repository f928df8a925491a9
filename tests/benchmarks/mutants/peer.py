"""What Pyrefly, with its shape stubs, finds in a model and in its mutants."""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from tests.benchmarks.mutants import scratch
from tests.benchmarks.mutants.tables import Score
from tests.benchmarks.shapes import PEER
from tests.support import checkers
from tests.support.environments import install

LIBRARIES = ["equinox", "einops", "pyrefly-einops-stubs"]


@cache
def _python():
    folder = scratch.cache() / "pyrefly"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "uv", "-q", "venv", folder], check=True)
    install(folder / "bin/python", *PEER, *LIBRARIES)
    return folder / "bin/python"


def score(sample, folder):
    model = sample.model
    scratch.lay_out(model, folder)
    texts = [model.text, *(each.text for each in sample.mutants)]
    pairs = [_write_variant(model, folder, number, text) for number, text in enumerate(texts)]
    errors = _errors(model, folder, [path for pair in pairs for path in pair])
    (own, driven), *mutated = [(errors[a], errors[b]) for a, b in pairs]
    return Score(
        with_driver=[bool(a - own or b - driven) for a, b in mutated],
        alone=[bool(a - own) for a, _ in mutated],
        false_alarms=[
            f"{path}:{line}: {code}"
            for path, found in [(model.path, own), (scratch.DRIVER, driven)]
            for line, code in found.elements()
            # The scratch copy causes these.
            if code not in ("missing-import", "missing-module-attribute")
        ],
    )


def _write_variant(model, folder, number, text):
    """Side by side under new names, so that one run checks them all."""
    path, driver = model.path.with_stem(f"{model.path.stem}_{number}"), Path(f"driver_{number}.py")
    (folder / path).write_text(text, encoding="utf-8")
    renamed = model.driver.replace(f"from {model.module} ", f"from {model.module}_{number} ")
    (folder / driver).write_text(renamed, encoding="utf-8")
    return path, driver


def _errors(model, folder, paths):
    roots = [".", *(str(each.folder) for each in model.dependencies)]
    (folder / "pyrefly.toml").write_text(f"search-path = {json.dumps(roots)}\n")
    options = ["--output-format=json", "--python-interpreter-path", _python()]
    result = checkers.run("pyrefly", "check", *options, *paths, cwd=folder, python=_python())
    assert result.stdout, result.stderr
    errors = defaultdict(Counter)
    for each in json.loads(result.stdout)["errors"]:
        errors[Path(each["path"])][each["line"], each["name"]] += 1
    return errors
