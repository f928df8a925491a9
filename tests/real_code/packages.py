"""The published packages that are scanned."""

import sys
from typing import NamedTuple

from tests.real_code.home import home, staged
from tests.support.environments import install


class Package(NamedTuple):
    name: str
    version: str
    scanned: str = ""
    """A pattern for what is scanned, if that is not the folder of the package's own name."""

    @property
    def folder(self):
        return home() / f"{self.name}-{self.version}"

    def paths(self):
        """What the command is given, relative to `folder`."""
        found = self.folder.glob(self.scanned or self.name)
        return sorted(path.relative_to(self.folder) for path in found)


PACKAGES = (
    Package("avitai-artifex", "0.1.15", "artifex"),
    Package("blackjax", "1.7.1"),
    Package("brax", "0.14.2"),
    Package("calibrax", "0.1.14"),
    Package("chex", "0.1.92"),
    Package("datarax", "0.1.17"),
    Package("diffrax", "0.7.2"),
    Package("diffusers", "0.35.2", "diffusers/**/*flax*.py"),
    Package("distrax", "0.1.9"),
    Package("dm-haiku", "0.0.17", "haiku"),
    Package("dynamax", "1.0.3"),
    Package("easydel", "0.3.0"),
    Package("equinox", "0.13.8"),
    Package("evosax", "0.3.2"),
    Package("flax", "0.12.12"),
    Package("flowjax", "19.1.2"),
    Package("gemma", "4.0.1"),
    Package("google-tunix", "0.1.7", "tunix"),
    Package("gpjax", "1.0.0"),
    Package("gymnax", "1.0.1"),
    Package("haliax", "1.3"),
    Package("jax-md", "0.2.29", "jax_md"),
    Package("jaxley", "0.14.0"),
    Package("jaxopt", "0.8.5"),
    Package("jraph", "0.0.6.dev0"),
    Package("levanter", "1.1"),
    Package("lineax", "0.1.1"),
    Package("maxtext", "0.2.5"),
    Package("netket", "3.23.0"),
    Package("numpyro", "0.22.0"),
    Package("optax", "0.2.8"),
    Package("optimistix", "0.1.0"),
    Package("ott-jax", "0.6.0", "ott"),
    Package("penzai", "0.2.5"),
    Package("rlax", "0.1.9"),
    Package("transformers", "4.57.1", "transformers/**/*flax*.py"),
)


def ensure_installed(package):
    if package.folder.exists():
        return
    with staged(package.folder) as target:
        # Wheels only, as building from source would run the package's code.
        options = ("--no-deps", "--only-binary", ":all:", "--target", target)
        install(sys.executable, *options, f"{package.name}=={package.version}")
