"""The record of Equinox."""

from substrax._analysis.libraries.classes import with_base
from substrax._analysis.libraries.equinox import filters, nn, refusals
from substrax._analysis.libraries.optax import PACKAGE as OPTAX
from substrax._analysis.libraries.package import Package

PACKAGE = Package(
    {"Equinox layers": with_base(filters.MODULE, nn.ROWS), "Equinox": filters.ROWS},
    builds_on=[OPTAX],
    internals=r"equinox\.(?!nn\b).*",
    homes={
        r"equinox\.nn\._\w+": "equinox.nn",
        r"equinox\._[a-z]\w+(?:\._[a-z]\w+)?": "equinox",
    },
    refusals=refusals.REFUSALS,
)
