"""The comments that silence findings: ours, and mypy's."""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from substrax._analysis.project.settings import codes_named, unknown
from substrax._spec.codes import Code

_EVERY_CODE = frozenset(code.value for code in Code)
_OURS = re.compile(r"#\s*substrax:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w(=-]|\s*\[))")
_ATTEMPT = re.compile(r"#\s*substrax\s*:\s*(?:ignore|noqa|disable)", re.IGNORECASE)
_FORM = 'this comment silences nothing. Write it as "# substrax: ignore[code, ...]"'
_TYPE_IGNORE = re.compile(r"#\s*type:\s*ignore\s*(?:\[([^\]]*)\]\s*)?(?:#|$)")
_MYPY_PREFIX = "# mypy: "
_MYPY_OPTION = re.compile(r'([\w-]+)\s*(?:=\s*(?:"([^"]*)"|([^,]*)))?')
_TELLING = ("ignore", "mypy", "substrax")
_NOT_CODE = (tokenize.COMMENT, tokenize.NL)
TRUE_WORDS = ("1", "yes", "true", "on")
"""As mypy reads a flag."""


class _Comment(NamedTuple):
    token: tokenize.TokenInfo
    is_at_top: bool
    """Whether it comes before all code."""
    lines: range
    """Its line, or its whole statement if it is on the first or last line of one."""


class Ignores:
    def __init__(self, text: str) -> None:
        self._ours: dict[int, set[str]] = {}
        self._mypys: dict[int, set[str]] = {}
        self._options: dict[str, set[str]] = {}
        self._is_all_ignored = False
        self.mistakes: list[tuple[int, str]] = []
        """The line and the text of each complaint about a comment."""
        # This only spares the tokenizing.
        for comment in _comments(text) if any(each in text for each in _TELLING) else ():
            self._read_ours(comment)
            self._read_mypys(comment.token, comment.is_at_top)

    def disabled(self, configured: Iterable[str] = ()) -> frozenset[str]:
        """The codes that are off in the whole file, given those that mypy's config turns off."""
        if self._is_all_ignored:
            return _EVERY_CODE
        off = frozenset(configured).union(self._options.get("disable_error_code", ()))
        return off.difference(self._options.get("enable_error_code", ()))

    def by_substrax(self, code: str, lines: Iterable[int]) -> bool:
        return any(code in self._ours.get(line, ()) for line in lines)

    def by_type_ignore(self, code: str, lines: Iterable[int]) -> bool:
        return any(code in self._mypys.get(line, ()) for line in lines)

    def _read_ours(self, comment: _Comment) -> None:
        line, text = comment.token.start[0], comment.token.string
        if _ATTEMPT.search(text) and not _OURS.search(text):
            self.mistakes.append((line, _FORM))
        for found in _OURS.finditer(text):
            names = _listed(found[1])
            codes = {code for name in names for code in codes_named(name)} if names else _EVERY_CODE
            for each in comment.lines:
                self._ours.setdefault(each, set()).update(codes)
            self.mistakes += [(line, unknown("code", e, Code)) for e in names if not codes_named(e)]

    def _read_mypys(self, comment: tokenize.TokenInfo, is_at_top: bool) -> None:
        line, column = comment.start
        if ignore := _TYPE_IGNORE.match(comment.string):
            self._mypys[line] = set(_listed(ignore[1]) or _EVERY_CODE)
            if is_at_top and ignore[1]:
                self._options.setdefault("disable_error_code", set()).update(self._mypys[line])
            self._is_all_ignored |= is_at_top and not ignore[1]
        if column == 0 and comment.string.startswith(_MYPY_PREFIX):
            self._read_options(comment.string.removeprefix(_MYPY_PREFIX))

    def _read_options(self, text: str) -> None:
        for written, quoted, bare in _MYPY_OPTION.findall(text):
            name, value = written.replace("-", "_"), (quoted or bare).strip()
            self._options.setdefault(name, set()).update(_listed(value))
            if name == "ignore_errors":
                self._is_all_ignored |= (value or "true").lower() in TRUE_WORDS


def _listed(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split()


def _comments(text: str) -> Iterator[_Comment]:
    """A formatter that splits a long line moves its comment to the first or last of the parts."""
    is_at_top = True
    for tokens in _logical_lines(text):
        first, last = tokens[0].start[0], tokens[-1].start[0]
        for token in (each for each in tokens if each.type == tokenize.COMMENT):
            line, is_alone = token.start[0], tokens[0] is token
            lines = range(first, last + 1) if line in (first, last) else range(line, line + 1)
            yield _Comment(token, is_at_top and is_alone, lines)
        is_at_top &= tokens[0].type in _NOT_CODE


def _logical_lines(text: str) -> Iterator[list[tokenize.TokenInfo]]:
    """The tokens of each simple statement, header, and line that has no code."""
    tokens: list[tokenize.TokenInfo] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            tokens.append(token)
            has_no_code = token.type == tokenize.NL and tokens[0].type in _NOT_CODE
            if token.type == tokenize.NEWLINE or has_no_code:
                yield tokens
                tokens = []
    if tokens:
        yield tokens
