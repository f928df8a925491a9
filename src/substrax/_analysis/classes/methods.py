"""What a function does to the object in one of its parameters, such as a method to `self`."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from substrax._analysis.classes.definitions import Function
from substrax._analysis.classes.inference import Inference
from substrax._analysis.classes.layout import super_method
from substrax._analysis.classes.names import Definition, Scope
from substrax._analysis.classes.types import Kind
from substrax._analysis.project import effects
from substrax._analysis.project.effects import ASSIGNED, ITEM, PASSED, Effect, path_of

GENERATORS = (
    "random.Random",
    "numpy.random._generator.Generator",
    "numpy.random.mtrand.RandomState",
)
_DEEPEST_CALL = 3

type Action = tuple[tuple[str, ...], str]
"""The steps from an attribute to what is acted on, and the action."""


@dataclass
class Method:
    actions: dict[str, set[Action]] = field(default_factory=dict[str, set[Action]])
    uses: set[str] = field(default_factory=set[str])
    """The attributes that it reads, methods and properties among them."""
    supers: set[str] = field(default_factory=set[str])
    escapes: bool = False
    """Other code gets `self`, and may read or set anything."""

    def add(self, function: Function, owner: str, outer: Scope, reader: Inference) -> None:
        """The parts of a property are added to one."""
        for (name, *steps), action in _effects_on(owner, function, outer, reader, _DEEPEST_CALL):
            if steps and steps[0] != effects.ANY_ATTRIBUTE and name == owner:
                self.actions.setdefault(steps[0], set()).add((tuple(steps[1:]), action))
        bare, nodes = 0, list(effects.nodes_in(function.body))
        augmented = {each.target for each in nodes if isinstance(each, ast.AugAssign)}
        for node in nodes:
            if isinstance(node, ast.Name):
                bare += node.id == owner
            elif inherited := super_method(node):
                self.supers.add(inherited)
            elif isinstance(node, ast.Attribute) and effects.attribute_of(node, owner):
                bare -= 1
                if isinstance(node.ctx, ast.Load) or node in augmented:
                    self.uses.add(node.attr)
        self.escapes |= bare > 0 or "__dict__" in self.uses


def _effects_on(
    owner: str, function: Function, outer: Scope, reader: Inference, depth: int
) -> Iterator[Effect]:
    """Also those through a variable that renames an attribute, and in the functions it goes to."""
    scope, aliases = outer.inner(function), {owner: [owner]}
    for node in effects.nodes_in(function.body):
        found: list[Effect] = []
        if isinstance(node, ast.stmt):
            is_bare = isinstance(node, ast.AnnAssign) and node.value is None
            found += (e for e in effects.of_statement(node) if e.path[1:] and not is_bare)
        if isinstance(node, ast.For | ast.comprehension):
            found.append(Effect(path_of(node.iter), effects.ITERATED))
        if isinstance(node, ast.Call):
            found += effects.of_call(node, scope.named(node))
            given = (*node.args, *(each.value for each in node.keywords))
            if depth and any(path[0] in aliases for path in map(path_of, given) if path):
                found += _in_the_callee(node, scope, reader, depth)
        for path, action in found:
            if path and path[0] in aliases:
                yield Effect([*aliases[path[0]], *path[1:]], action)
        for target, value in effects.assignments(node) if isinstance(node, ast.stmt) else ():
            if isinstance(target, ast.Name):
                name = effects.attribute_of(value, owner) if owner in aliases else None
                aliases.pop(target.id, None)
                aliases |= {target.id: [owner, name]} if name else {}


def _in_the_callee(call: ast.Call, scope: Scope, reader: Inference, depth: int) -> Iterator[Effect]:
    if isinstance(call.func, ast.Attribute) and call.func.attr == "shuffle" and call.args:
        receiver = reader.sole(reader.infer(call.func.value, scope))
        # Nothing else explains a call whose result is dropped.
        is_dropped = any(getattr(e, "value", None) is call for e in _statements(scope))
        if receiver.is_a(*GENERATORS) or (receiver.kind is Kind.UNKNOWN and is_dropped):
            yield Effect(path_of(call.args[0]), "sort")
    callee = reader.callee(call.func, scope) if _may_be_read(call.func, scope) else None
    if callee is None or scope.program.is_installed(callee.outer.source):
        return
    for parameter, argument in callee.parameters(call):
        path = path_of(argument)
        inside = _effects_on(parameter.arg, callee.node, callee.outer, reader, depth - 1)
        for steps, action in inside if path else ():
            # Under a transform it may be a copy that is assigned into.
            is_store = action in (ASSIGNED, effects.AUGMENTED)
            if action != PASSED and not (
                is_store and (steps[1:] != [ITEM] or callee.node.decorator_list)
            ):
                yield Effect([*path, *steps[1:]], action)


def _statements(scope: Scope) -> Iterator[ast.Expr]:
    return (each for each in effects.nodes_in(scope.body) if isinstance(each, ast.Expr))


def _may_be_read(callee: ast.expr, scope: Scope) -> bool:
    return isinstance(scope.resolve(callee), Definition) or len(path_of(callee)) == 2
