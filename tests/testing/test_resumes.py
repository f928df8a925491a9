import itertools
import json
import math

import grain
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from substrax.testing import assert_resumes


class Average:
    def __init__(self):
        self.total, self.count, self.seen = 0.0, 0, []

    def step(self, index):
        self.total += index
        self.count += 1
        self.seen.append(index)
        return {"mean": self.total / self.count, "undefined": math.nan, "seen": self.seen}

    def get_state(self):
        return {"total": self.total, "count": self.count, "seen": list(self.seen)}

    def set_state(self, state):
        vars(self).update(state)


def check(cls, **options):
    assert_resumes(cls, cls.step, **{"steps": 5} | options)


@pytest.mark.parametrize("store", ["pytree", "json"])
def test_a_correct_object_and_a_grain_iterator_pass(store):
    check(Average, store=store)
    dataset = grain.MapDataset.range(7).shuffle(1).repeat().batch(3).to_iter_dataset()
    assert_resumes(lambda: iter(dataset), lambda iterator, _: next(iterator), steps=4, store=store)


class Walk:
    def __init__(self):
        mesh = jax.sharding.Mesh(jax.devices(), "data")
        self.key = jax.random.key(0)
        self.position = jax.device_put(
            jnp.zeros(8, jnp.bfloat16), jax.NamedSharding(mesh, jax.P("data"))
        )

    def step(self, index):
        self.key, draw = jax.random.split(self.key)
        self.position += jax.random.normal(draw, 8, jnp.bfloat16).tolist()[0]
        return self.key, self.position.at[0].set(jnp.nan)

    def get_state(self):
        return {"key": self.key, "position": self.position}

    def set_state(self, state):
        vars(self).update(state)


def test_keys_and_sharded_arrays():
    assert len(Walk().position.sharding.device_set) > 1
    check(Walk, steps=3)


class ForgetsKey(Walk):
    def get_state(self):
        return {"position": self.position}


class ForgetsCount(Average):
    def get_state(self):
        return {"total": self.total, "seen": list(self.seen)}


class ProducesNothing(ForgetsCount):
    def step(self, index):
        self.count += 1
        self.total += self.count


class SharesList(Average):
    def get_state(self):
        return super().get_state() | {"seen": self.seen}


class SharesArray(Average):
    def __init__(self):
        self.sums = np.zeros(2)

    def step(self, index):
        self.sums[1] += 1

    def get_state(self):
        return {"sums": self.sums}


class SecondResume(Average):
    """Counts its position from the last restore."""

    offset = 0

    def step(self, index):
        self.count += 1
        return self.offset + self.count

    def get_state(self):
        return {"position": self.count}

    def set_state(self, state):
        self.offset = state["position"]


class NeedsKey(Average):
    def set_state(self, state):
        self.total = state["sum"]


class Unseeded(Average):
    draws = itertools.count()

    def step(self, index):
        return next(self.draws)


class PeeksAhead(Average):
    def get_state(self):
        self.count += 1
        return super().get_state()


def holding(value, use=lambda value: value):
    class Holder(Average):
        def __init__(self):
            self.value = value

        def step(self, index):
            return use(self.value)

        def get_state(self):
            return {"value": self.value}

    return Holder


@pytest.mark.parametrize(
    ("cls", "says"),
    [
        (
            ForgetsCount,
            r"cut point 1: step 1 differs at output\['mean'\].*\n.*bring back \"count\"",
        ),
        (ForgetsKey, r"cut point 1: step 1 differs at output\[0\].*\n.*bring back \"key\""),
        (ProducesNothing, r"cut point 1: step 1 differs at state\['total'\]"),
        (SharesList, r"cut point 0 changed during step 0, at state\['seen'\]\[0\].*\n.*copy"),
        (SharesArray, r"cut point 0 changed during step 0, at state\['sums'\]\[1\]"),
        (SecondResume, r"cut point 1 and a second time at cut point 2: step 2 differs"),
        (NeedsKey, r"cut point 0: set_state failed: KeyError: 'sum'"),
        (Unseeded, r"Two uninterrupted runs differ.*step 0"),
        (PeeksAhead, r"Calling get_state changes the run"),
        (holding((1, 2)), r"turned the tuple at state\['value'\] into a list"),
        (
            holding({3: 1}, lambda d: d[3]),
            r"step 0 failed: KeyError.*\n.*key 3 of state\['value'\] into a string",
        ),
        (holding({"a.b": 1, "a": {"b": 2}}), r"collide"),
        (
            holding([1, {2}]),
            r"cut point 0 cannot be saved(?s:.*)cannot write state\['value'\]\[1\].*set",
        ),
        (holding(np.random.default_rng(0).bit_generator.state), r"\['state'\]\['state'\].*64 bits"),
        (holding(np.zeros(0)), r"no elements"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_fault_is_named(cls, says):
    with pytest.raises(AssertionError, match=says):
        check(cls)


def test_the_store_matters():
    check(holding(2**100), store="json")
    check(holding(np.ones(2), np.sum))
    with pytest.raises(AssertionError, match=r"json store cannot write state\['value'\].*ndarray"):
        check(holding(np.ones(2)), store="json")


def test_a_change_that_the_object_undoes_is_no_fault():
    check(holding((1, 2), json.dumps))


def test_misuse():
    shared = Average()
    with pytest.raises(AssertionError, match="new object each time"):
        assert_resumes(lambda: shared, Average.step)
    with pytest.raises(ValueError, match="store"):
        check(Average, store="zarr")
    with pytest.raises(ValueError, match="steps"):
        check(Average, steps=0)
