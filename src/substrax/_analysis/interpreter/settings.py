"""Finds the argument or the config's line that a value comes from, for a message."""

import os
import re

from substrax._analysis.domain import values
from substrax._analysis.domain.launches import ConfigSource, Launch
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Value


def _of_a_config(value: Value) -> Origin | None:
    origin = value.origin if isinstance(value, Size) else None
    return origin if origin and isinstance(origin.module, ConfigSource) else None


def computed(result: Value, *operands: Value) -> Value:
    """A size that is computed from a config's is put down to those, or to the first two."""
    origins = list(dict.fromkeys(filter(None, map(_of_a_config, operands))))
    if not isinstance(result, Size) or not origins:
        return result
    other, last = origins[0], origins[-1]
    if other is last or " with " in other.what + last.what:
        return result.set_at(max(origins, key=lambda each: not each.module.path))
    where = f" on line {other.line} of {other.module.name}" if other.module.path else ""
    return result.set_at(last._replace(what=f"{other.what}{where} with {last.what}"))


def origin_of(launch: Launch | None, name: str, value: Value) -> Origin | None:
    """A size knows its origin. A text is looked for in the arguments, and then by its key."""
    text = values.text_of(value)
    if not text or launch is None:
        return value.origin if isinstance(value, Size) else None
    for before, word in reversed(
        list(zip(["", *launch.arguments], launch.arguments, strict=False))
    ):
        if word.rpartition("=")[2] == text:
            written = f"{before} {word}" if word == text and before.startswith("-") else word
            return Origin(f'"{written}"', ConfigSource(written), 0)
    line = rf"(?m)^.*\b{re.escape(name)}\W?\s*[:=]\s*\W?{re.escape(text)}(?!\w)"
    for path, content in reversed(list(launch.disk.read.items())):
        if found := re.search(line, content):
            source = ConfigSource(os.path.relpath(path, launch.folder), path)
            return Origin(f'"{name}"', source, content.count("\n", 0, found.start()) + 1)
    return None
