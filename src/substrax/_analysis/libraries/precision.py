"""jax's x64 flag, which a launch knows, and the one dtype that an array then has."""

from substrax._analysis.domain import promotion, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.launches import Launch
from substrax._spec.dtypes import Names

X64 = "jax_enable_x64"


def has_x64(call: Call) -> bool | None:
    launch = call.context(Launch)
    if launch is None:
        return None
    return values.truth(call.host.state.options.slots.get(X64, values.Constant(launch.has_x64)))


def firm(names: Names, call: Call) -> Names:
    """The dtype of a new array of jax's that is not weakly typed."""
    return promotion.under_flag(names, has_x64(call))


def shown(names: Names, call: Call) -> Names:
    """The dtype of any array of jax's. With x64, it may still have either width."""
    return firm(names, call) if has_x64(call) is False else names
