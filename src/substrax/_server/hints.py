"""Shapes as hovers and as inlay hints."""

import ast
import re
from collections.abc import Iterator, Sequence

from lsprotocol import types

from substrax._analysis.finding import Fact, Role
from substrax._analysis.project.source import statements_in
from substrax._server.checker import Checked


def _placed(
    checked: Checked, facts: Sequence[Fact], uri: str
) -> Iterator[tuple[Fact, types.Range]]:
    for fact in facts:
        location = checked.document.location(checked.source, fact.span)
        if location.uri == uri and checked.source.place(fact.span.line).text:
            yield fact, location.range


def _known(fact: Fact) -> str:
    return fact.layer or " ".join(filter(None, [fact.shape, fact.dtype])) or "unknown"


def _markdown(fact: Fact) -> str:
    """The user's names go inside a fence that none of them can close."""
    lost = f"# {'the rest is ' * bool(fact.shape)}lost by {fact.reason}"
    lines = [f"{fact.subject}: {_known(fact)}", *[lost] * bool(fact.reason)]
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", text))])
    return f"{fence}python\n{text}\n{fence}"


def hover(
    checked: Checked, facts: Sequence[Fact], uri: str, position: types.Position
) -> types.Hover | None:
    line = position.line + 1
    near = [each for each in facts if checked.source.place(each.span.line).line == line]
    under = [e for e in _placed(checked, near, uri) if e[1].start <= position < e[1].end]
    if not under:
        return None
    narrowest = min(
        (e[1] for e in under), key=lambda e: (e.end.line, e.end.character - e.start.character)
    )
    text = "\n".join(dict.fromkeys(_markdown(fact) for fact, place in under if place == narrowest))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), narrowest)


def _is_telling(fact: Fact) -> bool:
    is_one_key = fact.shape == "()" and fact.dtype == "key"
    return fact.role is Role.ASSIGNED and fact.shape not in (None, "(...)") and not is_one_key


def inlay_hints(
    checked: Checked, facts: Sequence[Fact], uri: str, within: types.Range
) -> list[types.InlayHint]:
    statements = statements_in(checked.source.body, nested=True)
    annotated = {each.lineno for each in statements if isinstance(each, ast.AnnAssign)}
    shaped = [e for e in facts if _is_telling(e) and e.span.line not in annotated]
    return [
        types.InlayHint(
            place.end, f": {fact.shape}", types.InlayHintKind.Type, tooltip=_known(fact)
        )
        for fact, place in _placed(checked, shaped, uri)
        if within.start <= place.end <= within.end
    ]
