"""`assert_resumes` on classes as training loops are usually written."""

import json
import logging
import traceback

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx

from substrax.testing import assert_resumes


class Model(nnx.Module):
    def __init__(self, rngs):
        self.layers = nnx.List([nnx.Linear(2, 2, rngs=rngs)])
        self.dropout = nnx.Dropout(0.5, rngs=rngs)

    def __call__(self, x):
        return self.layers[0](self.dropout(x))


ADAM = optax.adam(0.1)


@nnx.jit
def train(model, optimizer, x):
    loss, grads = nnx.value_and_grad(lambda model: (model(x) ** 2).mean())(model)
    optimizer.update(model, grads)
    return loss


class Sharing:
    def __init__(self):
        self.net = Model(nnx.Rngs(0))
        self.optimizer = nnx.Optimizer(self.net, ADAM, wrt=nnx.Param)

    def step(self, index):
        return train(self.net, self.optimizer, np.full((4, 2), index + 1, np.float32))

    def get_state(self):
        return {"model": nnx.state(self.net), "optimizer": nnx.state(self.optimizer)}

    def set_state(self, state):
        nnx.update(self.net, state["model"])
        nnx.update(self.optimizer, state["optimizer"])


class Copying(Sharing):
    def get_state(self):
        return {
            "model": jax.tree.map(jnp.copy, nnx.state(self.net)),
            "optimizer": jax.tree.map(jnp.copy, nnx.state(self.optimizer)),
        }


class Forgetting(Sharing):
    def set_state(self, state):
        nnx.update(self.net, state["model"])


class Sampler:
    def __init__(self):
        self.rng = np.random.default_rng(0)

    def step(self, index):
        return self.rng.random()

    def get_state(self):
        return {"rng": self.rng.bit_generator.state}

    def set_state(self, state):
        self.rng.bit_generator.state = state["rng"]


class TextSampler(Sampler):
    def get_state(self):
        return {
            "rng": json.dumps(self.rng.bit_generator.state),
            "by_id": {3: jnp.ones(2), 4: np.float32(1)},
        }

    def set_state(self, state):
        self.rng.bit_generator.state = json.loads(state["rng"])
        assert state["by_id"][3].shape == (2,)


class Growing(Sampler):
    def __init__(self):
        self.seen = [0]

    def step(self, index):
        self.seen = [*self.seen, index]

    def get_state(self):
        return {"seen": self.seen}

    def set_state(self, state):
        self.seen = state["seen"]


def failure(cls, steps=2, **options):
    with pytest.raises(AssertionError) as caught:
        assert_resumes(cls, cls.step, steps=steps, **options)
    return caught.value


def test_a_failure_that_only_a_missing_target_causes_names_the_store_that_passes():
    assert 'store="standard", with which it passes' in str(failure(Copying))
    assert 'store="pytree-target"' in str(failure(TextSampler))


def test_a_real_fault_is_not_blamed_on_the_target():
    assert "no target" not in str(failure(Forgetting, 3, saved_at_once=True))
    assert '"optimizer"' in str(failure(Forgetting, 3, store="standard", saved_at_once=True))


def test_shared_variables_get_the_line_to_write_and_pass_when_saved_at_once():
    message = str(failure(Sharing, store="standard"))
    assert '\n    "model": jax.tree.map(jnp.copy, nnx.state(self.net))\n' in message
    assert "saved_at_once=True" in message
    assert_resumes(Sharing, Sharing.step, steps=3, store="standard", saved_at_once=True)


@pytest.mark.parametrize("store", ["pytree", "standard"])
def test_a_generator_is_sent_to_the_store_that_takes_it(store):
    assert 'store="json"' in str(failure(Sampler, store=store))
    assert_resumes(Sampler, Sampler.step, steps=2, store="json")


def test_a_layout_that_the_target_lacks_is_named():
    assert "has nothing at state['seen'][1]" in str(failure(Growing, store="standard"))


@pytest.mark.parametrize("value", [2**100, {1}, "text", np.zeros(0)], ids=repr)
def test_orbax_stays_out_of_the_output(value, capfd, caplog):
    class Holder(Sampler):
        def get_state(self):
            return {"value": value}

    error = failure(Holder, store="standard")
    assert "cannot write state['value']" in str(error)
    assert "orbax/" not in "".join(traceback.format_exception(error))
    assert capfd.readouterr().err == ""
    assert [each for each in caplog.records if each.levelno >= logging.WARNING] == []
