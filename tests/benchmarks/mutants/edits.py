"""The single edits that can be made to a model's text, by kind."""

import ast
import builtins
import re
from itertools import pairwise
from typing import NamedTuple

SIZE = re.compile(
    r"dim|size|features|channels|chans|heads|width|height|depth|len|batch|hidden|embd|planes"
    r"|^(n|d|num)_|^[A-Z]$|^[bcdhnw]$"
)
TAKES_SIZES = re.compile(
    r"Linear|Dense|Conv|Norm|Embed|Attention|Einsum|Cell|Block|Layer|MLP|Mlp"
    r"|^(reshape|zeros|ones|full|empty|eye|arange|normal|uniform|param|broadcast_to|tile|repeat)$"
)
TAKES_AXES = {"transpose", "swapaxes", "moveaxis", "expand_dims", "squeeze", "concatenate", "sum"}
AXIS_KEYWORDS = {"axis", "axes", "in_axes", "out_axes"}
TRANSPOSES = {"transpose", "swapaxes", "moveaxis", "matrix_transpose"}
PATTERNED = {"einsum", "Einsum", "rearrange", "reduce", "repeat"}
KEY = re.compile(r"key|rng|^k\d*$")


class Edit(NamedTuple):
    kind: str
    node: ast.expr
    replacement: ast.expr


def edits_of(text):
    """Only those inside functions, as one outside would fail at the import."""
    for function in _functions(ast.parse(text)):
        nodes = [node for statement in function.body for node in _code(statement)]
        sizes = _size_names(nodes)
        for node in nodes:
            yield from (Edit("wrong size", *each) for each in _wrong_sizes(node, sizes))
            for kind, find in KINDS.items():
                yield from (Edit(kind, *each) for each in find(node))


def applied(text, edit):
    """Every other line keeps its number, so that findings can be compared by line."""
    node, lines = edit.node, text.encode().splitlines(keepends=True)
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    new, padding = ast.unparse(edit.replacement), "\n" * (node.end_lineno - node.lineno)
    if padding or isinstance(edit.replacement, ast.BinOp | ast.IfExp):
        new = f"({new}{padding})"
    return before.decode() + new + after.decode()


def _functions(scope):
    for node in scope.body:
        if isinstance(node, ast.FunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node)


def _code(node):
    if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arg):
        return
    yield node
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _code(child)


def _name(node):
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _called(node):
    return _name(node.func) if isinstance(node, ast.Call) else ""


