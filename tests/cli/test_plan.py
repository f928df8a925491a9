"""`substrax plan`, and the launches that a check follows."""

import json

import pytest

from tests.support import checkers

MODEL = """
import jax.numpy as jnp


def init(width, layers):
    return [{"w": jnp.zeros((width, width))} for _ in range(layers)]


def apply(params, x, heads):
    for layer in params:
        x = x @ layer["w"]
    split = x.reshape(len(x), heads, x.shape[1] // heads)
    return split.sum()
"""
TRAIN = """
import argparse
import json

import jax
import jax.numpy as jnp
import optax

import model


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--heads", type=int, default=4)
    parser.add_argument("--layers", type=int, default=3)
    args = parser.parse_args()
    with open("config.json") as file:
        config = json.load(file)
    params = model.init(config["width"], args.layers)
    tx = optax.adam(1e-3)
    state = tx.init(params)

    @jax.jit
    def step(params, state, x):
        updates, state = tx.update(jax.grad(model.apply)(params, x, args.heads), state)
        return optax.apply_updates(params, updates), state

    for _ in range(1_000_000):
        params, state = step(params, state, jnp.ones((32, config["width"])))


if __name__ == "__main__":
    main()
"""
PROJECT = {"model.py": MODEL, "train.py": TRAIN, "config.json": '{\n"width": 16\n}'}


@pytest.fixture
def project(tmp_path):
    checkers.write(tmp_path, PROJECT)
    return tmp_path


def listing(*launches):
    return {"pyproject.toml": f"[tool.substrax]\nlaunches = {json.dumps(launches)}"}


def checked(command):
    _, out, err = command("check", "--format=json")
    assert err == ""
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize("layers", [1, 3, 40])
def test_the_figures_are_exact(project, command, layers):
    status, out, _ = command("plan", "--format", "json", "train.py", "--layers", str(layers))
    plan, count = json.loads(out), layers * 16 * 16
    assert (status, plan["findings"], plan["parameters"], plan["complete"]) == (0, [], count, True)
    assert plan["bytes_per_device"]["total"] == 4 * 4 * count + 4
    assert [(e["shape"], e["repeats"]) for e in plan["trees"][0]] == [([16, 16], layers)]
    assert plan["compiled"][0]["arguments"]["x"] == "float32 (32, 16)"


def test_all_after_the_script_is_its_own(project, command):
    status, out, _ = command("plan", "train.py", "--format", "json")
    assert status == 1 and 'no option "--format"' in out and "[config-value]" in out


def test_a_finding_stands_in_the_model_and_names_its_settings(project, command):
    status, out, _ = command("plan", "--format=json", "train.py", "--heads", "5")
    [finding] = json.loads(out)["findings"]
    assert (status, finding["file"], finding["line"]) == (1, "model.py", 11)
    assert "config.json" in finding["message"] and "train.py --heads 5" in finding["message"]


@pytest.mark.parametrize("words", [["missing.py"], ["."], ["--devices", "0", "train.py"], []])
def test_a_wrong_command_is_refused(project, command, words):
    status, out, err = command("plan", *words)
    assert (status, out) == (2, "") and err


def test_a_check_gives_a_mistake_of_several_launches_once(project, command):
    assert checked(command) == []
    checkers.write(project, listing("train.py --heads 5", "train.py --heads 5 --layers 2"))
    assert [(e["file"], e["line"]) for e in checked(command)] == [("model.py", 11)]


def test_a_mistake_that_needs_no_launch_is_given_once(project, command):
    wrong = MODEL.replace("split.sum()", "jnp.ones(2) + jnp.ones(3)")
    checkers.write(project, {"model.py": wrong})
    [finding] = checked(command)
    assert finding["file"] == "model.py" and "launch" not in finding["message"]


def test_an_edit_to_a_config_renews_the_findings(project, command):
    for width, count in [(16, 0), (18, 1), (20, 0)]:
        checkers.write(project, {"config.json": json.dumps({"width": width})})
        assert len(checked(command)) == count


def test_shapes_are_those_of_the_launch(project, command):
    assert "split: (32, 4, 4)" in command("shapes", "model.py")[1]
    checkers.write(project, listing("train.py --heads 2"))
    assert "split: (32, 2, 8) float32\n" in command("shapes", "model.py")[1]


@pytest.mark.parametrize("line", ['launches = ["trian.py"]', "devices = 0", 'launches = "a"'])
def test_wrong_settings_are_refused(project, command, line):
    checkers.write(project, {"pyproject.toml": f"[tool.substrax]\n{line}"})
    status, _, err = command("check")
    assert status == 2 and f'"{line.split()[0]}"' in err


def test_a_default_to_be_replaced_is_an_error_only_to_plan(tmp_path, command):
    script = """
        import argparse
        import jax

        parser = argparse.ArgumentParser()
        parser.add_argument("--data")
        parser.add_argument("--steps", type=int, default=0)
        args = parser.parse_args()
        assert args.data is not None
        assert args.steps > 0
    """
    checkers.write(tmp_path, {"train.py": script})
    assert checked(command) == []
    assert "train.py:8:" in command("plan", "train.py")[1]
    assert "train.py:9:" in command("plan", "train.py", "--data=a")[1]
    assert command("plan", "train.py", "--data=a", "--steps=1")[0] == 0


def test_unknown_data_names_the_annotation_that_would_help(project, command):
    script = TRAIN.replace('jnp.ones((32, config["width"]))', "loader.batch()")
    checkers.write(project, {"train.py": f"import loader{script}"})
    plan = json.loads(command("plan", "--format=json", "train.py")[1])
    assert plan["parameters"] == 3 * 16 * 16
    assert plan["annotate"] == {"file": "train.py", "line": 24, "what": '"x" of "step"'}
