"""What a launch gets through. Python is the judge of whether each script raises."""

import runpy
import sys
import textwrap

import pytest

from tests.support.launching import launch

BATCHES = """
def batches(count):
    data = np.ones((count, 3))
    for start in range(0, count, 4):
        yield {"x": data[start : start + 4]}
"""
LOADER = """
class Loader:
    def __iter__(self):
        return self
    def __next__(self):
        return np.ones((4, 3))
"""
REGISTRY = """
MODELS = {}
def register(cls):
    MODELS[cls.__name__] = cls
    return cls
"""
MODULES = {
    "first.py": "import shared\nshared.order.append(2)",
    "second.py": "import shared, first\nshared.order.append(3)",
    "shared.py": "order = []",
    "registry.py": REGISTRY,
    "models.py": "from registry import register\n@register\nclass Small: ...",
    "configs/__init__.py": "",
    "configs/small.py": "width = 3",
}
# Each has a place for a value, then one with which it runs and one with which it raises.
SCRIPTS = [
    ("import second, first, shared\nnp.ones(shared.order) + np.ones(@)", "(2, 3)", "(3, 2)"),
    ("import models, registry\nregistry.MODELS[@]", "'Small'", "'Smal'"),
    ("import importlib\nimportlib.import_module('configs.' + @)", "'small'", "'smal'"),
    ("c = __import__('configs', fromlist=['small']).small\nassert c.width == @", "3", "4"),
    ("import shared\nshared.@", "order", "oder"),
    ("for i in range(3000):\n  if (i + 1) % @ == 0:\n    np.ones(2) + np.ones(3)", "4000", "1000"),
    ("for i in range(3000):\n  if i < @:\n    continue\n  np.ones(2) + np.ones(3)", "3000", "2000"),
    ("for i in range(3000):\n  if i == 9:\n    if i > @:\n      np.ones(2) + np.ones(3)", "9", "8"),
    ("x = np.ones(@)\nfor i in range(0, len(x), 4):\n  x[i : i + 4].reshape(4)", "4000", "4002"),
    (f"{BATCHES}for each in batches(@):\n  each['x'].reshape(12)", "4000", "4002"),
    (f"{BATCHES}for i, each in enumerate(batches(@)):\n  each['x'].reshape(12)", "8", "10"),
    (f"{BATCHES}next(iter(batches(4002)))['x'].reshape(@)", "12", "6"),
    (f"{LOADER}next(iter(Loader())).reshape(@)", "12", "6"),
    (f"{LOADER}for each in Loader():\n  each.reshape(@)\n  break", "12", "6"),
    ("s = {0: np.ones(3)}\nfor i in range(999):\n  s = {0: s[0] * 2}\ns[0].reshape(@)", "3", "4"),
    ("n = 1\ndef grow():\n  nonlocal n\n  n += 1\ngrow()\nassert n == @", "2", "1"),
    ("import pickle\nc = {'a': 1}\npickle.dumps(c)\nc[@]", "'a'", "'b'"),
    ("try:\n  {'a': 1}['b']\nexcept @:\n  pass", "KeyError", "KeyboardInterrupt"),
    ("rate = @\nrate / 2", "1e-3", "'1e-3'"),
    ("range(@)", "10", "1e1"),
    ("every = @\nfor i in range(999):\n  i % every", "5", "0"),
]  # fmt: skip


def files_of(body):
    inside = textwrap.indent(body, "  ")
    return {"train.py": f"import numpy as np\ndef main():\n{inside}\nmain()", **MODULES}


def raises(folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    before = set(sys.modules)
    try:
        runpy.run_path(str(folder / "train.py"), run_name="__main__")
    except Exception:
        return True
    finally:
        for name in set(sys.modules) - before:
            if str(folder) in str(getattr(sys.modules[name], "__file__", "")):
                del sys.modules[name]
    return False


@pytest.mark.parametrize(("script", "right", "wrong"), SCRIPTS)
def test_a_launch_finds_just_what_raises(script, right, wrong, tmp_path, monkeypatch):
    for value, is_wrong in [(right, False), (wrong, True)]:
        folder = tmp_path / str(is_wrong)
        report = launch(folder, files_of(script.replace("@", value)))
        assert raises(folder, monkeypatch) == is_wrong
        assert len(report.findings) == is_wrong
