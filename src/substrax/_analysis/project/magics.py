"""Turns the IPython of a notebook's cell into Python, line for line."""

import ast
import re
import tokenize
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from substrax._analysis.project.source import statements_of

UNKNOWN = "get_ipython()"
"""An expression of which nothing is known."""

# The magics that run Python among the notebook's variables, and the options before their code.
_OPTIONS = {
    "time": r"--no-raise-error",
    "timeit": r"-[tcqo]*[nrpv] *\S+|-[tcqo]+",
    "prun": r"-[rq]*[DlsT] *\S+|-[rq]+",
    "debug": r"(?:-b|--breakpoint)[ =]*\S+",
    "capture": r"\S+",
}
# IPython's own magics that assign no variable. Any other may assign those that it names.
_INERT = re.compile(
    r"html|HTML|javascript|js|latex|markdown|svg|SVG|writefile|file|sx|system|!"
    r"|pip|conda|mamba|micromamba|uv|cd|ls|ll|cat|cp|mv|rm|rmdir|mkdir|env|set_env|config"
    r"|matplotlib|(?:re|un)?load_ext|autoreload|history|who|whos|who_ls|pinfo2?|pdoc|pdef|psource"
)
_SCRIPTS = re.compile(r"script|bash|sh|cmd|perl|ruby|pypy|python[23]?")
_OUTPUT = re.compile(r"--(?:out|err|proc)[ =]+(\w+)")
_RESULT = re.compile(r" -[tcqo]*v *(\w+)")
_RUNS_OTHER_CODE = re.compile(r"(?:run|load|loadpy|rerun|edit|c?paste|pylab)\b|store +-r\s*$")

_MAGIC = re.compile(r"\s*(%{0,2})(\w+|!)")
_CELL_MAGIC = re.compile(r"\s*%%(\w+\b(?!\?)|!)")
_ESCAPED = re.compile(r"""\s*[%!?/,;]|(?:[^#'"?]|'[^']*'|"[^"]*")*+\?{1,2}\s*(?:#.*)?$""")
_ASSIGNED = re.compile(r"""(\s*[\w(\[*][\w\s.,:|*()\[\]"']*=\s*)(?:!|%{1,2}[A-Za-z])""")
_PROMPT = re.compile(r"^(?:>>>|In \[\d+\]:|\s*\.\.\.:?)(?: |$)")
# IPython runs these as magics with no `%`, where the line is not Python.
_AUTOMAGIC = re.compile(
    r"\s*(?:pip|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|env|run|load_ext|autoreload"
    r"|matplotlib|time|timeit|history|who|whos|set_env|reload_ext|config|rmdir|man|more|less"
    r"|tensorboard|prun|store) +[\w./~'\"$-]"
)


class Line(NamedTuple):
    python: str
    magic: str = ""
    """The text of the magic that `python` stands in for, if that is not checked."""


def cell_magics(lines: Sequence[str]) -> dict[int, str]:
    """The name of each by its line's index. The body of one that runs Python may open another."""
    found: dict[int, str] = {}
    for index, line in enumerate(lines):
        if not is_code(line):  # Colab lets comments, such as `#@title`, stand above one.
            continue
        if not (magic := _CELL_MAGIC.match(line)):
            break
        found[index] = magic[1]
        if not runs_python(magic[1]):
            break
    return found


def runs_python(name: str) -> bool:
    return name in _OPTIONS


def is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def without_prompts(lines: Sequence[str]) -> list[str]:
    """IPython takes code that was pasted with its `>>>`. Spaces keep the columns."""
    if not next(filter(is_code, lines), "").startswith((">>>", "In [")):
        return list(lines)
    return [_PROMPT.sub(lambda found: " " * len(found[0]), each) for each in lines]


def changed_by(magic: str, known: Set[str]) -> Set[str]:
    """Those of the `known` variables that a magic may assign or change, if it is not checked."""
    found = _MAGIC.match(magic)
    if found is None or _INERT.fullmatch(name := found[2]):
        return set()
    line = magic.partition("\n")[0]
    if _RUNS_OTHER_CODE.match(line, found.start(2)):
        return known
    if _SCRIPTS.fullmatch(name):
        return known & set(_OUTPUT.findall(line))
    if name == "timeit":  # It runs its code in a function, whose variables are its own.
        code = statements_of(line[_code_start(line) :])
        return known & {*_RESULT.findall(line), *receivers(code)}
    if name == "store" and "-r" not in line.split():
        return set()
    return known & set(re.findall(r"\w+", magic[found.end() :]))


def receivers(statements: Sequence[ast.stmt]) -> Iterator[str]:
    """The variables whose methods are called, or whose items or attributes are assigned."""
    for node in (each for statement in statements for each in ast.walk(statement)):
        match node:
            case (
                ast.Call(func=ast.Attribute(value=owner))
                | ast.Attribute(value=owner, ctx=ast.Store() | ast.Del())
                | ast.Subscript(value=owner, ctx=ast.Store() | ast.Del())
            ):
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                if isinstance(owner, ast.Name):
                    yield owner.id
            case _:
                pass


def first_line(line: str) -> Line:
    """That of a cell magic. It may hold a statement, such as the setup of `%%timeit`."""
    code = [] if _indent(line) else _code_of([line], 0)
    return code[0] if code else Line("pass", f"%time {line[_code_start(line) :]}")


def as_python(lines: Sequence[str]) -> list[Line]:
    python: list[Line] = []
    while (start := len(python)) < len(lines):
        line = lines[start]
        if not is_code(line):
            python.append(Line(line))
        elif re.match(r"\s*%(?:time|prun|debug) ", line) and (code := _code_of(lines, start)):
            python += code
        elif (replacement := _in_place_of_magic(line)) is not None:
            more = _continuations(lines, start)
            whole = " ".join(each.removesuffix("\\") for each in lines[start : start + more + 1])
            magic = whole[len(replacement.removesuffix(UNKNOWN).removesuffix("pass")) :]
            python += [Line(replacement, "" if whole.endswith("?") else magic), *[Line("")] * more]
        else:
            python += map(Line, lines[start : start + _statement_length(lines, start)])
    return python


def _code_start(line: str) -> int:
    """Where the code begins, after the name and options of a magic that runs Python."""
    name = _MAGIC.match(line)
    assert name
    options = re.compile(rf"(?:\s+(?:{_OPTIONS[name[2]]})(?!\S))*\s*").match(line, name.end())
    assert options
    return options.end()


def _code_of(lines: Sequence[str], start: int) -> list[Line]:
    """`%time x = f()` assigns `x`. `pass;` and spaces stand for the magic, and keep the columns.

    Empty if the code cannot follow a semicolon, or is allowed to fail.
    """
    line, column = lines[start], _code_start(lines[start])
    if not is_code(line[column:]) or "--no-raise-error" in line[:column]:
        return []
    rest = [f"{_indent(line)}pass;".ljust(column) + line[column:], *lines[start + 1 :]]
    statement = rest[: _statement_length(rest, 0)]
    return [*map(Line, statement)] if statements_of("\n".join(statement).lstrip()) else []


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _in_place_of_magic(line: str) -> str | None:
    if (assigned := _ASSIGNED.match(line)) and statements_of(assigned[1].lstrip() + UNKNOWN):
        return assigned[1] + UNKNOWN
    if _ESCAPED.match(line) or (_AUTOMAGIC.match(line) and not _starts_python(line.strip())):
        return _indent(line) + "pass"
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
