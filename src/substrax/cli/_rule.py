"""`substrax rule`: the manual's text on a rule, or a list of the rules."""

import re
from pathlib import Path

from substrax._spec.codes import MEANINGS

_PAGE = Path(__file__).parents[1] / "_server" / "rules.md"
_LINK = re.compile(r"\[([^\]\n]+)\]\([\w./-]*(?:\.md|#[\w-]+)\)")


def listed() -> str:
    width = max(map(len, MEANINGS))
    return "\n".join(f"{code:{width}}  {meaning}" for code, meaning in MEANINGS.items())


def explained(codes: frozenset[str]) -> str:
    """As Markdown, less the links to other pages, which lead nowhere from a terminal."""
    _, *parts = re.split(r"(?m)^## ([a-z-]+)$", _LINK.sub(r"\1", _PAGE.read_text("utf-8")))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    return "\n\n".join(
        f"# {code}\n\n{meaning}.\n\n{sections[code].strip()}"
        for code, meaning in MEANINGS.items()
        if code in codes
    )
