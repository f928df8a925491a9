"""Makes half-typed code parse, with every other statement on its own line and in its meaning."""

from collections.abc import Iterator
from dataclasses import replace

from substrax._analysis.project.magics import UNKNOWN
from substrax._analysis.project.source import Problem, Source, statements_of

_MOST_TRIES, _FARTHEST_BACK = 40, 30
_CLOSERS = (")", "]", "}")
# What stands for the head of a block, by its first word.
_HEADS = {
    **dict.fromkeys(("if", "while", "for", "with", "match"), f"if {UNKNOWN}:"),
    "elif": f"elif {UNKNOWN}:",
    "else": "else:",
    "try": "try:",
    "except": "except Exception:",
    "finally": "finally:",
    "case": "case _:",
}


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _end_of(lines: list[str], start: int) -> int:
    """Where the lines end that are indented under this one, or that close its brackets."""
    depth, end = len(_indent(lines[start])), start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if not _is_code(line):
            continue
        if len(_indent(line)) <= depth and not line.lstrip().startswith(_CLOSERS):
            break
        end = index + 1
    return end


def _stand_in(line: str) -> str:
    """What the line binds or returns is unknown from here on."""
    first, *words = line.replace("(", " ").replace(":", " ").split() or [""]
    if first in ("def", "class") and words and words[0].isidentifier():
        return f"{words[0]} = {UNKNOWN}"
    if first in ("return", "raise"):
        return f"{first} {UNKNOWN}"
    target = f"{line.strip().partition('=')[0].rstrip('+-*/@%&|^ ')} = {UNKNOWN}"
    if "=" in line and statements_of(target):
        return target
    # A method that is called for its effect may change its object.
    owner = first.partition(".")[0]
    return (
        f"{UNKNOWN}({owner})" if statements_of(f"{owner} = 0") and owner.isidentifier() else "pass"
    )


def _replacements(lines: list[str], place: int) -> Iterator[tuple[int, list[str]]]:
    """Python names a line at or after the mistake, so these go back from it."""
    starts = (i for i in range(place, max(place - _FARTHEST_BACK, -1), -1) if _is_code(lines[i]))
    for start in starts:
        line, end = lines[start], _end_of(lines, start)
        indent, head = _indent(line), _HEADS.get(line.split()[0].rstrip(":"))
        if head:
            yield start, [f"{indent}{head}{' pass' * (end == start + 1)}"]
        yield start, [f"{indent}{_stand_in(line)}", *[""] * (end - start - 1)]
        yield start, [""]


def _line_of(problem: Problem, lines: list[str]) -> int:
    return min(max(problem.line or 1, 1), len(lines)) - 1


def repaired(source: Source) -> Source:
    """It stays as it is if that takes too many tries."""
    if not source.problems or source.unread:
        return source
    lines, lost, tries = source.lines, set[int](), iter(range(_MOST_TRIES))
    problem = source.problems[0]
    while True:
        place = _line_of(problem, lines)
        for (start, new), _ in zip(_replacements(lines, place), tries, strict=False):
            end = start + len(new)
            candidate = [*lines[:start], *new, *lines[end:]]
            replaced = frozenset({*lost, *range(start + 1, end + 1)})
            mended = replace(source, text="\n".join(candidate), lost=replaced)
            if not mended.problems:
                return mended
            if _line_of(mended.problems[0], lines) > max(_end_of(lines, start), place + 1):
                lines, problem = candidate, mended.problems[0]  # There is another, further on.
                lost |= replaced
                break
        else:
            return source
