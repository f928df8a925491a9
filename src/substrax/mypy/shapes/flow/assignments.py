"""Statements that bind a name, an attribute or an item."""

from __future__ import annotations

import ast

from substrax.mypy.shapes import dims, sizes, values
from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.dims import GAP, show
from substrax.mypy.shapes.flow import annotated, calls, expressions, instances, syntax
from substrax.mypy.shapes.flow.frame import Frame
from substrax.mypy.shapes.operations import indexing, joining, operators
from substrax.mypy.shapes.sizes import Kind
from substrax.mypy.shapes.values import Array, Items, Library, Name, Opaque, Operation, Value

_WEIGHTS = ("kernel", "embedding", "scale")


def assign(frame: Frame, node: ast.Assign) -> bool:
    value = expressions.evaluate(frame, node.value)
    for target in node.targets:
        bind(frame, target, value, node)
    match node:
        case ast.Assign(
            targets=[ast.Tuple(elts=names)], value=ast.Attribute(ast.Name(id=array), "shape")
        ):
            _learn_shape(frame, array, names)
        case _:
            pass
    return True


def _learn_shape(frame: Frame, name: str, targets: list[ast.expr]) -> None:
    """After `b, t, d = x.shape`, those are the axes of `x`."""
    array = frame.variables.current.get(name)
    names = [each.id for each in targets if isinstance(each, ast.Name)]
    if isinstance(array, Opaque) and not frame.source.has_other_tensors:
        array = Array()
    if isinstance(array, Array) and len(names) == len(targets):
        found = [frame.variables.current.get(each) for each in names]
        shape = tuple(
            dims.size(size) if names.count(each) == 1 else None
            for each, size in zip(names, found, strict=True)
        )
        frame.variables.set(name, array.shaped(dims.merged(array.dims, shape)))


def bind(frame: Frame, target: ast.expr, value: Value, statement: ast.stmt | ast.expr) -> None:
    try:
        _bind(frame, target, value, statement)
    except Clash as clash:
        frame.report(statement, clash)
        frame.variables.forget(e.id for e in syntax.leaves_of(target) if isinstance(e, ast.Name))
    except Unsure:
        frame.variables.forget(e.id for e in syntax.leaves_of(target) if isinstance(e, ast.Name))


