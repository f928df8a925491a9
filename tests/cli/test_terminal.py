import re
import sys

import pytest

from substrax.cli._terminal import Marked, Terminal
from tests.cli.notebooks import notebook

TOP = "import numpy as np\nx, y = np.ones(3), np.ones(4)\n"


@pytest.mark.parametrize(
    ("code", "excerpt"),
    [
        ("z = x + y", ["   3 | z = x + y", "     |     ^^^^^"]),
        ("if x.ndim:\n\tz =\tx + y", ["   4 |     z =    x + y", "     |            ^^^^^"]),
        ("'日本e\u0301', x + y", ["   3 | '日本e\u0301', x + y", "     |          ^^^^^"]),
        ("'\x1b', x + y", ["   3 | '\\x1b', x + y", "     |         ^^^^^"]),
        ("(x +\n  y)", ["   3 | (x +", "     |  ^^^", "   4 |   y)", "     |   ^"]),
    ],
)
def test_the_span_is_underlined(command, tmp_path, code, excerpt):
    (tmp_path / "a.py").write_text(TOP + code, "utf-8")
    _, out, _ = command("check", "--color=always")
    assert re.sub(r"\x1b\[[\d;]*m", "", out).split("\n")[1 : len(excerpt) + 1] == excerpt


def test_a_notebook_shows_its_own_lines(command, tmp_path):
    (tmp_path / "a.ipynb").write_text(notebook(TOP, "!ls\n%time x + y"))
    _, out, _ = command("check", "--color=always")
    assert "   2 | %time x + y\n     |       ^^^^^\n" in re.sub(r"\x1b\[[\d;]*m", "", out)


@pytest.mark.parametrize(
    ("is_terminal", "variables", "has_colour", "is_underlined"),
    [
        (False, {}, False, False),
        (False, {"FORCE_COLOR": "1"}, True, True),
        (False, {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False, False),
        (True, {"NO_COLOR": ""}, True, True),
        (True, {"NO_COLOR": "1"}, False, True),
        (True, {"TERM": "dumb"}, False, True),
    ],
)
def test_when(command, tmp_path, monkeypatch, is_terminal, variables, has_colour, is_underlined):
    (tmp_path / "a.py").write_text(f"{TOP}x + y")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    for name, value in ({"TERM": "xterm"} | variables).items():
        monkeypatch.setenv(name, value)
    _, out, _ = command("check")
    assert ("\x1b[" in out, "^^^^^" in out) == (has_colour, is_underlined)
    assert "\x1b" not in command("check", "--format=json")[1]


@pytest.mark.parametrize("before", [0, 30, 200])
@pytest.mark.parametrize("after", [0, 200])
@pytest.mark.parametrize("span", [5, 200])
def test_a_long_line_is_cut_around_its_span(before, span, after):
    marked = Marked(1, "a" * before + "X" * span + "b" * after, before, before + span)
    text, marks = Terminal(False, 60).excerpt([marked])
    assert len(text) <= 60 and len(marks) <= 60 and text.index("X") == marks.index("^")


def test_a_long_span_shows_its_ends():
    lines = Terminal(False, None).excerpt([Marked(line, "a", 0, 1) for line in range(1, 30)])
    assert [each.split()[0] for each in lines if "^" not in each] == ["1", "2", "...", "28", "29"]
