"""The libraries judge each call: one that they refuse is reported, and its twin is not."""

import random
import subprocess
import sys

import pytest

from substrax._analysis import versions
from substrax._analysis.api import analyse
from substrax._analysis.libraries import refusing
from substrax._analysis.project.source import Source
from tests.support import real_signatures
from tests.support.cases import INSTALLED
from tests.support.refused_calls import CALLS, OPERANDS, both


def codes(text, known=INSTALLED):
    report = analyse(Source("case", "case.py", text), lambda _: None, known)
    assert not report.faults, report.faults
    return [each.code for each in report.findings]


@pytest.fixture(scope="module")
def names():
    found = {}
    exec(OPERANDS, found)
    return found


@pytest.mark.parametrize("template", CALLS)
def test_only_the_call_that_raises_is_reported(template, names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wrong, right = both(template)
    with pytest.raises(Exception, match=r"."):
        eval(wrong, names)
    # Nothing is compiled for what can be traced.
    is_eager = right.startswith(("np.", "json.", "eqx.tree", "optax.", "jax.make", "jax.device"))
    eval(right if is_eager else f"jax.eval_shape(lambda: [{right}] and 0)", names)
    assert len(codes(f"{OPERANDS}result = {wrong}")) == 1
    assert not codes(f"{OPERANDS}result = {right}")


def test_the_table_has_the_real_signatures():
    wrong = []
    for name in real_signatures.names():
        real, listed = real_signatures.parameters(name), refusing.signature_of(name)
        if listed is not None:
            positional = tuple(each for each, kind, _ in real if kind < 2)
            required = {each: "=" not in marks for each, marks in listed.marks.items()}
            if (listed.positional, required) != (positional, {e[0]: e[2] for e in real}):
                wrong.append(name)
    assert not wrong, "Run tests.support.real_signatures"


def test_a_generated_call_that_is_reported_is_refused(names):
    rng, count = random.Random(0), 0
    listed = [each for each in real_signatures.names() if refusing.signature_of(each)]
    for name in rng.sample([each for each in listed if each.startswith("jax.")], 150):
        given = [rng.choice(("x", "x", "[1.0, 2.0]", "1")) for _ in range(rng.randrange(5))]
        call = f"{name}({', '.join(given + rng.choice(([], [], ['dim=0'], ['other=1'])))})"
        if "library-call" in codes(f"{OPERANDS}result = {call}"):
            count += 1
            with pytest.raises(Exception, match=r"."):
                eval(call, names)
    assert count > 75


def test_a_keyword_that_another_version_may_take_needs_the_version():
    renamed, foreign = (f"{OPERANDS}jnp.clip(x, {each}=0)" for each in ("a_min", "dim"))
    assert codes(renamed) == codes(foreign, versions.UNKNOWN) == ["library-call"]
    assert not codes(renamed, versions.UNKNOWN)


_DEVICES = 'os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"'
_WIDE = 'os.environ["JAX_ENABLE_X64"] = "1"'
_SHOW = "print(jax.device_count(), jax.numpy.ones(()).dtype)"


@pytest.mark.parametrize(
    ("lines", "shown", "count"),
    [
        ((_WIDE, "import jax", _DEVICES, "jax.devices()"), "2 float64", 0),
        (("import jax", _WIDE, "jax.devices()", _DEVICES), "1 float32", 2),
    ],
)
def test_a_variable_that_is_set_too_late_does_nothing(lines, shown, count):
    text = "\n".join(("import os", *lines, _SHOW))
    done = subprocess.check_output([sys.executable, "-c", text], text=True, env={})
    assert done.strip() == shown
    assert codes(text) == ["library-call"] * count


@pytest.mark.parametrize(
    "folder",
    ['f"{ROOT}/step_{step}"', "Path(ROOT) / str(step)", 'os.path.join(ROOT, f"{step}")'],
)
@pytest.mark.parametrize(("root", "count"), [("runs", 1), ("/runs", 0), ("gs://runs", 0)])
def test_a_folder_is_relative_by_its_first_part(folder, root, count):
    text = (
        f"import os, jax, orbax.checkpoint as ocp\nfrom pathlib import Path\nROOT = {root!r}\n"
        f"def save(step, state):\n    ocp.StandardCheckpointer().save({folder}, state)"
    )
    assert codes(text) == ["library-call"] * count


_SAVING = """import jax, orbax.checkpoint as ocp
def save(folder, state, step):
    manager = ocp.CheckpointManager(folder{options})
    is_first = jax.process_index() == 0
    {test}
        manager.save(step, args=ocp.args.StandardSave(state))
"""
_ALONE = ", options=ocp.CheckpointManagerOptions(multiprocessing_options=state)"


@pytest.mark.parametrize(
    ("test", "options", "count"),
    [
        ("if step and jax.process_index() == 0:", "", 1),
        ("if is_first:", "", 1),
        ("if not is_first: return\n    if step:", "", 1),
        ("if step or is_first:", "", 0),
        ("if is_first:", _ALONE, 0),
    ],
)
def test_orbax_waits_for_every_process(test, options, count):
    assert codes(_SAVING.format(test=test, options=options)) == ["library-call"] * count


def test_every_name_of_a_dtype_is_taken(names):
    known = [each for each in names["np"].sctypeDict if isinstance(each, str)]
    assert "bfloat16" in known
    assert not codes("import numpy as np\n" + "".join(f"np.dtype({e!r})\n" for e in known))


def test_a_negative_number_of_classes_is_refused_and_is_no_axis_to_index():
    source = Source("main", "main.py", "import jax\njax.nn.one_hot(jax.numpy.arange(3), -1)\n")
    assert [e.code for e in analyse(source, lambda _: None, INSTALLED).findings] == ["array-shape"]
