"""Patterns of paths, read as ruff reads them."""

import os
import re
from collections.abc import Sequence

_TOKEN = re.compile(r"(?:^|(?<=/))\*\*/|\*+|\[[!^]?\]?[^\]]*\]|\\.|.", re.DOTALL)
# As in ruff, a star crosses folders.
_WILDCARDS = {"**/": "(?:.*/)?", "?": ".", "{": "(?:", "}": ")"}


class Globs:
    """Each matches a path from `root`, or the last name in a path."""

    def __init__(self, root: str, patterns: Sequence[str]) -> None:
        """Raises ValueError for a malformed pattern."""
        self._root = root
        self._patterns = [(os.path.isabs(each), _compiled(each)) for each in patterns]
        self._names = [_compiled(each) for each in patterns if "/" not in each]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, path: str) -> bool:
        if not self._patterns:
            return False
        forms = [each.replace(os.sep, "/") for each in (os.path.relpath(path, self._root), path)]
        return any(each.fullmatch(forms[is_whole]) for is_whole, each in self._patterns) or any(
            each.fullmatch(os.path.basename(path)) for each in self._names
        )

    def cover(self, path: str) -> bool:
        """Whether they match the path, or a folder between it and the root."""
        while not self.match(path):
            path = os.path.dirname(path)
            if not self._patterns or len(path) <= len(self._root):
                return False
        return True


def _compiled(pattern: str) -> re.Pattern[str]:
    parts: list[str] = []
    depth = 0
    for token in _TOKEN.findall(pattern.removeprefix("./").rstrip("/")):
        depth += (token == "{") - (token == "}")
        if token == "[":
            raise ValueError(f'"{pattern}" has a "[" that is never closed')
        parts.append("|" if token == "," and depth else _translated(token))
    try:
        return re.compile("".join(parts), re.DOTALL)
    except re.error as error:
        raise ValueError(f'"{pattern}" has unbalanced braces or a bad range') from error


def _translated(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if token[0] == "[":
        is_negated = token[1] in "!^"
        members = "-".join(map(re.escape, token[1 + is_negated : -1].split("-")))
        return f"[{'^' * is_negated}{members}]"
    return ".*" if token[0] == "*" else re.escape(token[-1])
