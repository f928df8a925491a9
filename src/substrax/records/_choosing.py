"""How the member of a union is chosen, and what it is called in the path of an error."""

from collections.abc import Mapping, Sequence
from typing import Any

from substrax._spec import unions
from substrax._spec.choices import choice_key, has_fallback
from substrax._spec.tree import Form, Node, bare, members
from substrax.records._errors import Refused, refuse
from substrax.records._json import is_mapping
from substrax.records._leaves import listed

# Besides the kind that it is written as, a form reads these. Their owners are tried first.
_ALSO_READS = {
    Form.FLOAT: {"integer"},
    Form.ENUM: {"integer"},
    Form.DECIMAL: {"integer", "number"},
    Form.NAMED_TUPLE: {"object"},
    Form.ARRAY: {"array", "string", "integer", "number", "boolean"},
}


def _kinds(node: Node) -> set[str]:
    return {claim.kind for part in members(bare(node)) for claim in unions.claims(bare(part))}


def alternatives(union: Node) -> list[Node]:
    """The members, in an order in which the first that takes a value is the right one."""
    found = [part for member in members(union) for part in _spread(member)]

    def rank(member: Node) -> tuple[int, bool]:
        borrowed = _ALSO_READS.get(bare(member).form, set[str]()) - _kinds(member)
        contested = any(borrowed & _kinds(other) for other in found)
        # An enum's `_missing_` may take any value of its kind, a literal's too.
        lenient = bool(bare(member).choices) and has_fallback(bare(member))
        return len(borrowed) if contested else 0, lenient

    return sorted(dict.fromkeys(found), key=rank)


def _spread(member: Node) -> list[Node]:
    """A union of records under `Field(discriminator=...)` joins the tags of the outer union."""
    inner = members(bare(member))
    if member.form is Form.CONSTRAINED and len(inner) > 1 and any(map(unions.is_object, inner)):
        return [part for each in inner for part in _spread(each)]
    return [member]


def label(node: Node) -> str:
    """A member's name in the path of an error: pydantic's own, where that is readable."""
    node = bare(node)
    inner = [label(arg) for arg in node.args] if not _loops(node) else ["..."]
    if node.form is Form.ENUM:
        base = next((each for each in (str, int, float) if issubclass(node.source, each)), None)
        return f"{base.__name__ + '-' if base else ''}enum[{node.name}]"
    if node.form is Form.LITERAL:
        return f"literal[{','.join(repr(choice.value) for choice in node.choices)}]"
    template = _LABELS.get(node.form)
    if template is None:
        return node.name if node.source is not None else node.text.lower()
    return template.format((", " if node.form is Form.FIXED_TUPLE else ",").join(inner))


def _loops(node: Node) -> bool:
    return any(arg.form is Form.ALIAS and bare(arg).args for arg in node.args)


_LABELS = {
    Form.LIST: "list[{}]",
    Form.TUPLE: "tuple[{}, ...]",
    Form.FIXED_TUPLE: "tuple[{}]",
    Form.SET: "set[{}]",
    Form.FROZENSET: "frozenset[{}]",
    Form.MAPPING: "dict[{}]",
    Form.UNION: "union[{}]",
}


def labelled(nodes: Sequence[Node]) -> dict[str, Node]:
    """Namesakes, such as two classes from different modules, are told apart by a number."""
    found: dict[str, Node] = {}
    for node in nodes:
        name = label(node)
        found[f"{name}#{len(found) + 1}" if name in found else name] = node
    return found


class Tags:
    """Picks one of several records by its tag, without trying the others.

    Trying each would take exponential time on a tree of them.
    """

    def __init__(self, objects: Mapping[str, Node]) -> None:
        self.field = unions.find_tag(list(objects.values())) or ""
        tags = {name: unions.tag_choices(node, self.field) or [] for name, node in objects.items()}
        self._choices = [choice for tag in tags.values() for choice in tag]
        self._names = {choice_key(each.value): name for name, tag in tags.items() for each in tag}
        optional = [
            name
            for name, node in objects.items()
            for field in bare(node).fields
            if field.name == self.field and not field.required
        ]
        self._untagged = optional[0] if len(optional) == 1 else None

    def pick(self, data: Any) -> str | None:
        try:
            tag = data[self.field]
        except KeyError:
            return self._untagged
        except (TypeError, IndexError):
            return None
        tag = getattr(tag, "_value_", tag)
        return self._names.get((str, tag) if type(tag) is str else choice_key(tag))

    def refusal(self, data: Any) -> Refused:
        """Why `pick` found no record."""
        expected = listed(self._choices)
        if not is_mapping(data):
            return refuse("dataclass_type", data, class_name="record")
        if self.field in data:
            return refuse("literal_error", data[self.field], expected=expected).under(self.field)
        return refuse("missing", data, f"Field required: {expected}").under(self.field)