def _with(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _items(node):
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


def _integer(node):
    text = ast.unparse(node)
    return int(text) if re.fullmatch(r"-?\d+", text) else None


def _is_size(node):
    if isinstance(node, ast.BinOp):
        return _is_size(node.left) or _is_size(node.right)
    if isinstance(node, ast.Subscript):
        return _name(node.value) == "shape"
    return bool(SIZE.search(_name(node)))


def _given_sizes(node):
    if not TAKES_SIZES.search(_called(node)):
        return []
    arguments = [*node.args, *(each.value for each in node.keywords)]
    return [item for each in arguments for item in _items(each) if _is_size(item)]


def _size_names(nodes):
    sizes = (each for node in nodes for each in _given_sizes(node))
    return {ast.unparse(each): each for each in sizes if not isinstance(each, ast.BinOp)}


def _wrong_sizes(node, sizes):
    for size in _given_sizes(node):
        if isinstance(size, ast.BinOp):
            yield size, size.left if _is_size(size.left) else size.right
            continue
        yield size, ast.BinOp(size, ast.Mult(), ast.Constant(2))
        yield from ((size, other) for name, other in sizes.items() if name != ast.unparse(size))


def _swaps(items, may_move):
    for index, (left, right) in enumerate(pairwise(items)):
        if may_move(left) and may_move(right) and ast.dump(left) != ast.dump(right):
            yield [*items[:index], right, left, *items[index + 2 :]]


def _swapped_sizes(node):
    if not TAKES_SIZES.search(_called(node)):
        return
    yield from ((node, _with(node, args=each)) for each in _swaps(node.args, _is_size))
    for values in _swaps([each.value for each in node.keywords], _is_size):
        keywords = [_with(k, value=v) for k, v in zip(node.keywords, values, strict=True)]
        yield node, _with(node, keywords=keywords)
    for shape in [*node.args, *(each.value for each in node.keywords)]:
        yield from ((shape, _with(shape, elts=each)) for each in _swaps(_items(shape), _is_size))


def _axes(node):
    if isinstance(node, ast.Subscript) and _name(node.value) == "shape":
        return [node.slice]
    if not isinstance(node, ast.Call):
        return []
    positional = node.args if _called(node) in TAKES_AXES else []
    return [*positional, *(each.value for each in node.keywords if each.arg in AXIS_KEYWORDS)]


def _wrong_axes(node):
    if _called(node) == "transpose":
        for order in _swaps(node.args, lambda each: _integer(each) is not None):
            yield node, _with(node, args=order)
        for axes in _axes(node):
            yield from ((axes, _with(axes, elts=each)) for each in _swaps(_items(axes), bool))
        return
    for axis in (item for each in _axes(node) for item in _items(each)):
        if (value := _integer(axis)) is not None:
            others = {0: (1, -1), -1: (0, -2)}.get(value, (value - 1, value + 1))
            yield from ((axis, ast.Constant(other)) for other in others)


def _operand(call):
    owner = getattr(call.func, "value", None)
    is_function = owner is None or _name(owner) in {"jnp", "np", "numpy", "lax"}
    return call.args[:1] if is_function else [owner]


def _dropped_transposes(node):
    if isinstance(node, ast.Attribute) and node.attr in {"T", "mT"}:
        yield node, node.value
    elif _called(node) in TRANSPOSES:
        yield from ((node, each) for each in _operand(node))


def _dropped_keepdims(node):
    if isinstance(node, ast.keyword) and node.arg == "keepdims":
        yield node.value, ast.Constant(False)


def _dropped_new_axes(node):
    if _called(node) == "expand_dims":
        yield from ((node, each) for each in _operand(node))
    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        items = _items(node.slice)
        kept = [
            each for each in items if ast.unparse(each).split(".")[-1] not in ("None", "newaxis")
        ]
        if len(kept) < len(items):
            is_plain = all(ast.unparse(each) in (":", "...") for each in kept)
            yield node, node.value if is_plain else _with(node, slice=ast.Tuple(kept))


def _changed_letters(node):
    if _called(node) not in PATTERNED:
        return
    for pattern in [*node.args, *(each.value for each in node.keywords)]:
        text = getattr(pattern, "value", None)
        if isinstance(text, str) and "->" in text:
            has_words = "insum" not in _called(node) or re.search(r"\w \w", text)
            found = list(re.finditer(r"[A-Za-z]\w*" if has_words else "[A-Za-z]", text))
            for match in found:
                for other in sorted({each[0] for each in found} - {match[0]}):
                    yield pattern, ast.Constant(text[: match.start()] + other + text[match.end() :])


def _may_be_array(node):
    is_literal = isinstance(node, ast.Constant | ast.Starred | ast.Lambda | ast.Tuple | ast.List)
    return not (is_literal or _is_size(node) or KEY.fullmatch(_name(node)))


def _swapped_arguments(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        yield node, _with(node, left=node.right, right=node.left)
    elif isinstance(node, ast.Call) and not hasattr(builtins, getattr(node.func, "id", "")):
        yield from ((node, _with(node, args=each)) for each in _swaps(node.args, _may_be_array))


def _elementwise_products(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        yield node, _with(node, op=ast.Mult())
    elif _called(node) in {"dot", "matmul"} and node.args:
        yield node, ast.BinOp(_operand(node)[0], ast.Mult(), node.args[-1])


KINDS = {
    "swapped sizes": _swapped_sizes,
    "wrong axis": _wrong_axes,
    "dropped transpose": _dropped_transposes,
    "dropped keepdims": _dropped_keepdims,
    "dropped new axis": _dropped_new_axes,
    "changed letter": _changed_letters,
    "swapped arguments": _swapped_arguments,
    "* for @": _elementwise_products,
}
