"""What the text says of a call: on which processes it runs, and how its folder begins."""

import ast

from substrax._analysis.finding import Span
from substrax._analysis.project.source import Source
from substrax._analysis.project.surroundings import call_at, parents_in

_MOST_STEPS = 8
_JOINING = ("path.join", "Path")


def _definition(name: str, node: ast.AST, source: Source) -> ast.expr | None:
    """What a variable is set to, if the scope that holds it sets it once."""
    parents = parents_in(source)
    scope = parents.get(node)
    while scope is not None:
        if isinstance(scope, ast.FunctionDef | ast.Lambda | ast.Module):
            stores = [
                each
                for each in ast.walk(scope)
                if (isinstance(each, ast.arg) and each.arg == name)
                or (isinstance(each, ast.Name) and each.id == name and type(each.ctx) is ast.Store)
            ]
            if stores:
                statement = parents[stores[0]]
                return (
                    statement.value if len(stores) == 1 and type(statement) is ast.Assign else None
                )
        scope = parents.get(scope)
    return None


def _meaning(node: ast.expr, source: Source) -> ast.expr:
    return (isinstance(node, ast.Name) and _definition(node.id, node, source)) or node


def _picks_a_process(test: ast.expr, source: Source, *, holds: bool) -> bool:
    match _meaning(test, source):
        case ast.BoolOp(op, parts) if isinstance(op, ast.And) == holds:
            return any(
                _picks_a_process(e, source, holds=holds)
                for e in parts
                if ast.dump(e) != ast.dump(test)
            )
        case ast.UnaryOp(ast.Not(), ast.Name() | ast.Compare() as part) if (
            type(test) is not ast.Name
        ):
            return _picks_a_process(part, source, holds=not holds)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as op], [ast.Constant(0)]):
            called = getattr(_meaning(left, source), "func", None)
            return (
                getattr(called, "attr", "") == "process_index" and isinstance(op, ast.Eq) == holds
            )
        case _:
            return False


def is_for_one_process(source: object, span: Span) -> bool:
    """Whether a call is made only where `jax.process_index()` is 0, with no `else`."""
    if not isinstance(source, Source) or "process_index" not in source.text:
        return False
    parents = parents_in(source)
    node: ast.AST | None = call_at(span, parents)
    while node and not isinstance(node, ast.FunctionDef | ast.Module):
        parent = parents[node]
        block: list[ast.AST] = getattr(parent, "body", []) if isinstance(node, ast.stmt) else []
        test = parent.test if isinstance(parent, ast.If) and not parent.orelse else None
        if test and node in block and _picks_a_process(test, source, holds=True):
            return True
        for earlier in block[: block.index(node)] if node in block else ():
            match earlier:
                case ast.If(ast.expr() as test, [ast.Return(None)]) if _picks_a_process(
                    test, source, holds=False
                ):
                    return True
                case _:
                    pass
        node = parent
    return False


def start_of_a_path(source: object, span: Span) -> str:
    """The text with which the first argument of a call begins, as far as it is written out."""
    call = call_at(span, parents_in(source)) if isinstance(source, Source) else None
    if call is None or not call.args or not isinstance(source, Source):
        return ""
    node = call.args[0]
    for _ in range(_MOST_STEPS):
        match _meaning(node, source):
            case ast.Constant(str(text)):
                return text.lstrip(".") and text  # What is joined to "." may be absolute.
            case ast.JoinedStr([part, *_]) | ast.FormattedValue(part):
                node = part
            case ast.BinOp(part, ast.Div() | ast.Add()):
                node = part
            case ast.Call(called, [part, *_]) if ast.unparse(called).endswith(_JOINING):
                node = part
            case _:
                break
    return ""
