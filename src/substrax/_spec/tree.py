"""The neutral tree to which both `typing` objects and annotations' syntax are lowered."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

type Scalar = str | int | float | bool | None


class Form(Enum):
    NONE = auto()
    BOOL = auto()
    INT = auto()
    FLOAT = auto()
    STR = auto()
    DATETIME = auto()
    DATE = auto()
    TIME = auto()
    TIMEDELTA = auto()
    UUID = auto()
    DECIMAL = auto()
    PATH = auto()
    DTYPE = auto()
    PARTITION = auto()
    JSON = auto()
    LITERAL = auto()
    ENUM = auto()
    FLAG = auto()
    LIST = auto()
    TUPLE = auto()
    SET = auto()
    FROZENSET = auto()
    FIXED_TUPLE = auto()
    NAMED_TUPLE = auto()
    MAPPING = auto()
    TYPED_DICT = auto()
    RECORD = auto()
    UNION = auto()
    ALIAS = auto()
    """Another name for its one argument. Recursive aliases close their loop through it."""
    CONSTRAINED = auto()
    """Its one argument, under `Annotated` constraints."""
    ARRAY = auto()
    """An annotation of `substrax.arrays` or jaxtyping, which reads and writes its own values."""
    CUSTOM = auto()
    """Read by a validator of the user's, and so outside the round-trip promise."""
    UNKNOWN = auto()
    """A type that cannot be known here. Nothing is ever said against it."""
    REFUSED = auto()


@dataclass(frozen=True)
class Refusal:
    reason: str
    """Continues the sentence `Record field "x" is "T", ...`."""
    fix: str


@dataclass(frozen=True)
class Choice:
    """One value of a literal or an enum."""

    value: Scalar
    """As JSON holds it."""
    enum: Hashable = None
    """The enum that it reads back as a member of, if any."""


@dataclass(eq=False)
class Field:
    name: str
    owner: str
    """The class that declares it."""
    node: "Node"
    required: bool = True
    init: bool = True
    refusal: Refusal | None = None
    """What is wrong with the field itself, whatever its type."""
    source: Any = None
    """Belongs to the side that lowered it: a default at run time, a place in the analysis."""


@dataclass(eq=False)
class Node:
    """One annotation. Equal annotations share a node, so a recursive type is a finite graph."""

    form: Form
    text: str
    args: "list[Node]" = field(default_factory=list["Node"])
    fields: list[Field] = field(default_factory=list[Field])
    choices: tuple[Choice, ...] = ()
    refusal: Refusal | None = None
    source: Any = None
    """Belongs to the side that lowered it: a class at run time, its definition in the analysis."""

    @property
    def name(self) -> str:
        return self.text.partition("[")[0]


def bare(node: Node) -> Node:
    """The node behind any aliases and constraints."""
    while node.form in (Form.ALIAS, Form.CONSTRAINED):
        node = node.args[0]
    return node


def members(node: Node) -> list[Node]:
    """The alternatives of a union, flattened, each once. Any other node is its only member."""
    found: list[Node] = []
    seen: set[Node] = set()
    pending = [node]
    while pending:
        current = pending.pop()
        if current in seen:
            continue
        seen.add(current)
        if current.form in (Form.UNION, Form.ALIAS):
            pending.extend(reversed(current.args))
        else:
            found.append(current)
    return found


def bare_members(node: Node) -> list[Node]:
    """Like `members`, but also looking through constraints."""
    found: dict[Node, None] = {}
    for member in members(node):
        inner = bare_members(member.args[0]) if member.form is Form.CONSTRAINED else [member]
        found |= dict.fromkeys(inner)
    return list(found)


def children(node: Node) -> list[Node]:
    return [*node.args, *(each.node for each in node.fields)]


def reachable(starts: Iterable[Node]) -> Iterator[Node]:
    pending = list(starts)
    seen = set(pending)
    while pending:
        node = pending.pop()
        yield node
        fresh = [child for child in children(node) if child not in seen]
        seen.update(fresh)
        pending += fresh
