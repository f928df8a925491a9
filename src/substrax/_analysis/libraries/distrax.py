"""The record of distrax. It needs no row, as its source tells every shape."""

from substrax._analysis.libraries.jax.package import PACKAGE as JAX
from substrax._analysis.libraries.package import Package

PACKAGE = Package(builds_on=[JAX])
