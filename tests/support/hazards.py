"""The cases of the rules about keys, tracers, state and sharding, each as a program of its own.

A case is a function or a script. `wrong_x` has a mistake, `right_x` is the same with the mistake
mended, and `quiet_x` is right though it looks wrong.
"""

import ast
from pathlib import Path
from typing import NamedTuple

from tests.support.checkers import CASES, HAZARDS

KINDS = ("wrong_", "right_", "quiet_")


class Case(NamedTuple):
    path: Path
    name: str
    outcome: str | None
    """The docstring, which says what a wrong twin does when it is run."""

    @property
    def folder(self):
        return self.path.parent.name

    @property
    def kind(self):
        return self.name.partition("_")[0]

    @property
    def is_script(self):
        return self.name == self.path.stem

    def __str__(self):
        return f"{self.folder}.{self.name}"

    def twin(self):
        name = self.name.replace("wrong_", "right_", 1)
        return Case(self.path.with_stem(name) if self.is_script else self.path, name, None)

    def alone(self):
        """Its file's text without the definitions that it does not reach. Lines stay in place."""
        text = self.path.read_text(encoding="utf-8")
        if self.is_script:
            return text
        lines, definitions = text.splitlines(), _definitions(ast.parse(text))
        for name in definitions.keys() - _reached({self.name}, definitions):
            node = definitions[name]
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            lines[first - 1 : node.end_lineno] = [""] * (node.end_lineno - first + 1)
        return "\n".join([*lines, ""])


def cases(*kinds, root=CASES):
    paths = sorted(path for folder in HAZARDS for path in (root / folder).glob("*.py"))
    return [case for path in paths for case in _cases_in(path) if case.kind in kinds]


def _cases_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    named = {path.stem: tree, **_definitions(tree)}
    return [Case(path, n, ast.get_docstring(e)) for n, e in named.items() if n.startswith(KINDS)]


def _definitions(tree):
    named = {each.name: each for each in tree.body if hasattr(each, "name")}
    return named | {each.targets[0].id: each for each in tree.body if _is_simple_assignment(each)}


def _is_simple_assignment(node):
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)


def _reached(names, definitions):
    more = {each for name in names for each in _free_in(definitions[name])} & definitions.keys()
    return names if more <= names else _reached(names | more, definitions)


def _free_in(definition):
    nodes = list(ast.walk(definition))
    names = [each for each in nodes if isinstance(each, ast.Name)]
    bound = {each.arg for each in nodes if isinstance(each, ast.arg)}
    bound |= {each.id for each in names if isinstance(each.ctx, ast.Store)}
    declared = {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
    return {each.id for each in names} - bound | declared
