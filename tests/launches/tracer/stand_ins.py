"""What replaces the services, simulators and datasets that a launch would reach for."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from unittest.mock import MagicMock

import jax
import numpy as np

_D4RL_SIZES = {"halfcheetah": (17, 6), "hopper": (11, 3), "walker2d": (17, 6)}


def absent(*names):
    """Modules that take any call and do nothing."""
    for name in names:
        sys.modules[name] = MagicMock(name=name, __spec__=None)
    return sys.modules[names[0]]


def services():
    absent("wandb", "tensorboardX", "gcsfs").util.generate_id.return_value = "run"
    jax.distributed.initialize = lambda: None


def plots():
    absent("matplotlib", "matplotlib.pyplot", "matplotlib.gridspec")


def simulators():
    absent("brax", "brax.envs", "brax.envs.wrappers", "brax.envs.wrappers.training", "navix")


def checkpoints():
    """They would write gigabytes of zeros."""
    import_module("equinox").tree_serialise_leaves = MagicMock()
    import_module("flax.training.checkpoints").save_checkpoint = MagicMock()
    manager = import_module("orbax.checkpoint").CheckpointManager = MagicMock()
    manager.return_value.latest_step.return_value = None


def _tokens(path, count):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as sparse:
        sparse.truncate(2 * count)


def fineweb():
    _tokens("fineweb.bin", 2_600_000_000)


def token_files():
    for dataset in ("shakespeare_char", "openwebtext"):
        for split in ("train", "val"):
            _tokens(f"data/{dataset}/{split}.bin", 100_000)


def d4rl():
    gym = import_module("gym")

    class Simulator(gym.Env):
        def __init__(self, observed, acted):
            self.observation_space = gym.spaces.Box(-1, 1, (observed,))
            self.action_space = gym.spaces.Box(-1, 1, (acted,))

        def reset(self):
            return self.observation_space.sample()

        def step(self, action):
            if np.shape(action) != self.action_space.shape:
                raise ValueError(f"An action of shape {np.shape(action)}")
            return self.reset(), 1.0, True, {}

        def get_normalized_score(self, score):
            return score

    def dataset(env, count=300):
        draw = partial(np.random.default_rng(0).random, dtype=np.float32)
        return {
            "observations": draw((count, *env.observation_space.shape)),
            "next_observations": draw((count, *env.observation_space.shape)),
            "actions": draw((count, *env.action_space.shape)),
            "rewards": draw(count),
            "terminals": np.zeros(count, bool),
        }

    for robot, sizes in _D4RL_SIZES.items():
        for level in ("medium", "expert", "medium-expert"):
            gym.register(f"{robot}-{level}-v2", entry_point=partial(Simulator, *sizes))
    absent("d4rl").qlearning_dataset = dataset


def torch():
    library = absent("torch", "torch.utils", "torch.utils.data")
    library.Tensor = type("Tensor", (), {})
    sys.modules["torch.utils.data"].Dataset = object


def mnist():
    """Batches of its shape, in place of TensorFlow's pipeline. Nothing is logged or exported."""
    absent("tensorflow", "clu", "flax.metrics", "orbax.export")
    dataset = absent("tensorflow_datasets").load.return_value
    dataset.map.return_value = dataset.shuffle.return_value = dataset
    dataset.prefetch.return_value = dataset

    def batch(size, **_):
        images, labels = np.zeros((size, 28, 28, 1), np.float32), np.zeros(size, np.int64)
        dataset.as_numpy_iterator.return_value = [{"image": images, "label": labels}] * 2
        return dataset

    dataset.batch = batch
