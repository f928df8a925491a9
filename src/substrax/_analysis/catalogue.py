"""The libraries that the analysis knows, one on each line.

A line holds what is needed before the library's record is loaded. All else is in the record.
"""

from typing import NamedTuple


class Entry(NamedTuple):
    packages: str
    """The names by which it is imported, with spaces between them."""
    record: str
    """The module of `libraries` whose `PACKAGE` describes it."""
    distribution: str = ""
    """The name by which it is installed, if anything depends on its version."""
    has_arrays: bool = False
    """Code that imports it may hold arrays, and so is worth running."""
    is_followed: bool = True
    """Its installed source is followed where it has no row."""


_STANDARD = "abc builtins cmath copy dataclasses functools itertools math typing"

_ENTRIES = (
    Entry(f"{_STANDARD} typing_extensions unittest tqdm", "python.package", is_followed=False),
    Entry("operator", "operators", is_followed=False),
    Entry("io os pathlib json yaml tomllib tomli toml", "files.package", is_followed=False),
    Entry("omegaconf hydra", "hydra.package", is_followed=False),
    Entry("numpy", "arrays.package", "numpy", has_arrays=True, is_followed=False),
    Entry("dask zarr", "arrays.package", has_arrays=True, is_followed=False),
    Entry("scipy ml_dtypes jaxlib", "python.package", is_followed=False),
    Entry("logging pprint wandb mlflow clu", "python.package", is_followed=False),
    Entry("jax", "jax.package", "jax", has_arrays=True, is_followed=False),
    Entry("jaxtyping", "checkers", has_arrays=True, is_followed=False),
    Entry("beartype typeguard", "checkers", is_followed=False),
    Entry("pydantic", "pydantic", is_followed=False),
    Entry("substrax", "ours", is_followed=False),
    Entry("types", "configs.namespaces", is_followed=False),
    Entry("sys", "configs.system", is_followed=False),
    Entry("argparse", "configs.argparse_rows", is_followed=False),
    Entry("absl", "configs.absl", is_followed=False),
    Entry("ml_collections", "configs.ml_collections", is_followed=False),
    Entry("tyro", "configs.tyro", is_followed=False),
    Entry("einops", "einops.package", has_arrays=True, is_followed=False),
    Entry("chex", "chex", has_arrays=True, is_followed=False),
    Entry("distrax", "distrax", has_arrays=True),
    Entry("optax", "optax", "optax", has_arrays=True),
    Entry("orbax", "orbax", "orbax-checkpoint", is_followed=False),
    Entry("flax", "flax.package", "flax", has_arrays=True),
    Entry("equinox", "equinox.package", "equinox", has_arrays=True),
    Entry("haiku", "haiku.package", has_arrays=True),
    Entry("gymnax", "gymnax", has_arrays=True),
    Entry("grain", "grain", is_followed=False),
)
ENTRIES = {name: entry for entry in _ENTRIES for name in entry.packages.split()}
"""By the name of the top package."""


def entry_of(name: str) -> Entry | None:
    """That of the library which holds a module, or anything else with a qualified name."""
    return ENTRIES.get(name.partition(".")[0])


def has_arrays(name: str) -> bool:
    entry = entry_of(name)
    return entry is not None and entry.has_arrays
