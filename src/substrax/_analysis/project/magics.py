"""Turns the IPython of a notebook's cell into Python, line for line."""

import re
import tokenize
from collections.abc import Collection, Sequence

from substrax._analysis.project.source import statements_of

UNKNOWN = "get_ipython()"
"""An expression of which nothing is known."""
PYTHON_CELLS = frozenset({"time", "timeit", "capture", "prun", "debug"})
"""The cell magics whose body is Python that runs among the notebook's variables."""

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_ESCAPED = re.compile(r"""\s*[%!?/,;]|(?:[^#'"?]|'[^']*'|"[^"]*")*+\?{1,2}\s*(?:#.*)?$""")
_ASSIGNED = re.compile(r"""(\s*[\w(\[*][\w\s.,:|*()\[\]"']*=\s*)(?:!|%{1,2}[A-Za-z])""")
_PROMPT = re.compile(r"^(?:>>>|In \[\d+\]:|\s*\.\.\.:?)(?: |$)")
_NAMING = re.compile(r"\s*(?:%%capture|%store +-r|%%\w+ .*--(?:out|err)) +(.*)")
_REBINDING_ALL = re.compile(r"\s*%(?:run\b|load\b|store +-r\s*$)")
_TIMED = re.compile(r"\s*%time (.+)")
# IPython runs these as magics with no `%`, where the line is not Python.
_AUTOMAGIC = re.compile(
    r"\s*(?:pip|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|env|run|load_ext|autoreload"
    r"|matplotlib|time|timeit|history|who|whos|set_env|reload_ext|config|rmdir|man|more|less"
    r"|tensorboard) +[\w./~'\"$-]"
)


def cell_magic(lines: Sequence[str]) -> str | None:
    """Such as "bash" for a cell that starts with `%%bash`."""
    found = _CELL_MAGIC.match(first_code(lines))
    return found[1] if found else None


def first_code(lines: Sequence[str]) -> str:
    """Colab lets comments, such as `#@title`, stand above a cell magic."""
    return next((each for each in lines if each.strip()[:1] not in ("", "#")), "")


def without_prompts(lines: Sequence[str]) -> list[str]:
    """IPython takes code that was pasted with its `>>>`. Spaces keep the columns."""
    if not first_code(lines).startswith((">>>", "In [")):
        return list(lines)
    return [_PROMPT.sub(lambda found: " " * len(found[0]), each) for each in lines]


def rebound(lines: Sequence[str], known: Collection[str]) -> set[str]:
    """Those of the `known` variables that a cell's magics may assign."""
    if any(map(_REBINDING_ALL.match, lines)):
        return set(known)
    named = (found[1] for each in lines if (found := _NAMING.match(each)))
    return {word for each in named for word in each.split() if word in known}


def as_python(lines: Sequence[str]) -> list[str]:
    python: list[str] = []
    while (start := len(python)) < len(lines):
        line = lines[start]
        if not line.strip() or line.lstrip().startswith("#"):
            python.append(line)
        elif timed := _timed(lines, start):
            python += timed
        elif (replacement := _in_place_of_magic(line)) is not None:
            python += [replacement, *[""] * _continuations(lines, start)]
        else:
            python += lines[start : start + _statement_length(lines, start)]
    return python


def _timed(lines: Sequence[str], start: int) -> list[str]:
    """`%time x = f()` assigns `x`. `pass;` is as long as `%time`, which keeps the columns."""
    if not _TIMED.match(lines[start]):
        return []
    rest = [lines[start].replace("%time", "pass;", 1), *lines[start + 1 :]]
    statement = rest[: _statement_length(rest, 0)]
    return statement if statements_of("\n".join(statement).lstrip()) else []


def _in_place_of_magic(line: str) -> str | None:
    if (assigned := _ASSIGNED.match(line)) and statements_of(assigned[1].lstrip() + UNKNOWN):
        return assigned[1] + UNKNOWN
    if _ESCAPED.match(line) or (_AUTOMAGIC.match(line) and not _starts_python(line.strip())):
        return line[: len(line) - len(line.lstrip())] + "pass"
    return None


def _starts_python(line: str) -> bool:
    """As in `time -= 1`, whose statement may go on over the next lines."""
    return bool(statements_of(line)) or line.split()[1] == "-="


def _continuations(lines: Sequence[str], start: int) -> int:
    end = start
    while lines[end].endswith("\\") and end + 1 < len(lines):
        end += 1
    return end - start


def _statement_length(lines: Sequence[str], start: int) -> int:
    """In lines. Inside brackets or a string, a leading `%` or `!` is Python's."""
    rest = (lines[index] + "\n" for index in range(start, len(lines)))
    try:
        tokens = tokenize.generate_tokens(lambda: next(rest, ""))
        return next((each.start[0] for each in tokens if each.type == tokenize.NEWLINE), 1)
    except (tokenize.TokenError, SyntaxError, ValueError):
        return 1
