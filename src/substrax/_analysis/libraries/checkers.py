"""The record of jaxtyping, beartype and typeguard, which enforce annotations."""

from substrax._analysis.domain.values import Library
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.python.package import PACKAGE as PYTHON
from substrax._analysis.libraries.traits import Trait

PACKAGE = Package(
    builds_on=[PYTHON],
    homes={r"beartype\.typing": "typing", r"jaxtyping\._[a-z]\w+": "jaxtyping"},
    decorators=dict.fromkeys(("jaxtyping.jaxtyped", "beartype.beartype"), Trait.PLAIN),
    checkers=("jaxtyping.jaxtyped", "beartype.beartype", "typeguard.typechecked"),
    array_classes={"jaxtyping.Array": Library.JAX},
    errors=("jaxtyping.",),
)
