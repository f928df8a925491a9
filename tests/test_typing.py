import subprocess
import sys
from typing import TypedDict

import grain
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from substrax import nnx_typing
from substrax.typing import Checkpointable

LIBRARIES = {"jax", "flax", "numpy", "mypy", "pydantic", "typing_extensions"}


@pytest.mark.parametrize(
    ("module", "allowed"),
    [
        ("substrax.typing", set()),
        ("substrax.cli", set()),
        ("substrax.records", {"pydantic", "typing_extensions"}),
        ("substrax.mypy", {"mypy", "typing_extensions"}),
    ],
)
def test_imports_are_lazy(module, allowed):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert LIBRARIES.intersection(loaded) <= allowed


def test_checkpointable_is_checked_at_run_time():
    class State(TypedDict):
        step: int

    class Counter(Checkpointable[State]):
        def get_state(self):
            return {"step": 0}

        def set_state(self, saved):
            pass

    assert isinstance(Counter(), Checkpointable)
    assert isinstance(iter(grain.MapDataset.range(3).to_iter_dataset()), Checkpointable)
    assert not isinstance(object(), Checkpointable)


@pytest.mark.parametrize("name", ["DictKey", "SequenceKey", "GetAttrKey", "FlattenedIndexKey"])
def test_the_key_classes_are_jaxs_own(name):
    cls = getattr(nnx_typing, name)
    assert cls is getattr(jax.tree_util, name)
    entry = cls("a" if name == "GetAttrKey" else 1)
    assert isinstance(entry, nnx_typing.PathEntry)
    assert cls.__match_args__ == ({"SequenceKey": "idx", "GetAttrKey": "name"}.get(name, "key"),)


def test_a_real_state_holds_what_nnx_state_says():
    class Model(nnx.Module):
        def __init__(self):
            self.layers = nnx.List([nnx.Linear(1, 1, rngs=nnx.Rngs(0))])
            self.step, self.mask, self.table = nnx.Variable(0), jnp.ones(1), np.ones(1)

    _, state = nnx.split(Model())
    leaves = {type(leaf) for _, leaf in nnx.to_flat_state(state)}
    declared = nnx_typing.NnxState.__value__.__args__[1].__args__[1:]
    classes = [getattr(each, "__origin__", each) for each in declared]
    assert all(any(issubclass(leaf, cls) for leaf in leaves) for cls in classes)
    assert all(issubclass(leaf, tuple(classes)) for leaf in leaves)
