"""Libraries that log, print or save. They are not followed, and change nothing that they get."""

import re

from substrax._analysis.domain import identities
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.values import Identity, Name, Unknown, Value

_READERS = re.compile(
    r"(?:wandb|mlflow|tensorboardX|torch\.utils\.tensorboard|tensorflow\.summary|clu\.metric_writers"
    r"|flax\.metrics|logging|absl\.logging|loguru|warnings|pprint|tqdm|matplotlib|time|datetime)\..*"
    r"|(?:json|pickle|cloudpickle|yaml|toml)\.(?:safe_)?dumps?|rich\.(?:print|pretty\.pprint)"
    r"|numpy\.save\w*|equinox\.tree_p(?:print|format)|flax\.nnx\.display"
    r"|builtins\.(?:id|hash|type|dir|ascii)"
)


def of(function: Value) -> str | None:
    """The name of such a function, or of the one that made the object whose method this is."""
    if isinstance(function, Name):
        return function.name if _READERS.fullmatch(function.name) else None
    owners = identities.owners(function.identity) if isinstance(function, Unknown) else ()
    return next((e.operation for e in owners if _READERS.fullmatch(e.operation or "")), None)


def result(reader: str, call: Call) -> Value:
    identity = Identity()
    identity.operation = reader
    return Unknown(call.origin, identity)
