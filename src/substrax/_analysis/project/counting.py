"""What the text says of a loop's counters, and of how a function uses a parameter."""

import ast

from substrax._analysis.finding import Span

_ONE_TO_ONE = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)


def _loads(function: ast.AST, name: str) -> list[ast.Name]:
    found = (each for each in ast.walk(function) if isinstance(each, ast.Name))
    return [each for each in found if each.id == name and isinstance(each.ctx, ast.Load)]


def reads(function: ast.AST, name: str) -> bool:
    return bool(_loads(function, name))


def is_only_computed_with(function: ast.AST, name: str, others: set[str]) -> bool:
    """Whether each use of a parameter is in arithmetic with one of the traced `others`."""
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    arrays = _computed_from(function, others)

    def is_arithmetic(use: ast.AST, seen: set[str]) -> bool:
        while isinstance(parents[use], ast.BinOp | ast.UnaryOp):
            use = parents[use]
        match parents[use]:
            case _ if _data_in(use) & arrays:
                return True
            case ast.Assign([ast.Name(derived)]):
                return derived in seen or is_only_used_so(derived, seen)
            case holder:
                return getattr(getattr(holder, "func", None), "attr", "") == "fold_in"

    def is_only_used_so(variable: str, seen: set[str]) -> bool:
        uses = _loads(function, variable)
        return bool(uses) and all(is_arithmetic(each, seen | {variable}) for each in uses)

    return is_only_used_so(name, set())


def _data_in(node: ast.AST) -> set[str]:
    """The variables of which an expression takes more than the size."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.Attribute(attr="shape" | "ndim" | "size") | ast.Call(ast.Name("len")):
            return set()
        case _:
            return {name for each in ast.iter_child_nodes(node) for name in _data_in(each)}


def _computed_from(function: ast.AST, names: set[str]) -> set[str]:
    """With the parameters of the functions inside it, which a map over a tree gives its leaves."""
    found = set(names)
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and _data_in(node.value) & found:
            found.update(*map(_data_in, node.targets))
        elif isinstance(node, ast.Lambda) and node is not function:
            found.update(each.arg for each in node.args.args)
    return found


def _counters(loop: ast.AST) -> set[str]:
    """The variables that have a value in each turn which no other turn gives them."""
    found: set[str] = set()
    match loop:
        case ast.For(ast.Name(name), ast.Call(ast.Name("range"))):
            found.add(name)
        case ast.For(ast.Tuple([ast.Name(name), _]), ast.Call(ast.Name("enumerate"))):
            found.add(name)
        case _:
            pass
    stores = [e.id for e in ast.walk(loop) if isinstance(e, ast.Name) and type(e.ctx) is ast.Store]
    body: list[ast.stmt] = loop.body if isinstance(loop, ast.For | ast.While) else []
    for statement in body:
        match statement:
            case ast.AugAssign(ast.Name(name), op, ast.Constant(step)) if isinstance(
                op, _ONE_TO_ONE
            ):
                is_a_step = step != (0 if isinstance(op, ast.Add | ast.Sub) else 1)
                found |= {name} if is_a_step else set()
            case ast.Assign([ast.Name(name)], value) if _counts(value, found):
                found.add(name)
            case _:
                pass
        found = {name for name in found if stores.count(name) == 1}
    return found


def _counts(node: ast.expr, counters: set[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in counters
        case ast.BinOp(left, op, right) if isinstance(op, _ONE_TO_ONE):
            return _counts(left, counters) != _counts(right, counters)
        case ast.UnaryOp(ast.USub(), part) | ast.Call(ast.Name("float"), [part]):
            return _counts(part, counters)
        case _:
            return False


def _argument(loop: ast.AST, span: Span, place: int | str) -> ast.expr | None:
    """A position counts from the last."""
    for node in ast.walk(loop):
        if isinstance(node, ast.Call) and span == (
            node.lineno,
            node.col_offset,
            node.end_lineno,
            node.end_col_offset,
        ):
            given: dict[int | str | None, ast.expr] = {e.arg: e.value for e in node.keywords}
            if not any(isinstance(each, ast.Starred) for each in node.args):
                given |= {-count: each for count, each in enumerate(reversed(node.args), 1)}
            return given.get(place)
    return None


def is_counted(loop: ast.AST, span: Span, place: int | str) -> bool:
    """Whether that argument of a call in the loop has a new value in each turn."""
    argument = _argument(loop, span, place)
    return argument is not None and _counts(argument, _counters(loop))


def is_cut_by_a_counter(loop: ast.AST, span: Span, place: int | str) -> bool:
    """Whether that argument of a call in the loop is a slice such as `x[:, :i]`."""
    argument, counters = _argument(loop, span, place), _counters(loop)
    index = argument.slice if isinstance(argument, ast.Subscript) else None
    return any(
        isinstance(each, ast.Slice)
        and each.step is None
        and [_counts(end, counters) for end in (each.lower, each.upper) if end] == [True]
        for each in (index.elts if isinstance(index, ast.Tuple) else [index])
    )


def is_over_keywords(loop: object) -> bool:
    """Whether a loop gives each of its items to a call as `**keywords`, and so as its settings."""
    if not isinstance(loop, ast.For) or not isinstance(loop.target, ast.Name):
        return False
    spread = (e.value for e in ast.walk(loop) if isinstance(e, ast.keyword) and e.arg is None)
    return any(isinstance(each, ast.Name) and each.id == loop.target.id for each in spread)
