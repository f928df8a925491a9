"""Decides which findings are about a bug, and which of them its fix removes."""

import difflib
import re
from typing import NamedTuple

from tests.real_bugs.sources import lines_of, surroundings

_LINE_NUMBER = re.compile(r"\b(lines?|cell) \d+")


class Finding(NamedTuple):
    file: str
    line: int
    code: str
    message: str
    related: tuple[tuple[str, int], ...] = ()
    """The other files and lines that it names."""

    def __str__(self):
        return f"{self.file}:{self.line}: {self.message} [{self.code}]"


def about(findings, folder, lines):
    """The findings that are on, or name, one of a bug's `lines` or its function."""
    near = {(f, line) for f in lines for line in surroundings(lines_of(folder / f), lines[f])}
    return [each for each in findings if near & {(each.file, each.line), *each.related}]


def line_map(before, after):
    """The lines that each line has become. A changed line may be any of those in its place."""
    mapped = {}
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        new = range(new_start + 1, new_end + 1)
        for offset in range(end - start):
            mapped[start + offset + 1] = new[offset : offset + 1] if change == "equal" else new
    return mapped


def gone(before, after, parent, fix):
    """The findings `before`, in the folder `parent`, with no counterpart `after`, in `fix`."""
    files = {each.file for each in before}
    maps = {file: line_map(lines_of(parent / file), lines_of(fix / file)) for file in files}

    def is_in_place(old, new):
        return new.line in maps[old.file].get(old.line, ())

    def says_the_same(old, new):
        return _LINE_NUMBER.sub("", old.message) == _LINE_NUMBER.sub("", new.message)

    # The surest pairs go first, so that a finding which stays is not taken for its neighbour.
    for tests in ([is_in_place, says_the_same], [is_in_place], [says_the_same]):
        before, after = _unpaired(before, after, tests)
    return before


def _unpaired(before, after, tests):
    alone, after = [], list(after)
    for old in before:
        alike = (new for new in after if (new.file, new.code) == (old.file, old.code))
        if pair := next((new for new in alike if all(test(old, new) for test in tests)), None):
            after.remove(pair)
        else:
            alone.append(old)
    return alone, after
