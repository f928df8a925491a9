"""The code of a file or notebook as one run of lines."""

import ast
import json
import warnings

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _cells(path):
    """The lines of each cell. A cell of prose has none."""
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return ["".join(e["source"]).split("\n") if e["cell_type"] == "code" else [] for e in cells]


def lines_of(path):
    if path.suffix == ".ipynb":
        return [line for cell in _cells(path) for line in cell]
    return path.read_text(encoding="utf-8").split("\n")


def line_in(path, cell, line):
    """Where a cell's line is in `lines_of`. Checkers count cells from 1, with those of prose."""
    return line + sum(map(len, _cells(path)[: cell - 1])) if cell else line


def surroundings(source, lines):
    """`lines`, with the innermost function around each, or else its simple statement."""
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            nodes = list(ast.walk(ast.parse("\n".join(source))))
    except SyntaxError:  # As with a notebook's magics.
        return set(lines)
    functions = [_span(e) for e in nodes if isinstance(e, _FUNCTIONS)]
    statements = [_span(e) for e in nodes if isinstance(e, ast.stmt) and not hasattr(e, "body")]
    found = set()
    for line in lines:
        around = [e for e in functions if line in e] or [e for e in statements if line in e]
        found.update(min(around, key=len, default=[line]))
    return found


def _span(node):
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    return range(first, node.end_lineno + 1)
