"""The one function that decides whether a record reads back equal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from substrax._spec import annotations, unions
from substrax._spec.codes import Code
from substrax._spec.tree import Field, Form, Node, Refusal, bare, bare_members, reachable

_UNHASHABLE = frozenset({Form.LIST, Form.SET, Form.MAPPING, Form.TYPED_DICT, Form.JSON, Form.ARRAY})
_HOLDERS = frozenset({Form.LIST, Form.TUPLE, Form.SET, Form.FROZENSET, Form.MAPPING})
# Never blamed as a key: nothing is known of the first two, and the third is blamed already.
_UNJUDGED = frozenset({Form.UNKNOWN, Form.CUSTOM, Form.REFUSED})


@dataclass(frozen=True)
class Step:
    """A field on the way from the root record, and the path that names it from there."""

    holder: Node
    field: Field
    path: str


@dataclass(frozen=True)
class Problem:
    trail: tuple[Step, ...]
    """Empty when the root record itself is at fault."""
    culprit: Node
    refusal: Refusal

    @property
    def code(self) -> Code:
        about_class = self.refusal in (annotations.MUTABLE, annotations.NOT_DATACLASS)
        return Code.RECORD_FROZEN if about_class else Code.RECORD_FIELD

    @property
    def declared_as(self) -> str:
        """`Class.field`, or the name of the class at fault."""
        if self.code is Code.RECORD_FROZEN:
            return self.culprit.name
        field = self.trail[-1].field
        return f"{field.owner}.{field.name}"

    def message(self, *, whole_path: bool) -> str:
        if self.code is Code.RECORD_FROZEN:
            held = f', held by "{self.trail[-1].path}",' if whole_path and self.trail else ""
            return f'Record "{self.culprit.name}"{held} {self.refusal.reason}'
        step = self.trail[-1]
        verb = "is" if bare(self.culprit) is bare(step.field.node) else "holds"
        generic = f' in "{step.holder.text}"' if step.holder.text != step.holder.name else ""
        return (
            f'Record field "{step.path if whole_path else self.declared_as}"{generic} '
            f'{verb} "{self.culprit.text}", {self.refusal.reason}'
        )


def _key_refusal(mapping: Node) -> Refusal | None:
    parts = [part for part in bare_members(mapping.args[0]) if part.form not in _UNJUDGED]
    integers = [part.form for part in parts] == [Form.INT]
    strings = all(
        part.form is Form.STR
        or (part.choices and all(isinstance(choice.value, str) for choice in part.choices))
        for part in parts
    )
    return None if integers or strings else annotations.MAPPING_KEY


def _item_refusal(collection: Node) -> Refusal | None:
    unhashable = any(node.form in _UNHASHABLE for node in reachable(collection.args))
    return annotations.UNHASHABLE if unhashable else None


_CHECKS: dict[Form, Callable[[Node], Refusal | None]] = {
    Form.MAPPING: _key_refusal,
    Form.SET: _item_refusal,
    Form.FROZENSET: _item_refusal,
    Form.UNION: unions.ambiguity,
}


def walk(root: Node) -> Iterator[tuple[tuple[Step, ...], Node]]:
    """Every node with the fields that lead to it: a class once, the rest once per field."""
    classes: set[Node] = set()

    def visit(
        node: Node, path: str, trail: tuple[Step, ...], seen: set[Node]
    ) -> Iterator[tuple[tuple[Step, ...], Node]]:
        if node in seen or node in classes:
            return
        (classes if node.fields else seen).add(node)
        yield trail, node
        for arg in node.args:
            inside = node.form in _HOLDERS or node.form is Form.FIXED_TUPLE
            yield from visit(arg, f"{path}[]" if inside else path, trail, seen)
        for field in node.fields:
            step = Step(node, field, f"{path}.{field.name}")
            if field.refusal is None:
                yield from visit(field.node, step.path, (*trail, step), set())
            else:
                yield (*trail, step), field.node

    return visit(root, root.name, (), set())


def judge(root: Node) -> list[Problem]:
    """What stops a record from reading back equal: at most one problem for each field or class."""
    problems: dict[Field | Node, Problem] = {}
    for trail, node in walk(root):
        check = _CHECKS.get(node.form)
        of_field = trail[-1].field.refusal if trail else None
        refusal = of_field or node.refusal or (check(node) if check else None)
        if refusal is not None:
            problem = Problem(trail, node, refusal)
            subject = node if problem.code is Code.RECORD_FROZEN else trail[-1].field
            problems.setdefault(subject, problem)
    return list(problems.values())
