"""The comments that silence findings: ours, and mypy's."""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from substrax._analysis.finding import Finding
from substrax._analysis.project.settings import codes_named, unknown_code
from substrax._analysis.project.source import Source
from substrax._spec.codes import Code

_EVERY_CODE = frozenset(code.value for code in Code)
_OURS = re.compile(r"#\s*substrax:\s*ignore(?:\s*\[([^\]#]*)\]|(?![\w(=-]|\s*\[))")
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


class Insertion(NamedTuple):
    line: int
    column: int
    """In characters."""
    text: str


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
        if len(_ATTEMPT.findall(text)) > len(_OURS.findall(text)):
            self.mistakes.append((line, _FORM))
        for found in _OURS.finditer(text):
            names = _listed(found[1])
            codes = {code for name in names for code in codes_named(name)} if names else _EVERY_CODE
            for each in comment.lines:
                self._ours.setdefault(each, set()).update(codes)
            self.mistakes += [(line, unknown_code(e)) for e in names if not codes_named(e)]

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


def lines_of(finding: Finding) -> Sequence[int]:
    """Those on which a comment silences it."""
    return finding.ignorable_lines or (finding.span.line,)


def insertions(source: Source, findings: Iterable[Finding]) -> list[Insertion]:
    """What to write so that these findings are silenced: at most one comment for a line."""
    # In a notebook, a comment on a magic that is not Python would not be read.
    ends = [
        each
        for each in _line_ends(source.text)
        if len(source.place(each.line).text) == len(source.lines[each.line - 1])
    ]
    codes: dict[_LineEnd, set[str]] = {}
    for finding in findings:
        lines = lines_of(finding)
        fitting = [end for end in ends if any(line in end.covered for line in lines)]
        later = (end for end in fitting if end.line >= finding.span.line)
        if end := next(later, fitting[-1] if fitting else None):
            codes.setdefault(end, set()).add(finding.code)
    return [_insertion(source, end, ", ".join(sorted(each))) for end, each in codes.items()]


class _LineEnd(NamedTuple):
    line: int
    comment: tokenize.TokenInfo | None
    covered: range


def _line_ends(text: str) -> Iterator[_LineEnd]:
    """The lines after which a comment can stand: not those inside a string, or before a `\\`."""
    for tokens in _logical_lines(text):
        open_strings = 0
        for before, token in pairwise(tokens):
            name = tokenize.tok_name[before.type]
            open_strings += name.endswith("STRING_START") - name.endswith("STRING_END")
            if token.type in (tokenize.NEWLINE, tokenize.NL) and not open_strings:
                comment = before if before.type == tokenize.COMMENT else None
                yield _LineEnd(token.start[0], comment, _covered(tokens, token.start[0]))


def _insertion(source: Source, end: _LineEnd, codes: str) -> Insertion:
    text = source.lines[end.line - 1].rstrip()
    ours = _OURS.finditer(text, len(text) - len(end.comment.string.rstrip())) if end.comment else ()
    if listing := next((each for each in ours if _listed(each[1])), None):
        return Insertion(end.line, listing.start(1) + len(listing[1].rstrip(", \t")), f", {codes}")
    return Insertion(end.line, len(text), f"  # substrax: ignore[{codes}]")


def _listed(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split()


def _comments(text: str) -> Iterator[_Comment]:
    is_at_top = True
    for tokens in _logical_lines(text):
        for token in (each for each in tokens if each.type == tokenize.COMMENT):
            is_alone = tokens[0] is token
            yield _Comment(token, is_at_top and is_alone, _covered(tokens, token.start[0]))
        is_at_top &= tokens[0].type in _NOT_CODE


def _covered(statement: Sequence[tokenize.TokenInfo], line: int) -> range:
    """A formatter that splits a long line moves its comment to the first or last of the parts."""
    first, last = statement[0].start[0], statement[-1].start[0]
    return range(first, last + 1) if line in (first, last) else range(line, line + 1)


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
