"""The texts of open documents, edited as the protocol's specification says."""

import re
from itertools import islice

from lsprotocol import types
from pygls.workspace import Workspace

LINE_END = re.compile(r"\r\n|\r|\n")
_UNIT_OF = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def encoding_of(workspace: Workspace) -> str:
    encoding = workspace.position_encoding or "utf-16"
    return getattr(encoding, "value", encoding)


def _encoded(text: str, encoding: str) -> bytes:
    # A client that counts in UTF-16 may hold half of a pair between two edits.
    return text.encode(_UNIT_OF[encoding][0], "surrogatepass")


def units(text: str, encoding: str) -> int:
    """Its length as the client counts it."""
    return len(_encoded(text, encoding)) // _UNIT_OF[encoding][1]


def _offset(text: str, position: types.Position, encoding: str) -> int:
    """In bytes. What is past the end of its line, or of the text, is at that end."""
    ends = [each.span() for each in islice(LINE_END.finditer(text), position.line + 1)]
    if len(ends) < position.line:
        return len(_encoded(text, encoding))
    start = ends[position.line - 1][1] if position.line else 0
    line = _encoded(text[start : ends[-1][0] if len(ends) > position.line else None], encoding)
    column = min(position.character * _UNIT_OF[encoding][1], len(line))
    while encoding == "utf-8" and column < len(line) and line[column] & 0xC0 == 0x80:
        column -= 1  # It is inside a character.
    return len(_encoded(text[:start], encoding)) + column


def edited(text: str, change: types.TextDocumentContentChangeEvent, encoding: str) -> str:
    if not isinstance(change, types.TextDocumentContentChangePartial):
        return change.text
    start, end = sorted(_offset(text, e, encoding) for e in (change.range.start, change.range.end))
    old = _encoded(text, encoding)
    new = old[:start] + _encoded(change.text, encoding) + old[end:]
    return new.decode(_UNIT_OF[encoding][0], "surrogatepass")


class Texts(Workspace):
    """pygls ends a line at a form feed too, and misplaces a position that is past an end."""

    def update_text_document(
        self,
        text_doc: types.VersionedTextDocumentIdentifier,
        change: types.TextDocumentContentChangeEvent,
    ) -> None:
        old = self.get_text_document(text_doc.uri)
        if old.version is not None:  # It was opened.
            text = edited(old.source, change, encoding_of(self))
            new = types.TextDocumentItem(old.uri, old.language_id or "", text_doc.version, text)
            self.put_text_document(new)
