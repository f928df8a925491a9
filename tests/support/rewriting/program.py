"""Modules as syntax trees to rewrite, whose statements remember where they first stood."""

import ast
from dataclasses import dataclass

from substrax._analysis.project.source import Source

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


@dataclass
class Module:
    source: Source
    tree: ast.Module

    @classmethod
    def parse(cls, source):
        tree = ast.parse(source.text)
        for each in nodes(tree, ast.stmt):
            each.origin = (source.path, each.lineno, each.col_offset)
        return cls(source, tree)

    def written(self):
        """The module as it is read again from its new text."""
        text = ast.unparse(ast.fix_missing_locations(self.tree))
        text = _with_comments(text, self._paired_with(ast.parse(text)))
        tree = ast.parse(text)
        for old, new in self._paired_with(tree):
            new.origin = getattr(old, "origin", None)
        return Module(
            Source(self.source.name, self.source.path, text, self.source.is_package), tree
        )

    def _paired_with(self, tree):
        return zip(nodes(self.tree, ast.stmt), nodes(tree, ast.stmt), strict=True)

    def origin_at(self, span):
        """That of the innermost statement there, or the place itself in code that was added."""
        place = (span.line, span.column)
        around = [
            each
            for each in nodes(self.tree, ast.stmt)
            if _start(each) <= place <= (each.end_lineno, each.end_col_offset)
        ]
        origin = max(around, key=_start).origin if around else None
        return origin or (f"added to {self.source.path}", *place)


def nodes(tree, kinds):
    return [each for each in ast.walk(tree) if isinstance(each, kinds)]


def preamble_length(body):
    """How many statements must stay first: the docstring, and imports from `__future__`."""
    futures = sum(isinstance(e, ast.ImportFrom) and e.module == "__future__" for e in body)
    return futures + (ast.get_docstring(ast.Module(body, [])) is not None)


def insert_first(body, statements):
    start = preamble_length(body)
    body[start:start] = statements


def _start(statement):
    first = next(iter(getattr(statement, "decorator_list", ())), statement)
    return first.lineno, statement.col_offset


def _with_comments(text, pairs):
    """A tree has no place for comments, so they ride on a statement as its `comments`."""
    lines = text.split("\n")
    for old, new in pairs:
        if comments := getattr(old, "comments", ()):
            line, column = _start(new)
            above = "".join(f"{' ' * column}# {each}\n" for each in comments)
            lines[line - 1] = above + lines[line - 1]
            if line == new.end_lineno:
                lines[line - 1] += f"  # {comments[0]}"
    return "\n".join(lines) + "\n"
