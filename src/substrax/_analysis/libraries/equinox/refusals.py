"""What Equinox's functions refuse."""

from substrax._analysis.domain import values
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.libraries.jax.refusals import key_to_numpy, needs_integers
from substrax._analysis.libraries.refusing import Given, Refusals, named, refusal
from substrax._analysis.project import counting


def _tree_at(given: Given) -> Misuse | None:
    call, where = given.call, given.get("where", 0)
    if len(call.everything) == 2 and not call.is_open:
        return refusal(f"{given.name} is given nothing to put in", "Pass replace or replace_fn")
    if not isinstance(where, values.Invocable) or where.syntax is None:
        return None
    names = where.parameter_names() or ()
    if len(names) != 1 or counting.reads(where.syntax, names[0]):
        return None
    problem = (
        f'The function that {given.name} is given never reads "{names[0]}", so it picks no part'
    )
    return refusal(problem, "Pick the parts from its argument, as in lambda m: m.weight")


def _serialised(given: Given) -> Misuse | None:
    """A filter_spec may convert the key."""
    return key_to_numpy(given) if len(given.call.everything) == 2 else None


_LAYERS = "equinox.nn"

REFUSALS: Refusals = (
    (named(_LAYERS, "Linear"), needs_integers("in_features out_features")),
    (named(_LAYERS, "MLP"), needs_integers("in_size out_size width_size depth")),
    (named(_LAYERS, "Conv Conv1d Conv2d Conv3d"), needs_integers("in_channels out_channels")),
    (named(_LAYERS, "GRUCell LSTMCell"), needs_integers("input_size hidden_size")),
    (["equinox.tree_at"], _tree_at),
    (["equinox.tree_serialise_leaves"], _serialised),
)
