"""What a project's dataclass declares, as the tree by which records are judged."""

import ast
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.generics import Generic
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import ELLIPSIS, PYTHON_NONE, Name, Value
from substrax._analysis.libraries.python import literals, records
from substrax._analysis.libraries.traits import Trait
from substrax._spec.tree import Choice, Field, Form, Node, bare_members

UNTOLD = Node(Form.UNKNOWN, "?")
ANY = Node(Form.JSON, "Any")
SEQUENCES = (Form.LIST, Form.TUPLE, Form.FIXED_TUPLE)
_NAMED = {
    "builtins.bool": Node(Form.BOOL, "bool"),
    "builtins.int": Node(Form.INT, "int"),
    "builtins.float": Node(Form.FLOAT, "float"),
    "builtins.str": Node(Form.STR, "str"),
    "pathlib.Path": Node(Form.PATH, "Path"),
    "typing.Any": ANY,
    "substrax.typing.JsonValue": ANY,
    **dict.fromkeys(("builtins.list", "typing.List"), Node(Form.LIST, "list", [ANY])),
    **dict.fromkeys(("builtins.tuple", "typing.Tuple"), Node(Form.TUPLE, "tuple", [ANY])),
}
_NONE = Node(Form.NONE, "None")


@runtime_checkable
class Declaring(Protocol):
    """A class of the project."""

    name: str
    node: ast.ClassDef

    @property
    def fields(self) -> Sequence[str]: ...
    @property
    def is_closed(self) -> bool: ...
    @property
    def is_understood(self) -> bool: ...
    @property
    def lineage(self) -> "Sequence[Declaring]": ...
    def has(self, trait: Trait) -> bool: ...
    def has_value(self, name: str) -> bool: ...
    def field(self, name: str) -> records.Field: ...
    def annotation(self, name: str) -> Value: ...


def dataclass_of(value: object) -> Declaring | None:
    """The class, if it is a dataclass of which we know all."""
    if not isinstance(value, values.Type) or not isinstance(value, Declaring):
        return None
    is_other = value.has(Trait.MODEL | Trait.VALIDATED | Trait.TUPLE | Trait.DICTIONARY)
    is_plain = value.has(Trait.RECORD) and value.is_closed and value.is_understood
    return value if is_plain and not is_other else None


def lowered(annotation: Value, known: dict[object, Node] | None = None) -> Node:
    """The `source` of a record is its class."""
    known = {} if known is None else known
    if isinstance(annotation, Name | Generic) and annotation.is_annotated:
        return UNTOLD  # A validator may take anything, and make anything of it.
    if isinstance(annotation, Name):
        return _NAMED.get(annotation.name, UNTOLD)
    if cls := dataclass_of(annotation):
        return known.get(cls) or _record(cls, known)
    if isinstance(annotation, Generic):
        return _generic(annotation.form, annotation.arguments, known)
    return _NONE if annotation == PYTHON_NONE else UNTOLD


def _record(cls: Declaring, known: dict[object, Node]) -> Node:
    node = known[cls] = Node(Form.RECORD, cls.name, source=cls)
    for name in cls.fields:
        options = cls.field(name)
        is_required = options.default is None and options.factory is None
        inner = lowered(cls.annotation(name), known)
        is_in_init = options.is_in_init is not False
        node.fields.append(Field(name, cls.name, inner, is_required, is_in_init, source=options))
    return node


def _generic(form: str, arguments: Sequence[Value], known: dict[object, Node]) -> Node:
    if form == "Literal":
        try:
            listed = [literals.constant_of(each) for each in arguments]
        except Unsure:
            return UNTOLD
        is_plain = all(each is None or isinstance(each, str | int) for each in listed)
        text = " or ".join(map(repr, listed)) if is_plain else ""
        return Node(Form.LITERAL, text, choices=tuple(map(Choice, listed))) if text else UNTOLD
    inner = [lowered(each, known) for each in arguments if each != ELLIPSIS]
    texts = [each.text for each in inner]
    if form == "Union":
        return Node(Form.UNION, " or ".join(texts), inner)
    if form == "list" and len(inner) == 1:
        return Node(Form.LIST, f"list[{texts[0]}]", inner)
    if form == "tuple" and ELLIPSIS in arguments and len(inner) == 1:
        return Node(Form.TUPLE, f"tuple[{texts[0]}, ...]", inner)
    return (
        Node(Form.FIXED_TUPLE, f"tuple[{', '.join(texts)}]", inner) if form == "tuple" else UNTOLD
    )


def without_none(node: Node) -> tuple[Node, bool]:
    """`X` for `X | None`, and whether it takes `None`."""
    members = bare_members(node)
    others = [each for each in members if each.form is not Form.NONE]
    is_open = any(each.form in (Form.JSON, Form.UNKNOWN) for each in members)
    return others[0] if len(others) == 1 else node, is_open or len(others) < len(members)


def field_of(record: Node | None, name: object) -> Field | None:
    return next((each for each in record.fields if each.name == name), None) if record else None


def default_of(field: Field, call: Call) -> Value | None:
    options: records.Field = field.source
    return call.of(options.factory) if options.factory else options.default
