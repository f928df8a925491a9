"""What is spared between two edits changes no finding, and half-typed code hides only itself."""

import os
import random
import re

import pytest

from substrax._analysis import api, editing
from substrax._analysis.interpreter import checking
from substrax._analysis.project.repairing import repaired
from substrax._analysis.project.source import Source
from tests.support.cases import INSTALLED
from tests.support.checkers import CASES

EDITS = 12 * int(os.environ.get("SUBSTRAX_FUZZ", "1"))


def nothing(*_):
    return None


def edited(text, rng):
    """Another number, two names swapped, or a line more."""
    kind = rng.choice([r"\b\d+\b", r"\b\d+\b", r"(\w+), (\w+)(?=[,)])", r"\n\n"])
    found = rng.choice(list(re.finditer(kind, text)))
    new = f"{found[2]}, {found[1]}" if found.groups() else f"{found[0]}\n"
    new = str(rng.randint(1, 9)) if found[0].isdigit() else new
    return text[: found.start()] + new + text[found.end() :]


@pytest.mark.parametrize(
    "name", ["array_shape/model_configs", "array_shape/model_mlp", "donated_use/twins"]
)
def test_a_session_finds_what_a_fresh_analysis_does(name):
    text, session, rng = (
        (CASES / f"{name}.py").read_text(),
        editing.Session(INSTALLED),
        random.Random(name),
    )
    seen = set()
    for _ in range(EDITS):
        source = Source("case", "case.py", edited(text, rng))
        report = session.report(source, nothing, nothing)
        assert report.findings == api.analyse(source, nothing, INSTALLED).findings
        seen.add(len(report.findings))
        text = source.text if source.body else text
    assert len(seen) > 1


PARTS = """\
import jax.numpy as jnp
from flax import nnx
WIDTH = {width}
def helper(): return jnp.ones(WIDTH)
def user(): return helper() + jnp.ones(3)
def unrelated(): return jnp.ones(2) + jnp.ones(2)
class Block(nnx.Module):
    def __init__(self, a, b, rngs): self.layer = nnx.Linear(a, b, rngs=rngs)
    def __call__(self, x): return self.layer(self.layer(x))
def square(): return Block(3, {second}, None)
"""


def test_only_what_an_edit_reaches_is_checked_again(monkeypatch):
    session, spared, real = editing.Session(INSTALLED), [], checking.record

    def record(*given, **options):
        spared.append({each.name for each in options.get("spared", ())})
        return real(*given, **options)

    def lines(width, second):
        source = Source("case", "case.py", PARTS.format(width=width, second=second))
        return [each.span.line for each in session.report(source, nothing, nothing).findings]

    monkeypatch.setattr(checking, "record", record)
    assert lines(3, 3) == []
    assert lines(4, 3) == [5]
    assert spared[1] == {"unrelated", "Block", "square"}
    assert lines(4, 7) == [5, 9]


WHOLE = """\
import jax.numpy as jnp
first = jnp.ones(2) + jnp.ones(3)
class Model:
    def step(self, x):
        y = jnp.ones((2, 3))
        {}
        z = jnp.ones(4) @ jnp.ones(5)
        return y + jnp.ones(3)
last = jnp.ones(2) + jnp.ones(3)
"""
LINES = [
    "y = jnp.concatenate([y, y[:, :1]], axis=-1)[:, 1:]",
    "if y.shape[0] > 1 and 'a' in {'a': f'{x}'}: pass",
    "for i, (a, b) in enumerate(zip(x, x)): pass",
    "def inner(a, b=(1, 2)) -> int: pass",
    "@jax.jit",
    "self.cache = dict(a=lambda b: b)",
]


@pytest.mark.parametrize("line", LINES)
def test_a_line_may_be_typed_one_character_at_a_time(line):
    for end in range(len(line)):
        source = repaired(Source("case", "case.py", WHOLE.format(line[:end])))
        if source.lost:
            found = [each.span.line for each in api.analyse(source, nothing, INSTALLED).findings]
            assert found == [2, 7, 9], line[:end]
        assert source.body, line[:end]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(self, x):", "(self, x"),
        ("class Model:", "class Mod"),
        ("{}", "if x:"),
        ("{}", "else"),
        ("{}", "'''never closed"),
        ("{}", "a = f(1,\n            2,"),
        ("{}", "a = (\n        b = [\n        c = 1 +"),
        ("        {}", "           oops = 1"),
    ],
)
def test_the_rest_of_a_broken_file_is_still_checked(old, new):
    text = WHOLE.replace(old, new).replace("{}", "pass")
    found = [e.span.line for e in api.analyse(repaired(Source("a", "a", text)), nothing).findings]
    assert (found[0], found[-1]) == (2, text.count("\n"))


def test_a_checkpoint_is_judged_again_while_other_definitions_are_spared():
    text = (
        "import numpy as np\ndef f(): return np.ones(2)\nclass A:\n"
        "    def get_state(self): return {'step': self.step}\n"
        "    def set_state(self, state): self.step = state['KEY']\n"
    )
    session = editing.Session(INSTALLED)
    for key, expected in [("step", []), ("steps", ["checkpoint-key"]), ("step", [])]:
        report = session.report(Source("a", "a.py", text.replace("KEY", key)), nothing, nothing)
        assert [each.code for each in report.findings] == expected
