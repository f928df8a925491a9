"""The grammar of a record's overrides, such as `layers[0].width=8`."""

import re

_STEP = r"""\["[^"]*"\]|\['[^']*'\]|\[[^\]]+\]|[^.\[\]=]+"""
_OVERRIDE = re.compile(rf"((?>{_STEP})(?:(?:\.|(?=\[))(?>{_STEP}))*+)=(.*)", re.DOTALL)
QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")


def unquoted(text: str) -> str:
    return text[1:-1] if QUOTED.fullmatch(text) else text


def split(text: str) -> tuple[list[str], str] | None:
    """The keys and indices that it names, and its value as it is written."""
    found = _OVERRIDE.fullmatch(text)
    if found is None:
        return None
    steps: list[str] = re.findall(_STEP, found[1])
    return [unquoted(step[1:-1]) if step[0] == "[" else step.strip() for step in steps], found[2]
