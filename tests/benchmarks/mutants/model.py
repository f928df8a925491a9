"""A published model, and where its text and its driver are."""

from pathlib import Path
from typing import NamedTuple

from tests.real_code.packages import PACKAGES, Package

DRIVERS = Path(__file__).parent / "drivers"
FRAMEWORKS = NNX, LINEN, EQUINOX, JAX = "NNX", "Linen", "Equinox", "jax"

_PINNED = {
    each.name: each
    for each in (
        *PACKAGES,
        Package("beartype", "0.22.9"),
        Package("dacite", "1.9.2"),
        Package("equimo", "2.7.0"),
        Package("eqxvision", "0.2.8"),
        Package("flaxdiff", "0.2.11"),
        Package("flaxmodels", "0.1.3"),
        Package("linax", "0.1.0"),
        Package("memax", "0.1.1"),
    )
}


class Model(NamedTuple):
    name: str
    framework: str
    distribution: str
    module: str
    siblings: str = ""
    """The modules of its package that are copied with it, named from that package."""
    absent: str = ""
    """Modules that it imports for other ends, such as loading weights. Mocks stand for them."""
    needs: str = ""
    """Other distributions that it runs with."""
    needs_values: bool = False
    """Its constructor branches on an array, which a tracer does not allow."""
    is_held_out: bool = False

    @property
    def package(self):
        return _PINNED[self.distribution]

    @property
    def dependencies(self):
        return [_PINNED[name] for name in self.needs.split()]

    @property
    def path(self):
        return Path(f"{self.module.replace('.', '/')}.py")

    @property
    def text(self):
        return (self.package.folder / self.path).read_text(encoding="utf-8")

    @property
    def driver(self):
        folder = DRIVERS / "held_out" if self.is_held_out else DRIVERS
        return (folder / f"{self.name}.py").read_text(encoding="utf-8")
