import json
import sys

import pytest

from tests.launches import truth
from tests.launches.__main__ import SETS, read_options
from tests.launches.project import Change, Launch, Project
from tests.launches.scoring import Plan, Result, read_plan, shares
from tests.real_code.repositories import HELD_OUT
from tests.real_code.repository import Repository

SCRIPT = """\
import sys
import jax
import jax.numpy as jnp
import optax

@jax.jit
def step(weights, batch):
    hidden = jnp.reshape(batch, (-1, width)) @ weights.T
    return hidden[:, None].sum(axis=0).mean(axis=-1, keepdims=True)

width = int(sys.argv[1])
weights = jnp.ones((100_000, 4096))
optax.chain(optax.adam(0.1)).init(weights)
for turn in range(1_000_000):
    loss = step(weights, jnp.ones((8, 4096)))
    if turn == 999_000:
        assert jax.device_count() == 1
"""
RAISES, RUNS = {"raises": "TypeError", "at": "train.py:8"}, {"parameters": 6}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBSTRAX_REAL_CODE", str(tmp_path / "home"))
    repository = Repository("owner/toy", "0" * 40)
    repository.folder.mkdir(parents=True)
    (repository.folder / "train.py").write_text(SCRIPT)
    written = (Launch("4096"), Launch("4096", Change("train.py", 12, "4096", "8")))
    return Project(repository, "new", "train.py", written, ("train.py",), loops=("train.py:14",))


def test_each_launch_gets_a_copy_with_its_own_change(project, tmp_path):
    tops = [project.lay_out(each, tmp_path / str(n)) for n, each in enumerate(project.launches)]
    texts = [(each / "train.py").read_text() for each in tops]
    assert texts[0] == project.text("train.py") == SCRIPT
    assert "(100_000, 8)" in texts[1]
    assert len(set(texts)) == len({project.label(each) for each in project.launches}) == 6


def test_a_change_that_does_not_apply_is_refused(project):
    with pytest.raises(ValueError, match=r"train\.py:1 has no 4096"):
        Change("train.py", 1, "4096", "8").made(project)


@pytest.mark.slow
def test_the_tracer_judges_a_launch_that_is_too_large_to_run(project, tmp_path):
    launches = Launch("4096"), Launch("2048"), Launch("4096", devices=2)
    with truth.start_tracer(sys.executable, tmp_path / "cache") as tracer:
        outcomes = [truth.outcome_of(project, each, tracer, tmp_path / "log") for each in launches]
    late = {"raises": "AssertionError", "at": "train.py:17"}
    assert outcomes == [{"parameters": 409_600_000}, RAISES, late]


def plan(*findings, parameters=None):
    found = [{"file": "train.py", "line": line, "code": code} for line, code in findings]
    return read_plan(json.dumps({"findings": found, "parameters": parameters}))


def test_a_launch_is_found_only_by_a_finding_that_the_valid_one_lacks():
    valid = plan((1, "array-shape"))
    plans = valid, plan((2, "key-reuse")), plan((1, "array-shape"), (2, "array-shape"))
    assert [Result("", RAISES, each, valid).is_found for each in plans] == [False, False, True]


def test_launches_that_run_are_scored_by_their_findings_and_counts():
    plans = (
        plan((1, "key-reuse"), parameters=6),
        plan(),
        plan(parameters=7),
        plan((1, "config-value"), parameters=6),
        Plan([], fault="it printed no plan"),
    )
    results = [Result("", RUNS, each, plans[0]) for each in plans]
    assert [bool(each.errors) for each in results] == [False, False, True, True, True]
    assert shares(results) == ((0, 0), (1, 5), (3, 5), (2, 3))


def test_the_held_out_set_is_scored_only_when_it_is_named():
    held = SETS["held-out"][0]
    assert read_options([]).projects == list(SETS["tuning"])
    assert read_options(["held-out", "--missed", held.name]).projects == [held]
    with pytest.raises(SystemExit):
        read_options([held.name])


@pytest.mark.parametrize("title", SETS)
def test_every_launch_has_an_outcome_and_the_first_runs(title):
    recorded = truth.recorded(title)
    assert recorded.keys() == {each.name for each in SETS[title]}
    for project in SETS[title]:
        assert project.repository.name not in {each.name for each in HELD_OUT}
        assert len(recorded[project.name]) == len(project.launches)
        assert "parameters" in recorded[project.name][project.label(project.launches[0])]
