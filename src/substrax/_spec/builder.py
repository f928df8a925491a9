"""Makes the nodes of one tree, for either side, sharing a node between equal annotations."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from substrax._spec import annotations
from substrax._spec.tree import Choice, Form, Node, Refusal, members

_ARITY = {Form.LIST: 1, Form.TUPLE: 1, Form.SET: 1, Form.FROZENSET: 1, Form.MAPPING: 2}

# `Nest[T]` holding `Nest[list[T]]` never meets the same arguments twice, so it needs a stop.
_MOST_REENTRIES = 6


class Builder:
    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self._open: Counter[Hashable] = Counter()

    def node(self, form: Form, text: str, args: Sequence[Node] = ()) -> Node:
        return self._nodes.setdefault((form, text, *args), Node(form, text, list(args)))

    def refused(self, text: str, refusal: Refusal) -> Node:
        return self._nodes.setdefault((text, refusal), Node(Form.REFUSED, text, refusal=refusal))

    def instance(self, ancestry: Sequence[str], args: Sequence[Node]) -> Node:
        """A class that the table decides, given the qualified names of itself and its bases."""
        name = ancestry[0].rpartition(".")[2]
        known_as = annotations.canonical(ancestry[0])
        form = annotations.SUPPORTED.get(known_as)
        if form is None:
            return self.refused(name, annotations.refusal_for(ancestry))
        if form in (Form.DTYPE, Form.PARTITION):
            return self.node(form, known_as.rpartition(".")[2])
        if len(args) != _ARITY.get(form, 0):
            return self.refused(name, annotations.NO_ARGUMENTS)
        if form is Form.TUPLE:
            return self.node(form, f"tuple[{args[0].text}, ...]", args)
        return self.node(form, "None" if form is Form.NONE else applied(name, args), args)

    def fixed_tuple(self, items: Sequence[Node]) -> Node:
        return self.node(Form.FIXED_TUPLE, applied("tuple", items) if items else "tuple[()]", items)

    def union(self, alternatives: Sequence[Node]) -> Node:
        like = self.node(Form.DTYPE, "DTypeLike")
        if any(like in members(each) for each in alternatives):
            alternatives = [each for each in alternatives if not _is_in_dtype_like(each)]
        node = Node(Form.UNION, " | ".join(each.text for each in alternatives), list(alternatives))
        return self._nodes.setdefault(frozenset(alternatives), node)

    def literal(self, shown: Sequence[str], choices: Sequence[Choice]) -> Node:
        text = f"Literal[{', '.join(shown)}]"
        node = Node(Form.LITERAL, text, choices=tuple(choices))
        return self._nodes.setdefault((text, *choices), node)

    def named(
        self,
        form: Form,
        name: str,
        source: Hashable,
        args: Sequence[Node],
        fill: Callable[[Node], None],
    ) -> Node:
        """A class or alias that may refer to itself. `fill` completes its node, once."""
        key = (form, source, *args)
        if key in self._nodes:
            return self._nodes[key]
        if self._open[source] >= _MOST_REENTRIES:
            return self.refused(name, annotations.ENDLESS)
        node = self._nodes[key] = Node(form, applied(name, args), source=source)
        self._open[source] += 1
        fill(node)
        self._open[source] -= 1
        if form is Form.ALIAS and _stands_for_itself(node):
            node.form, node.args, node.refusal = Form.REFUSED, [], annotations.CIRCULAR
        return node


def _is_in_dtype_like(node: Node) -> bool:
    """Whether it is one of the other members of the union `jax.typing.DTypeLike`."""
    parts = ((Form.STR, "str"), (Form.REFUSED, "type"), (Form.DTYPE, "dtype"))
    return all((each.form, each.text) in parts for each in members(node) or [node])


def _stands_for_itself(alias: Node) -> bool:
    pending, seen = list(alias.args), set[Node]()
    while pending and alias not in seen:
        node = pending.pop()
        if node not in seen and node.form in (Form.ALIAS, Form.UNION, Form.CONSTRAINED):
            seen.add(node)
            pending += node.args
    return alias in seen


def applied(name: str, args: Sequence[Node]) -> str:
    return f"{name}[{', '.join(arg.text for arg in args)}]" if args else name
