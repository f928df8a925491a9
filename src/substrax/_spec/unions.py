"""When the JSON of a union says which member it is."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations

from substrax._spec.tree import Choice, Form, Node, Refusal, Scalar, bare, bare_members

_SCALAR_KINDS = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
}
_PLAIN = {
    Form.NONE: "null",
    Form.BOOL: "boolean",
    Form.INT: "integer",
    Form.FLOAT: "number",
    Form.STR: "string",
}
TEXT_FORMS = (
    Form.DATETIME,
    Form.DATE,
    Form.TIME,
    Form.TIMEDELTA,
    Form.UUID,
    Form.DECIMAL,
    Form.PATH,
)
_ARRAYS = (Form.LIST, Form.TUPLE, Form.SET, Form.FROZENSET, Form.FIXED_TUPLE, Form.NAMED_TUPLE)
_CONVERTED = {
    **dict.fromkeys(TEXT_FORMS, "string"),
    **dict.fromkeys(_ARRAYS, "array"),
    **dict.fromkeys((Form.MAPPING, Form.TYPED_DICT, Form.RECORD), "object"),
    Form.FLAG: "integer",
    Form.DTYPE: "string",
    Form.PARTITION: "array",
}


@dataclass(frozen=True)
class Claim:
    """JSON values that a member is written as."""

    kind: str
    reads_as: Hashable = None
    """What such JSON becomes. None where it stays as it is."""
    values: tuple[Scalar, ...] | None = None
    """None for every value of the kind."""

    def clashes_with(self, other: "Claim") -> bool:
        if self.kind != other.kind or self.reads_as == other.reads_as:
            return False
        return self.values is None or other.values is None or self.values == other.values


def kind_of(value: Scalar) -> str:
    return _SCALAR_KINDS[type(value)]


def is_scalar(value: object) -> bool:
    return type(value) in _SCALAR_KINDS


def _choice_claim(choice: Choice) -> Claim:
    return Claim(kind_of(choice.value), choice.enum, (choice.value,))


def claims(node: Node) -> list[Claim]:
    if node.form in _PLAIN:
        return [Claim(_PLAIN[node.form])]
    if node.form in _CONVERTED:
        return [Claim(_CONVERTED[node.form], node.source if node.form is Form.FLAG else node)]
    if node.form is Form.ARRAY:
        return [Claim("object", node.name)]
    if node.form is Form.JSON:
        return [Claim(kind) for kind in (*_PLAIN.values(), "array", "object")]
    return [_choice_claim(choice) for choice in node.choices]


def is_object(node: Node) -> bool:
    """Whether a node has named fields, and so may carry a tag."""
    return bare(node).form in (Form.RECORD, Form.TYPED_DICT)


def tag_choices(node: Node, name: str) -> list[Choice] | None:
    """The values of a field if it can serve as a tag. Empty where they are unknown."""
    node = bare(node)
    field = next((each for each in node.fields if each.name == name), None)
    if field is None or (node.form is Form.TYPED_DICT and not field.required):
        return None
    parts = bare_members(field.node)
    if any(part.form not in (Form.LITERAL, Form.NONE, Form.UNKNOWN) for part in parts):
        return None
    nulls = [Choice(None) for part in parts if part.form is Form.NONE]
    return [choice for part in parts for choice in part.choices] + nulls


def find_tag(objects: Sequence[Node]) -> str | None:
    """The first field that all have, as a `Literal` with no value in common."""
    for field in bare(objects[0]).fields:
        tags = [tag_choices(each, field.name) for each in objects]
        values = [
            {(kind_of(choice.value), choice.value) for choice in tag}
            for tag in tags
            if tag is not None
        ]
        if len(values) == len(objects) and all(a.isdisjoint(b) for a, b in combinations(values, 2)):
            return field.name
    return None


def ambiguity(union: Node) -> Refusal | None:
    """Why a union's JSON does not say which member it is, if it does not."""
    alternatives = bare_members(union)
    objects = [each for each in alternatives if is_object(each)]
    if len(objects) > 1 and find_tag(objects) is None:
        return Refusal(
            f'whose members "{objects[0].text}" and "{objects[1].text}" have no tag'
            if len(objects) == 2
            else "whose records share no tag that tells them all apart",
            'Give each a field of the same name and its own value, such as kind: Literal["adam"]',
        )
    seen: dict[str, list[tuple[Node, Claim]]] = {}
    for member in alternatives:
        for claim in claims(member) if member not in objects[1:] else ():
            for other, earlier in seen.get(claim.kind, ()):
                if claim.clashes_with(earlier):
                    return Refusal(
                        f'whose members "{other.text}" and "{member.text}" '
                        f"can be the same JSON {claim.kind}",
                        "Keep one of the two, or wrap each in a record with a Literal tag",
                    )
        for claim in claims(member):
            seen.setdefault(claim.kind, []).append((member, claim))
    return None
