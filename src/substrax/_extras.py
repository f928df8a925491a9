"""The libraries that the base install leaves out, and what to say when one is missing."""

import importlib
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

# For each top-level module: what to give pip, and the extra that has it.
_SOURCES = {
    "av": ("av", "video"),
    "dask": ('"dask[array]"', "dask"),
    "flax": ("flax", "jax"),
    "h5py": ("h5py", "hdf5"),
    "jax": ("jax", "jax"),
    "orbax": ("orbax-checkpoint", "jax"),
    "zarr": ("zarr", "zarr"),
}


@contextmanager
def needed_by(user: str, *modules: str) -> Generator[None]:
    """Around the imports of `modules`. `user` starts the message."""
    try:
        yield
    except ImportError as error:
        names, extras = zip(*(_SOURCES[each.partition(".")[0]] for each in modules), strict=True)
        message = (
            f"{user} needs {' and '.join(modules)} ({error}). Run `pip install {' '.join(names)}`, "
            f'or install substrax with its "{extras[0]}" extra'
        )
        kind = ModuleNotFoundError if isinstance(error, ModuleNotFoundError) else ImportError
        raise kind(message, name=error.name) from error


def library(module: str, user: str) -> Any:
    with needed_by(user, module):
        return importlib.import_module(module)
