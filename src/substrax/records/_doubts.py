"""Words of a config that would be misread as any value.

They stay in the data until the overrides are applied, as one of those may replace them.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from substrax._spec.marks import Doubt
from substrax._spec.tree import Form, Node, bare_members
from substrax.records import _metadata, _steps
from substrax.records._errors import MOST_ERRORS, Refused, refuse
from substrax.records._reader import NO_CONFIG, Config, config_at


def has_doubt(value: Any) -> bool:
    if value.__class__ is dict:
        return any(map(has_doubt, value.values()))
    return any(map(has_doubt, value)) if value.__class__ is list else isinstance(value, Doubt)


def check(data: Any, root: Node) -> None:
    """Refuses each doubt that the record would be given."""
    found = islice(_refusals(data, root, NO_CONFIG), MOST_ERRORS + 1)
    if lines := [line for each in found for line in each.lines]:
        raise Refused(lines)


def _refusals(value: Any, node: Node | None, config: Config) -> Iterator[Refused]:
    if isinstance(value, Doubt):
        yield refuse(value.error_type, str(value), value.message)
    elif has_doubt(value):
        holder = _steps.holder(node, value)
        config = config if holder is None else config_at(holder, config)
        for step, item, inner in _steps.inside(value, holder):
            if inner is not None or _reads_any_key(holder, config):
                yield from (each.under(step) for each in _refusals(item, inner, config))


def _reads_any_key(holder: Node | None, config: Config) -> bool:
    """Or else the value of a key that is no field is never looked at."""
    if holder is None or holder.form not in (Form.RECORD, Form.TYPED_DICT):
        return True
    return config.get("extra") == "allow" or bool(_metadata.model_validators(holder.source))


def has_every_field(value: Any, node: Node | None) -> bool:
    """Whether each record in the data lists all of its fields, in order, as a saved one does."""
    is_ours = node is not None and all(each.form is not Form.CUSTOM for each in bare_members(node))
    holder = _steps.holder(node, value) if is_ours and value.__class__ in (dict, list) else None
    if holder is None:
        return True
    names = [each.name for each in holder.fields]
    if holder.form is Form.RECORD and [key for key in value if key in names] != names:
        return False
    return all(has_every_field(item, inner) for _, item, inner in _steps.inside(value, holder))
