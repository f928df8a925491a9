"""The record of Python's standard library."""

from substrax._analysis.domain import values
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.python import builtins, functions, iteration, records
from substrax._analysis.libraries.traits import FIXED_TREE, Trait

_PLAIN = (
    "builtins.object",
    "builtins.type",
    "abc.ABC",
    "abc.ABCMeta",
    "typing.Generic",
    "typing.Protocol",
)
_NUMBERS = ("math.pi", "math.e", "math.inf", "math.nan", "math.tau", "cmath.pi")

PACKAGE = Package(
    {"Python": builtins.ROWS + iteration.ROWS + functions.ROWS + records.ROWS},
    homes={"typing_extensions": "typing"},
    constants=dict.fromkeys(_NUMBERS, values.FLOAT),
    bases={
        **dict.fromkeys(_PLAIN, Trait.PLAIN),
        "typing.NamedTuple": FIXED_TREE | Trait.TUPLE,
        "typing.TypedDict": Trait.RECORD | Trait.INHERITED | Trait.DICTIONARY,
    },
    decorators={"typing.final": Trait.PLAIN, "dataclasses.dataclass": Trait.RECORD},
    test_cases=("unittest.TestCase",),
    errors=(
        *(f"builtins.{name}Error" for name in ("Type", "Value", "Index", "Lookup", "Assertion")),
        *(f"builtins.{name}Error" for name in ("Key", "Attribute")),
        "builtins.Exception",
        "builtins.BaseException",
    ),
)
