"""Gives new names to locals, parameters, functions, classes and attributes."""

import ast

from tests.support.rewriting import names
from tests.support.rewriting.program import FUNCTIONS, nodes

LOADED = (
    *("check_x", "expect", "validate", "torch_like", "raises", "assert_shape", "is_valid"),
    *("yields", "pytorch", "test_fails", "config", "shape_of", "Linear", "batch", "this"),
)
_FORWARDING = ("partial", "Partial", "replace", "eval_shape")
"""Library functions that hand their keywords on to the caller's own code."""


def rename(program, random):
    linked = {name for pair in _links(program) for name in pair}
    groups = [sorted(linked), *([name] for name in program if name not in linked)]
    for group in groups:
        body = [statement for name in group for statement in program[name].tree.body]
        _rename_together(ast.Module(body, []), program, random)


def _links(program):
    imports = [(name, each.source.imports) for name, each in program.items()]
    return [(name, other) for name, others in imports for other in others if other in program]


def _rename_together(tree, program, random):
    attributes = _own_attributes(tree)
    kept = _kept(tree, program) | (_class_members(tree) - attributes)
    old = sorted(name for name in (names.bound(tree) | attributes) - kept if name[0] != "_")
    random.shuffle(old)
    fresh = names.Fresh(tree)
    fresh.taken.update(each.attr for each in nodes(tree, ast.Attribute))
    fresh.taken.update(each.arg for each in nodes(tree, ast.keyword))
    new = {name: fresh(random.choice(LOADED)) for name in old}
    for node in ast.walk(tree):
        _apply(node, new, attributes, program)


def _apply(node, new, attributes, program):
    is_own_attribute = isinstance(node, ast.Attribute) and node.attr in attributes
    field = "id" if isinstance(node, ast.Name) else names.BINDING_FIELDS.get(type(node))
    if field := "attr" if is_own_attribute else field:
        setattr(node, field, new.get(getattr(node, field), getattr(node, field)))
    elif isinstance(node, ast.Global | ast.Nonlocal):
        node.names = [new.get(name, name) for name in node.names]
    elif isinstance(node, ast.ImportFrom) and node.module in program:
        for alias in node.names:
            alias.name = new.get(alias.name, alias.name)


def _kept(tree, program):
    """Names that something other than a plain use may depend on."""
    imports = names.imported_anywhere(tree)
    outside = {name: to for name, to in imports.items() if to.rpartition(".")[0] not in program}
    calls = [each for each in nodes(tree, ast.Call) if not _keeps_keywords(each, outside)]
    keywords = {keyword.arg for call in calls for keyword in call.keywords}
    patterns = {name for each in nodes(tree, ast.MatchClass) for name in each.kwd_attrs}
    exported = _reached_through_modules(tree, imports, program)
    return {*names.BUILTINS, *outside, *names.quoted(tree), *keywords, *patterns, *exported}


def _keeps_keywords(call, outside):
    parts = names.dotted(call.func)
    if not parts or parts[0] not in outside:
        return False
    return ".".join([outside[parts[0]], *parts[1:]]).rpartition(".")[2] not in _FORWARDING


def _reached_through_modules(tree, imports, program):
    chains = filter(None, map(names.dotted, nodes(tree, ast.Attribute)))
    return {
        parts[-1]
        for parts in chains
        if ".".join([imports.get(parts[0], parts[0]), *parts[1:-1]]) in program
    }


def _own_attributes(tree):
    """Those that the code defines, and reads only from objects of its own classes."""
    accesses, owners = nodes(tree, ast.Attribute), _instances(tree)
    classes = {each.name for each in nodes(tree, ast.ClassDef)}
    foreign = {
        each.attr
        for each in accesses
        if getattr(each.value, "id", None) not in owners and not _constructs(each.value, classes)
    }
    stored = {each.attr for each in accesses if isinstance(each.ctx, ast.Store)}
    # A library may look for a member by name, as Linen does for `setup`.
    used_members = _class_members(tree) & {each.attr for each in accesses}
    return (stored | used_members) - foreign


def _instances(tree):
    """`self`, and the variables that only ever hold an object of one of the code's classes."""
    classes = {each.name for each in nodes(tree, ast.ClassDef)}
    assignments = [each for each in nodes(tree, ast.Assign) if _constructs(each.value, classes)]
    targets = [target for each in assignments for target in each.targets]
    stores = [each for each in nodes(tree, ast.Name) if isinstance(each.ctx, ast.Store)]
    others = {each.id for each in stores if each not in targets}
    others |= {each.arg for each in nodes(tree, ast.arg)}
    return {"self"} | {each.id for each in stores} - others


def _constructs(node, classes):
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in classes


def _class_members(tree):
    found = set()
    for statement in (each for owner in nodes(tree, ast.ClassDef) for each in owner.body):
        found |= {statement.name} if isinstance(statement, FUNCTIONS) else names.bound(statement)
    return found
