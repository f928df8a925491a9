"""The record of gymnax. It needs no row, as its source tells every shape."""

from substrax._analysis.libraries.flax.package import PACKAGE as FLAX
from substrax._analysis.libraries.package import Package

PACKAGE = Package(builds_on=[FLAX])