def _bind(frame: Frame, target: ast.expr, value: Value, statement: ast.stmt | ast.expr) -> None:
    if isinstance(target, ast.Name):
        _bind_name(frame, target, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for each, part in zip(target.elts, _unpacked(frame, target, value), strict=True):
            bind(frame, each.value if isinstance(each, ast.Starred) else each, part, statement)
    elif isinstance(target, ast.Attribute):
        _store_attribute(frame, target, value)
    elif isinstance(target, ast.Subscript):
        _store_item(frame, target, value)


def _bind_name(frame: Frame, target: ast.Name, value: Value) -> None:
    name = target.id
    changes = frame.source.changes
    if name in changes.containers or (frame.namespace and name in changes.appended):
        values.forget(value)
    if value == values.INT:
        value = sizes.measured(name, frame.origin(f'"{name}"', target))
    if name in frame.declared_only and name not in frame.variables.current:
        value = _checked(frame, frame.declared_only[name], value, target)
    frame.variables.set(name, value)


def _unpacked(frame: Frame, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    count = len(target.elts)
    star = next((i for i, each in enumerate(target.elts) if isinstance(each, ast.Starred)), None)
    if isinstance(value, Array) and star is None:
        return joining.unpacked(value, count)
    row = value.items(frame) if isinstance(value, instances.Instance) else value
    if not isinstance(row, Items):
        return [None] * count
    pattern = [GAP if index == star else None for index in range(count)]
    if dims.ranks_differ(pattern, row.items):
        return _miscounted(row, count)
    parts: list[Value] = [values.element_of(row)] * count
    for i, j in dims.paired(pattern, row.items):
        parts[i] = row.items[j]
    if star is not None:
        bounds = (
            sizes.exactly(star),
            sizes.exactly(star + 1 - count) if star + 1 < count else values.NONE,
        )
        rest = operators.item(row, values.Slice(*bounds, values.NONE))
        parts[star] = Items(rest.items, True, rest.each) if isinstance(rest, Items) else None
    return parts


def _miscounted(row: Items, count: int) -> list[Value]:
    if not row.is_shape:
        return [None] * count  # mypy knows the length of other tuples.
    shape = tuple(GAP if item is GAP else dims.size(item) for item in row.items)
    problem = f"The shape {show(shape)} is unpacked into {count} names"
    raise dims.wrong_rank(problem, "Write one name for each axis", shape)


def _store_attribute(frame: Frame, target: ast.Attribute, value: Value) -> None:
    owner = expressions.evaluate(frame, target.value)
    if isinstance(owner, instances.Instance):
        if target.attr in frame.source.changes.containers:
            values.forget(value)
        owner.store(target.attr, value, frame.origin(f'"{target.attr}"', target))
        return
    values.forget(value)
    if isinstance(owner, Operation | Opaque):
        owner.attributes.pop(target.attr, None)
    if isinstance(owner, Operation) and target.attr in _WEIGHTS:
        owner.run, owner.input_width = lambda _: None, None
    elif isinstance(owner, Array) and target.attr in ("shape", "dtype"):
        owner.dims, owner.dtype = dims.UNKNOWN, Array().dtype  # Under each of its names.


def _store_item(frame: Frame, target: ast.Subscript, value: Value) -> None:
    owner, index = (expressions.evaluate(frame, each) for each in (target.value, target.slice))
    if isinstance(owner, Array) and owner.library is Library.NUMPY:
        # An array of objects or of structures takes a whole row as one element.
        if isinstance(value, Array) and owner.dtype.isdisjoint({"object", "void"}):
            indexing.store(owner, index, value, "The assignment")
        indexing.indexed(owner, index)
        return
    values.forget(Items((owner, value)))
    key = values.text_of(index)
    if isinstance(owner, instances.Instance) and key in owner.cls.fields and key:
        owner.store(key, value, frame.origin(f'"{key}"', target))


def _checked(frame: Frame, annotation: Value, value: Value, target: ast.expr) -> Value:
    name = getattr(target, "id", None) or getattr(target, "attr", "item")
    owner = frame.namespace and frame.namespace.owner
    names = frame.bindings.copy(Kind.MEASURED)
    try:
        subject = f'The value of "{name}"'
        annotated.check(
            annotation, value, names, subject, converts=bool(owner and owner.is_validated)
        )
    except Clash as clash:
        frame.report(target, clash)
        value = None
    fresh = Bindings(Kind.NAMED, names.sizes, names.runs)
    return annotated.narrowed(
        value, annotated.promised(annotation, fresh, frame.origin(f'"{name}"', target))
    )


def annotate(frame: Frame, node: ast.AnnAssign) -> bool:
    annotation, target = annotated.read(frame, node.annotation), node.target
    if node.value is None:
        if isinstance(target, ast.Name):
            frame.declared_only[target.id] = annotation
        return True
    is_alias = annotation == Name("typing.TypeAlias")
    value = (annotated.read if is_alias else expressions.evaluate)(frame, node.value)
    start = len(frame.findings)
    value = _checked(frame, annotation, value, target)
    frame.findings[start:] = [each._replace(within=node) for each in frame.findings[start:]]
    bind(frame, target, value, node)
    return True


def augment(frame: Frame, node: ast.AugAssign) -> bool:
    symbol = expressions.SYMBOLS[type(node.op)]
    operands = [expressions.evaluate(frame, each) for each in (node.target, node.value)]
    result = None
    try:
        result = operators.in_place(symbol, calls.new_call(frame, node, f'"{symbol}="', operands))
    except Clash as clash:
        frame.report(node, clash)
    bind(frame, node.target, result, node)
    return True


def delete(frame: Frame, node: ast.Delete) -> bool:
    for target in node.targets:
        bind(frame, target, None, node)
    return True
