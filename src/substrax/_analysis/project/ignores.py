"""The comments that silence findings: ours, and mypy's."""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterable, Iterator

from substrax._analysis.project.settings import codes_named, unknown
from substrax._spec.codes import Code

_EVERY_CODE = frozenset(code.value for code in Code)
_OURS = re.compile(r"#\s*substrax:\s*ignore(?:\s*\[([^\]]*)\]|(?![\w-]|\s*\[))")
_TYPE_IGNORE = re.compile(r"#\s*type:\s*ignore\s*(?:\[([^\]]*)\]\s*)?(?:#|$)")
_MYPY_PREFIX = "# mypy: "
_MYPY_OPTION = re.compile(r'([\w-]+)\s*(?:=\s*(?:"([^"]*)"|([^,]*)))?')
_NOT_CODE = (tokenize.COMMENT, tokenize.NL)
TRUE_WORDS = ("1", "yes", "true", "on")
"""As mypy reads a flag."""


class Ignores:
    def __init__(self, text: str) -> None:
        self._ours: dict[int, set[str]] = {}
        self._mypys: dict[int, set[str]] = {}
        self._options: dict[str, set[str]] = {}
        self._is_all_ignored = False
        self.mistakes: list[tuple[int, str]] = []
        """The line and the text of each complaint about a comment."""
        # This only spares the tokenizing.
        for token, is_at_top in _comments(text) if "ignore" in text or "mypy" in text else ():
            self._read(token, is_at_top)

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

    def _read(self, comment: tokenize.TokenInfo, is_at_top: bool) -> None:
        line, column = comment.start
        for found in _OURS.finditer(comment.string):
            names = _listed(found[1])
            codes = (code for name in names for code in codes_named(name))
            self._ours.setdefault(line, set()).update(codes if names else _EVERY_CODE)
            self.mistakes += [(line, unknown("code", e, Code)) for e in names if not codes_named(e)]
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


def _comments(text: str) -> Iterator[tuple[tokenize.TokenInfo, bool]]:
    """Each comment, and whether it comes before all code."""
    is_at_top = True
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            is_at_top &= token.type in _NOT_CODE
            if token.type == tokenize.COMMENT:
                yield token, is_at_top
