"""Notes on a new array what it was computed from, where a gradient or its dtype needs that."""

from dataclasses import dataclass, replace

from substrax._analysis.domain import computations, joins, promotion, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.reaching import reachable
from substrax._analysis.domain.state import now
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Computation,
    Identity,
    Library,
    Passing,
    Unknown,
    Value,
)

INDEX, UPDATE, LAYER = "[]", ".at[]", "a layer"
SLICE, STACK, EITHER = "into a map", "out of a map", "out of a loop or a choice"
HALF = frozenset({"float16", "bfloat16"})
_NARROW = promotion.INTEGER | HALF
_SYNONYMS = {
    **{"sub": "subtract", "mul": "multiply", "div": "divide", "true_divide": "divide"},
    **{"pow": "power", "integer_pow": "power", "absolute": "abs", "fabs": "abs"},
    **{"convert_element_type": "astype", "vector_norm": "norm", "remainder": "mod"},
}
# One argument of each has a derivative, though the row's result is not traced.
_PARTLY_FLAT = ("full_like", "heaviside")
_FLAT_METHODS = ("argmax", "argmin", "argsort", "round", "any", "all")


@dataclass(frozen=True, slots=True)
class Weights:
    """A context in which layers take their weights from this value, as Linen's do."""

    value: Value


def is_differentiated(call: Call) -> bool:
    return any(not each.is_abstract for each in call.host.traces)


def weights_for(call: Call, module: Value, variables: Value) -> Weights:
    """What `setup` has put in the module only stands for what it computes from these."""
    if is_differentiated(call):
        for identity in filter(None, map(computations.identity_of, reachable([module]))):
            identity.escaped = now()
    return Weights(variables)


def _counts(call: Call, result: Value) -> bool:
    return (isinstance(result, Array) and result.dtype <= _NARROW) or is_differentiated(call)


def noted(function: str, call: Call, result: Value, passing: Passing = Passing.THROUGH) -> Value:
    """The result, which must be new, as what that function gives for the call's arguments."""
    if not _counts(call, result):
        return result
    function = _SYNONYMS.get(function, function)
    passing = Passing.THROUGH if function in _PARTLY_FLAT else passing
    operands, inputs = tuple(map(joins.present, call.arguments)), call.everything
    made = Computation(
        function,
        operands,
        call.keywords,
        computations.parts_of(inputs),
        passing,
        call.origin,
        call.host.sites,
    )
    for each in values.fixed_items(result) or ():
        _put(made, each)
    if isinstance(result, Array | Unknown) and result.identity is None:
        result = replace(result, identity=Identity())
    _put(made, result)
    return result


def _put(made: Computation, result: Value) -> None:
    if identity := computations.identity_of(result):
        is_flat = computations.is_whole(result)
        identity.computation = made._replace(passing=Passing.NONE) if is_flat else made


def handed_back(call: Call, inside: Value, outside: Value) -> None:
    """A transform returns what its function has, as a new array."""
    before, after = map(computations.identity_of, (inside, outside))
    if before and after and before is not after and _counts(call, outside):
        after.bounds = before.bounds
        after.computation = Computation(
            computations.SAME, (inside,), {}, (inside,), Passing.THROUGH, call.origin, ()
        )


def by_a_layer(layer: Value, call: Call, result: Value, *, is_functional: bool = False) -> Value:
    if not _counts(call, result):
        return result
    given = call.context(Weights) or Weights(UNKNOWN)
    weights = (layer, given.value) if is_functional else (layer,)
    return noted(LAYER, call.after(*weights), result)


def by_an_array_method(name: str, call: Call, result: Value) -> Value:
    """The first argument is unknown, and has a method of a name that arrays have."""
    asked = call.keywords.get("dtype", call.arguments[-1]) if name == "astype" else UNKNOWN
    is_cast = computations.is_whole(Array(dtype=promotion.requested(asked, Library.JAX)))
    passing = Passing.NONE if is_cast or name in _FLAT_METHODS else Passing.THROUGH
    return noted(name, call, result, passing)
