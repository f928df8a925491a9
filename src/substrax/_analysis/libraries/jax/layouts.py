"""The sharding of an operation's result."""

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.shardings import WHOLE, Sharding
from substrax._analysis.domain.values import PYTHON_NONE, Array, Library, Value
from substrax._analysis.libraries import planning, table
from substrax._analysis.libraries.jax import sharding
from substrax._analysis.libraries.rows import operands, words

_NEW = words("zeros ones empty full arange eye normal uniform truncated_normal randint")
_ALIKE = words("astype copy zeros_like ones_like full_like")


def of_result(name: str, call: Call, result: Value) -> Value:
    if not isinstance(result, Array) or result.library is not Library.JAX:
        return result
    asked = call.keywords.get("out_sharding") or call.keywords.get("device", PYTHON_NONE)
    if asked != PYTHON_NONE:
        return result.laid_out(sharding.layout(call, asked, result))
    if planning.HAS_MESH not in call.host.state.options.slots:
        return result
    function, row = name.rpartition(".")[2], table.row(name)
    if function in _NEW:
        return result.laid_out(of_new(call))
    is_alike = function in _ALIKE or (row is not None and row.broadcasts)
    return result.laid_out(_shared(call, result) if is_alike else None)


def of_new(call: Call) -> Sharding | None:
    """Under a transform the compiler chooses, unless the mesh's axes are explicit."""
    if call.is_open:
        return None
    is_fixed = not call.host.traces or sharding.is_explicit(sharding.ambient(call))
    return WHOLE if is_fixed else None


def _shared(call: Call, result: Array) -> Sharding | None:
    given = [e for e in operands(call.everything) if isinstance(e, values.Unknown) or e.dims]
    found = {e.sharding if isinstance(e, Array) and e.dims == result.dims else None for e in given}
    return found.pop() if len(found) == 1 else None
