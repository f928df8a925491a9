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
    "pydantic": ('"pydantic>=2.14"', "records"),
    "zarr": ("zarr", "zarr"),
}
_OLDEST_CORE = (2, 50)  # That of pydantic 2.14.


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


def require_pydantic(user: str) -> None:
    """Installing leaves a project's older pydantic as it is. Its core is far quicker to import."""
    with needed_by(user, "pydantic"):
        from pydantic_core import __version__ as version

        if tuple(map(int, version.split(".")[:2])) < _OLDEST_CORE:
            raise ImportError("it must be pydantic 2.14 or later", name="pydantic")
