"""The libraries that get stubs, as one environment has them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

PACKAGES = {
    "jaxlib": "jaxlib",
    "jax": "jax",
    "flax": "flax",
    "optax": "optax",
    "orbax": "orbax-checkpoint",
    "grain": "grain",
}
"""Each package, and the distribution that installs it."""


@dataclass(frozen=True)
class Installed:
    folders: Sequence[str]
    """In the order in which Python looks."""
    redirects: Mapping[str, str]
    """The packages that an editable install's import hook finds."""

    @cached_property
    def versions(self) -> dict[str, str]:
        from importlib.metadata import Distribution

        found = {
            package: next(iter(Distribution.discover(name=name, path=[*self.folders])), None)
            for package, name in PACKAGES.items()
        }
        return {package: each.version for package, each in found.items() if each}

    def folder_of(self, package: str) -> Path | None:
        top, _, inner = package.partition("/")
        places = [Path(each, package) for each in self.folders]
        places += [Path(self.redirects[top], inner)] if top in self.redirects else []
        return next((each for each in places if (each / "__init__.py").is_file()), None)
