"""Lays the corrections for one module over its stub.

A public name in a correction replaces upstream's declaration of it. A class replaces only the
members that it lists. Imports and names with a leading underscore are the correction's own helpers.
An `if` holds two forms of its names, for checkers that need different ones.
"""

import ast
from collections import defaultdict
from dataclasses import dataclass, field

from substrax._stubs import signatures, syntax
from substrax._stubs.signatures import Changed
from substrax._stubs.syntax import FUNCTIONS, last_name

# A correction may add these to a class that gets them from a base in an untyped library.
_INHERITED = ("__enter__", "__exit__")


@dataclass
class Outcome:
    corrected: int = 0
    left_out: list[str] = field(default_factory=list[str])


def merge(stub: ast.Module, corrections: ast.Module, module: str, outcome: Outcome) -> None:
    helpers = [each for each in corrections.body if _is_helper(each)]
    _rename_imports(corrections)
    ours = [part for each in corrections.body if each not in helpers for part in _by_name(each)]
    _merge_scope(stub.body, ours, module, outcome)
    # ty reads a decorator or a condition only if its names are bound above it.
    syntax.put_first(stub, helpers)


def _by_name(statement: ast.stmt) -> list[ast.stmt]:
    """An `if` for each name that one declares, as upstream may have dropped some of them."""
    if not isinstance(statement, ast.If):
        return [statement]
    names = dict.fromkeys(name for each in statement.body for name in _declared(each))
    return [
        ast.If(
            statement.test,
            [each for each in statement.body if name in _declared(each)],
            [each for each in statement.orelse if name in _declared(each)],
        )
        for name in names
    ]


def _is_helper(statement: ast.stmt) -> bool:
    imports = isinstance(statement, ast.Import | ast.ImportFrom)
    return imports or all(name.startswith("_") for name in _declared(statement))


def _declared(statement: ast.stmt) -> list[str]:
    return syntax.bound_names(statement.body[0] if isinstance(statement, ast.If) else statement)


def _rename_imports(corrections: ast.Module) -> None:
    """Upstream may use the same names for other things, such as flax's `Array`."""
    renamed: dict[str, str] = {}
    for statement in corrections.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                bound = alias.asname or alias.name
                alias.asname = renamed[bound] = f"_our_{bound}"
    for node in ast.walk(corrections):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            node.id = renamed.get(node.id, node.id)


def _merge_scope(
    body: list[ast.stmt], corrections: list[ast.stmt], scope: str, outcome: Outcome
) -> None:
    by_name: dict[str, list[ast.stmt]] = defaultdict(list)
    for statement in corrections:
        for name in _declared(statement):
            by_name[name].append(statement)
    for name, ours in by_name.items():
        theirs = [
            (holder, each)
            for holder, each in syntax.in_scope(body)
            if syntax.bound_names(each) == [name]
        ]
        try:
            if theirs and isinstance(ours[0], ast.ClassDef):
                _merge_class(theirs[-1][1], ours[0], f"{scope}.{name}", outcome)
                continue
            if theirs:
                for form in syntax.blocks(ours[0]) or [ours]:
                    _fit(form, [each for _, each in theirs])
            elif name not in _INHERITED:
                raise Changed("it is no longer defined there")
        except Changed as reason:
            outcome.left_out.append(f"{scope}.{name}, as {reason}")
            continue
        for holder, each in theirs:
            holder[holder.index(each)] = ast.Pass()
        position = next((i for i, each in enumerate(body) if isinstance(each, ast.Pass)), len(body))
        body[position:position] = ours
        body[:] = [each for each in body if not isinstance(each, ast.Pass)]
        outcome.corrected += 1


def _merge_class(theirs: ast.stmt, ours: ast.ClassDef, scope: str, outcome: Outcome) -> None:
    if not isinstance(theirs, ast.ClassDef):
        raise Changed("it is no longer a class")
    _merge_scope(theirs.body, ours.body, scope, outcome)


def _fit(ours: list[ast.stmt], theirs: list[ast.stmt]) -> None:
    functions = [each for each in ours if isinstance(each, FUNCTIONS)]
    definitions = [each for each in theirs if isinstance(each, FUNCTIONS)]
    if not functions:
        named = [each for each in definitions if each.args.args[1:] or each.args.kwonlyargs]
        if named or isinstance(theirs[-1], ast.ClassDef):
            raise Changed("it is no longer a variable")
        return
    if isinstance(theirs[-1], ast.AnnAssign) and last_name(theirs[-1].annotation) == syntax.ANY:
        return  # A member of a compiled class, of which only the name is known.
    if not definitions:
        raise Changed("it is no longer a function")
    # Of several overloads, the implementation has every parameter and the docstring.
    plain = [each for each in definitions if "overload" not in map(last_name, each.decorator_list)]
    upstream = (plain or definitions)[-1]
    if upstream.args.vararg and not any(each.args.vararg for each in functions):
        raise Changed(f'it has a new parameter "*{upstream.args.vararg.arg}"')
    for function in functions:
        if not signatures.complete(function, upstream):
            ours.remove(function)
        function.body = [*syntax.docstring(upstream.body), syntax.ellipsis()]
    if len(ours) < min(len(functions), 2):
        raise Changed("it has lost a parameter")
