"""Statements that bind a name, an attribute or an item."""

import ast

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import dims, identities, joins, provenance, sizes, values
from substrax._analysis.domain.dims import VARIADIC, show
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Items,
    List,
    Name,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import (
    attributes,
    defaults,
    exploring,
    facts,
    failures,
    functions,
    placement,
    subscripts,
    variables,
)
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.libraries import effects, operators
from substrax._analysis.libraries.arrays import joining
from substrax._analysis.libraries.python import sequences
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project import scopes
from substrax._spec.codes import Code

SYMBOLS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&"},
    **{ast.BitOr: "|", ast.BitXor: "^", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"},
    **{ast.Not: "not", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">"},
    **{ast.GtE: ">=", ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"},
}


def assign(frame: Frame, node: ast.Assign) -> bool:
    value = frame.evaluate(node.value)
    exploring.as_traced(frame, value, node.value)
    defaults.check_partial(frame, value, node.value)
    for target in node.targets:
        bind(frame, target, value, node)
    return True


def bind(frame: Frame, target: ast.expr, value: Value, statement: ast.stmt | ast.expr) -> None:
    try:
        _bind(frame, target, value, statement)
    except Mismatch as mismatch:
        frame.record(provenance.blamed(mismatch, [value]), statement)
        variables.forget(frame, scopes.names_in(target))
    except Unsure:
        variables.forget(frame, scopes.names_in(target))


def _bind(frame: Frame, target: ast.expr, value: Value, statement: ast.stmt | ast.expr) -> None:
    if isinstance(target, ast.Name):
        _bind_name(frame, target, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for each, part in zip(target.elts, _unpacked(frame, target, value), strict=True):
            bind(frame, each.value if isinstance(each, ast.Starred) else each, part, statement)
    elif isinstance(target, ast.Attribute):
        owner = frame.evaluate(target.value)
        facts.note(frame, target, value)
        if isinstance(target.value, ast.Name):
            variables.note_name(value, f"{target.value.id}.{target.attr}")
        attributes.store(frame.at(target), owner, target.attr, value)
    elif isinstance(target, ast.Subscript):
        owner, index = frame.evaluate(target.value), frame.evaluate(target.slice)
        subscripts.store(frame.at(target), owner, index, value)


def _bind_name(frame: Frame, target: ast.Name, value: Value) -> None:
    name = target.id
    if isinstance(value, values.Scalar) and value == values.INT:
        value = sizes.measured(name, frame.origin(f'"{name}"', target))
    elif isinstance(value, Array | Unknown):
        value = identities.identified(value, frame.origin(f'"{name}"', target))
    if name in frame.scope.declared and name not in frame.scope.slots:
        value = _checked(frame, frame.scope.declared[name], value, target, target)
    facts.note(frame, target, value)
    variables.note_name(value, name)
    variables.assign(frame, name, value, target)


def _unpacked(frame: Frame, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    count, value = len(target.elts), joins.present(value)
    star = next((i for i, each in enumerate(target.elts) if isinstance(each, ast.Starred)), None)
    pattern = tuple(VARIADIC if index == star else None for index in range(count))
    if isinstance(value, Array) and star is None:
        part = joining.unpacked(value, count)
        return [sequences.element(value, index, part) for index in range(count)]
    if isinstance(value, Unknown):
        return [identities.part_of(value, (count, index)) for index in range(count)]
    series = _series(frame, target, value, pattern)
    _check_layout(frame, target, series)
    if dims.ranks_differ(pattern, series.items):
        failures.check_unpacking(frame, target, value)
        return [UNKNOWN] * count
    parts = [joins.element_of(series) if dims.rank(series.items) is None else UNKNOWN] * count
    for i, j in dims.paired(pattern, series.items):
        parts[i] = series.items[j]
    if star is not None:
        stop = sizes.exactly(star + 1 - count) if star + 1 < count else values.PYTHON_NONE
        parts[star] = List(
            sequences.part(series, values.Slice(sizes.exactly(star), stop, values.PYTHON_NONE))
        )
    return parts


def _check_layout(frame: Frame, target: ast.Tuple | ast.List, series: Items) -> None:
    """Refuses a transform's result that is unpacked in another way than it is nested."""
    if series.layout is None or any(isinstance(each, ast.Starred) for each in target.elts):
        return
    pairs = zip(target.elts, series.items, strict=False)
    has_split_a_scalar = any(
        isinstance(each, ast.Tuple | ast.List) and isinstance(part, Array) and not part.dims
        for each, part in pairs
    )
    if has_split_a_scalar or len(target.elts) != len(series.items):
        problem = f"{series.layout}, which is unpacked as {ast.unparse(target)}"
        fix = "Unpack it as it is nested, and pass has_aux=True if the function returns a pair"
        frame.record(Misuse(Code.TRANSFORM_CALL, problem, fix), target)
        raise Unsure


def _series(frame: Frame, target: ast.Tuple | ast.List, value: Value, pattern: dims.Dims) -> Items:
    if isinstance(value, Object) and isinstance(value.cls, Class) and value.cls.is_tuple:
        return Items(tuple(frame.at(target).attribute(value, name) for name in value.cls.fields))
    series = sequences.iterated(value)
    array = series.shape_of and values.current(series.shape_of)
    if not isinstance(array, Array):
        return series
    if dims.ranks_differ(pattern, array.dims):
        problem = f"The shape {show(array.dims)} is unpacked into {len(pattern)} names"
        raise dims.wrong_rank(problem, "Write one name for each axis", array.dims)
    frame.scope.axes.update(scopes.names_in(target))
    # After `b, t, d = x.shape`, those are the axes of `x`.
    front, back = (len(each) for each in dims.ends(pattern))
    is_whole = dims.rank(pattern) is not None
    shape = dims.merged(array.dims, pattern) if is_whole else dims.exposed(array.dims, front, back)
    names = [getattr(each, "id", "?") for each in target.elts] if is_whole else []
    shape = identities.measure(frame.state, array, shape, frame.origin('"shape"', target), names)
    return Items(tuple(dim or values.INT for dim in shape), values.INT)


def _checked(
    frame: Frame, annotation: Value, value: Value, target: ast.expr, within: ast.expr | ast.stmt
) -> Value:
    name = getattr(target, "id", None) or getattr(target, "attr", "item")
    converts = isinstance(frame.owner, Class) and frame.owner.has(Trait.VALIDATED)
    names = frame.bindings.copy(Kind.MEASURED)
    try:
        promises.check(annotation, value, names, f'The value of "{name}"', converts=converts)
    except Mismatch as mismatch:
        frame.record(mismatch, target, within)
        if mismatch.rests_on:
            return value
        value = UNKNOWN
    fresh = Bindings(Kind.NAMED, names.sizes, names.runs)
    origin = frame.origin(f'"{name}"', target)
    return promises.narrowed(value, promises.promised(annotation, fresh, origin))


def annotate(frame: Frame, node: ast.AnnAssign) -> bool:
    target, is_a_default = node.target, frame.owner and frame.namespace and not frame.is_checking
    annotation = UNKNOWN if is_a_default else functions.declaration(frame, node.annotation)
    if node.value is None:
        if isinstance(target, ast.Name):
            frame.scope.declared[target.id] = annotation
        return True
    is_alias = annotation == Name("typing.TypeAlias")
    value = functions.annotation(frame, node.value) if is_alias else frame.evaluate(node.value)
    bind(frame, target, _checked(frame, annotation, value, target, node), node)
    return True


def augment(frame: Frame, node: ast.AugAssign) -> bool:
    symbol = SYMBOLS[type(node.op)]
    target, value = frame.evaluate(node.target), frame.evaluate(node.value)
    result: Value = UNKNOWN
    variables.note_counted(frame, node.target)
    try:
        call = frame.call_at(node, f'"{symbol}="', joins.present(target), joins.present(value))
        result = operators.in_place(symbol, call)
    except Mismatch as mismatch:
        frame.record(provenance.blamed(mismatch, [target, value]), node)
    if isinstance(target, Unknown):
        escape(frame.state, target.may_be)
    elif isinstance(target, List):
        if isinstance(value, List):
            placement.check_change(frame.at(node), target, "extend")
        effects.note_store(frame.at(node), target, value, "a list")
    elif isinstance(target, Object) and joins.present(target) is not target:
        attributes.note_change(frame.at(node), target)
        result = UNKNOWN
    bind(frame, node.target, result, node)
    return True


def delete(frame: Frame, node: ast.Delete) -> bool:
    for target in scopes.targets_of(node):
        owner = (
            frame.evaluate(target.value)
            if isinstance(target, ast.Subscript | ast.Attribute)
            else UNKNOWN
        )
        if isinstance(target, ast.Subscript) or values.entries_of(owner):
            escape(frame.state, [owner])
        else:
            bind(frame, target, UNKNOWN, node)
    return True
