"""Flax's own functions for checkpoints, which Orbax carries out."""

from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Value
from substrax._analysis.libraries import optimizer_calls, orbax
from substrax._analysis.libraries.rows import Arguments, Row, forwarding

_USES_ORBAX = "flax_use_orbax_checkpointing"


def _save(call: Arguments) -> Value:
    place = call.call
    is_by_orbax = (
        place.host.versions.at_least("flax", 0, 8) and _USES_ORBAX not in call.state.options.slots
    )
    if is_by_orbax and (wrong := orbax.relative_folder(place, call.get("ckpt_dir"), call.name)):
        place.host.record(wrong)
    return UNKNOWN


def _restore(call: Arguments) -> Value:
    if call.get("target") != PYTHON_NONE:
        raise Unsure
    return optimizer_calls.without_structure(call.call)


_CHECKPOINTS = ("flax.training.checkpoints",)

ROWS = forwarding(
    Row("save_checkpoint", "ckpt_dir * **", _save, _CHECKPOINTS),
    Row("restore_checkpoint", "ckpt_dir target * **", _restore, _CHECKPOINTS),
    Row("msgpack_restore", "encoded_pytree", _restore, ("flax.serialization",)),
)
