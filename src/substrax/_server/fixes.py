"""Quick fixes: the mend where it is certain, and a comment that silences the finding."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsprotocol import types

from substrax._analysis.finding import Finding, Span
from substrax._analysis.project import ignores
from substrax._analysis.project.source import Source, statements_in
from substrax._server.checker import Checked
from substrax._spec.codes import Code

_UPDATES: dict[type[ast.operator], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
}
_KEY_CLASSES = ("DictKey", "SequenceKey", "GetAttrKey", "FlattenedIndexKey")


class Fix(NamedTuple):
    title: str
    edits: list[tuple[Span, str]]
    is_a_mend: bool = True


def _span(node: ast.expr | ast.stmt) -> Span:
    return Span(node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)


def _before(node: ast.expr | ast.stmt) -> Span:
    return Span(node.lineno, node.col_offset, node.lineno, node.col_offset)


def _is_a_place(node: ast.expr) -> bool:
    """Whether it can be assigned to, and read a second time with no effect."""
    if isinstance(node, ast.Subscript):
        return (
            isinstance(node.slice, ast.Constant)
            and type(node.slice.value) is str
            and _is_a_place(node.value)
        )
    if isinstance(node, ast.Attribute) and node.attr in ("T", "mT", "real", "imag"):
        return False
    return isinstance(node, ast.Name) or (
        isinstance(node, ast.Attribute) and _is_a_place(node.value)
    )


def _as_an_update(
    source: Source, statement: ast.stmt, target: ast.expr, value: ast.expr, method: str
) -> Fix | None:
    if not isinstance(target, ast.Subscript) or not _is_a_place(target.value):
        return None
    owner, index, given = (
        ast.get_source_segment(source.text, e) for e in (target.value, target.slice, value)
    )
    given = f"({given})" if isinstance(value, ast.Tuple) and given and given[0] != "(" else given
    title = f"Write {owner} = {owner}.at[...].{method}(...)"
    return Fix(title, [(_span(statement), f"{owner} = {owner}.at[{index}].{method}({given})")])


def _mutation(source: Source, statement: ast.stmt) -> Fix | None:
    match statement:
        case ast.Assign(targets=[target], value=value):
            return _as_an_update(source, statement, target, value, "set")
        case ast.AugAssign(target=target, op=op, value=value) if type(op) in _UPDATES:
            return _as_an_update(source, statement, target, value, _UPDATES[type(op)])
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Subscript(ast.Attribute(owner, "at"))))
        ) | ast.Expr(
            ast.Call(ast.Attribute(owner, "replace" | "_replace" | "apply_gradients"))
        ) if _is_a_place(owner) and not _is_imported(source, owner):
            name = ast.get_source_segment(source.text, owner)
            return Fix(f"Assign the result to {name}", [(_before(statement), f"{name} = ")])
        case _:
            return None


def _is_imported(source: Source, node: ast.expr) -> bool:
    imports = (e for e in statements_in(source.body, nested=True) if isinstance(e, ast.Import))
    names = {alias.asname or alias.name for each in imports for alias in each.names}
    return isinstance(node, ast.Name) and node.id in names


def _key_alias(source: Source, statement: ast.stmt) -> Fix | None:
    """`substrax.nnx_typing` has the same objects as classes, which every checker takes."""
    if not isinstance(statement, ast.TypeAlias) or statement.type_params:
        return None
    named = (e for e in ast.walk(statement.value) if isinstance(e, ast.Name | ast.Attribute))
    found = [
        (e, n) for e in named if (n := getattr(e, "attr", getattr(e, "id", ""))) in _KEY_CLASSES
    ]
    indent = source.lines[statement.lineno - 1][: statement.col_offset]
    if not found or indent.strip():
        return None
    imported = f"from substrax import nnx_typing\n{indent}"
    edits = [(_span(node), f"nnx_typing.{name}") for node, name in found]
    return Fix(
        "Take the key classes from substrax.nnx_typing", [(_before(statement), imported), *edits]
    )


_MENDS: dict[str, Callable[[Source, ast.stmt], Fix | None]] = {
    Code.ARRAY_MUTATION: _mutation,
    Code.JAX_KEY_ALIAS: _key_alias,
}


def _mend(source: Source, finding: Finding) -> Fix | None:
    start = finding.span[:2]
    found = (e for e in statements_in(source.body, nested=True) if _span(e)[:2] == start)
    statement = next(found, None) if finding.code in _MENDS else None
    return _MENDS[finding.code](source, statement) if statement else None


def _silencing(source: Source, finding: Finding) -> Fix | None:
    for line, characters, added in ignores.insertions(source, [finding]):
        column = len(source.place(line).text[:characters].encode(errors="replace"))
        title = f"Ignore {finding.code} on this line"
        return Fix(title, [(Span(line, column, line, column), added)], is_a_mend=False)
    return None


def actions(
    checked: Checked, finding: Finding, diagnostic: types.Diagnostic
) -> Iterator[types.CodeAction]:
    document, source = checked.document, checked.source
    for fix in filter(None, (_mend(source, finding), _silencing(source, finding))):
        places = [(document.location(source, span), text) for span, text in fix.edits]
        edits = [types.TextEdit(place.range, text) for place, text in places]
        yield types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            [diagnostic],
            is_preferred=fix.is_a_mend,
            edit=types.WorkspaceEdit({places[0][0].uri: edits}),
        )
