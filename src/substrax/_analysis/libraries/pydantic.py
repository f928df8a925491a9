"""The record of pydantic."""

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.values import UNKNOWN, Value
from substrax._analysis.libraries.files import validating
from substrax._analysis.libraries.package import Hooks, Package
from substrax._analysis.libraries.python.package import PACKAGE as PYTHON
from substrax._analysis.libraries.rows import Arguments, Row
from substrax._analysis.libraries.traits import Trait

_VALIDATORS = ("field_validator", "model_validator", "validator", "root_validator")


def _converting(call: Call) -> Value | None:
    function = next(iter(call.arguments), None)
    return function.converting() if isinstance(function, values.Invocable) else None


def _validate_call(given: Arguments) -> Value:
    return (_converting(given.call) or UNKNOWN) if given.rest else Operation(_converting)


class _Hooks(Hooks):
    def on_validation(self, model: Value, call: Call) -> None:
        validating.check(model, call)


PACKAGE = Package(
    {"Python": [Row("validate_call", "* **", _validate_call, ("pydantic",), computes=False)]},
    builds_on=[PYTHON],
    homes={
        r"pydantic\.(?:main|fields|functional_validators|validate_call_decorator)": "pydantic",
    },
    bases={"pydantic.BaseModel": Trait.RECORD | Trait.INHERITED | Trait.VALIDATED},
    decorators={"pydantic.dataclasses.dataclass": Trait.RECORD | Trait.VALIDATED},
    validators=[f"pydantic.{name}" for name in _VALIDATORS],
    hooks=_Hooks(),
    errors=("pydantic.ValidationError",),
)
