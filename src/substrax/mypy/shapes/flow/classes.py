"""A project's own classes: their bases, members and fields."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property

from substrax.mypy.shapes import values
from substrax.mypy.shapes.annotations import forms
from substrax.mypy.shapes.flow import annotated, calls, expressions, instances, program, statements
from substrax.mypy.shapes.flow.frame import Enclosing, Frame
from substrax.mypy.shapes.operations import transforms
from substrax.mypy.shapes.values import Name, Operation, Value

MODEL, NAMED_TUPLE, TYPED_DICT = "pydantic.BaseModel", "typing.NamedTuple", "typing.TypedDict"
_RECORD_BASES = frozenset({MODEL, NAMED_TUPLE, TYPED_DICT, "flax.struct.PyTreeNode"})
# Bases that neither set attributes nor change how a method is called.
_PLAIN_BASES = frozenset(
    {"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"}
    | {f"flax.nnx.{name}" for name in ("Module", "Object", "Pytree")}
)
_VALIDATED = "pydantic.dataclasses.dataclass"
_RECORD_DECORATORS = frozenset(
    {"dataclasses.dataclass", "flax.struct.dataclass", "flax.nnx.dataclass", _VALIDATED}
)
_PLAIN_DECORATORS = frozenset(
    {"typing.final", "jaxtyping.jaxtyped", "beartype.beartype"}
    | {f"jax.tree_util.register_{name}" for name in ("dataclass", "pytree_node_class")}
)
_MOST_ANCESTORS = 32


@dataclass(eq=False)
class Class(values.Object):
    node: ast.ClassDef
    home: Frame
    bases: list[Value]
    decorators: list[Value]
    sample: instances.Instance | None = None
    """What `self` is in its methods."""

    @property
    def enclosing(self) -> Enclosing | None:
        return (
            self.home.enclosing if self.home.namespace else Enclosing(self.home, self.node.lineno)
        )

    @cached_property
    def members(self) -> program.Namespace:
        return program.Namespace(self.home.program, self.home.source, self.node.body, self)

    @cached_property
    def ancestry(self) -> list[Class | None]:
        """In the order of lookup. `None` is a base that may define anything."""
        order: list[Class | None] = [self]
        for base in self.bases:
            if isinstance(base, Class):
                order = [each for each in order if each is None or each not in base.ancestry]
                order += base.ancestry
            elif not (isinstance(base, Name) and base.name in _PLAIN_BASES | _RECORD_BASES):
                order.append(None)
        return order if len(order) <= _MOST_ANCESTORS else [self, None]

    @cached_property
    def lineage(self) -> list[Class]:
        return [each for each in self.ancestry if each is not None]

    @cached_property
    def marks(self) -> frozenset[str]:
        """The library bases and decorators of it and its ancestors. "?" is an unknown decorator."""
        found = {b.name for each in self.lineage for b in each.bases if isinstance(b, Name)}
        for each in self.lineage:
            names = [d.name if isinstance(d, Name) else "" for d in each.decorators]
            found |= {n if n in _RECORD_DECORATORS | _PLAIN_DECORATORS else "?" for n in names}
        return frozenset(found)

    @property
    def is_record(self) -> bool:
        return bool(self.marks & (_RECORD_BASES | _RECORD_DECORATORS))

    @property
    def is_validated(self) -> bool:
        return bool(self.marks & {MODEL, _VALIDATED})

    @property
    def is_understood(self) -> bool:
        """Whether calling it does just what its `__init__` or its fields say."""
        is_custom = any(
            "__new__" in each.members.bindings
            or any(k.arg == "metaclass" for k in each.node.keywords)
            for each in self.lineage
        )
        return None not in self.ancestry and "?" not in self.marks and not is_custom

    @cached_property
    def has_validators(self) -> bool:
        classes = self.lineage if self.is_validated else []
        return any(each.home.source.mentions(each.node, "validator") for each in classes)

    def rewrites(self, name: str) -> bool:
        """Whether a field may be given in one form, and be converted to the declared one."""
        is_set_again = self.definer("__post_init__") and {name, "*"} & self.changing
        return self.has_validators or bool(is_set_again)

    @cached_property
    def changing(self) -> frozenset[str]:
        """The attributes that are set after construction. "*" is all of them."""
        own = (each.home.source.changes.attributes[each.node] for each in self.lineage)
        modules = (self.home.source, self.home.program.checked)
        return frozenset[str]().union(*own, *(each.changes.attributes[None] for each in modules))

    @cached_property
    def fields(self) -> dict[str, tuple[Class, ast.AnnAssign]]:
        return {
            statement.target.id: (each, statement)
            for each in reversed(self.lineage)
            for statement in each.node.body
            if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
        }

    @cached_property
    def _annotations(self) -> dict[str, Value]:
        return {}

    def annotation(self, name: str) -> Value:
        if name not in self._annotations:
            self._annotations[name] = None
            self._annotations[name] = self._read_annotation(name)
        return self._annotations[name]

    def _read_annotation(self, name: str) -> Value:
        if name in self.fields:
            owner, statement = self.fields[name]
            return annotated.read(owner.members.frame(), statement.annotation)
        for each in self.lineage:
            if written := each.home.source.changes.annotations.get((each.node, name)):
                return annotated.read(each.members.frame(), written)
        return None

    def positional_fields(self) -> list[str]:
        """The fields that a call fills by position, as far as their order is plain."""
        names: list[str] = []
        is_plain = all(each.marks & (_RECORD_BASES | _RECORD_DECORATORS) for each in self.lineage)
        for name, (owner, statement) in self.fields.items():
            text: list[ast.expr | ast.stmt] = [*owner.node.decorator_list, statement]
            words = ("kw_only", "KW_ONLY", "init=")
            if not is_plain or any(owner.home.source.mentions(e, w) for e in text for w in words):
                break
            names += [] if forms.is_form(self.annotation(name), "ClassVar") else [name]
        return names

    def definer(self, name: str, after: Class | None = None) -> Class | None:
        """The ancestor whose member of that name is used, if that is sure."""
        start = self.ancestry.index(after) + 1 if after in self.lineage else 0
        for each in self.ancestry[start:]:
            if each is None or name in each.members.bindings:
                return each
        return None

    def attribute(self, frame: Frame, name: str) -> Value:
        definer = self.definer(name)
        if definer is None and self.is_validated and name.startswith("model_validate"):
            return Operation(lambda _: instances.Instance(self))
        member = definer.members.get(name) if definer and name not in self.changing else None
        if isinstance(member, calls.Descriptor):
            if member.kind == "class":
                return transforms.partial(member.function, [self])
            return member.function if member.kind == "static" else None
        # A member of an enum is not its value.
        return member if self.is_understood else None


def define(frame: Frame, node: ast.ClassDef) -> Class:
    def named(written: ast.expr) -> Value:
        inner = written.func if isinstance(written, ast.Call) else written
        return expressions.evaluate(
            frame, inner.value if isinstance(inner, ast.Subscript) else inner
        )

    bases = [None if isinstance(each, ast.Call) else named(each) for each in node.bases]
    return Class(node, frame, bases, [named(each) for each in node.decorator_list])


def check_body(frame: Frame, cls: Class) -> None:
    inside = cls.members.frame()
    inside.depth, inside.loops = 0, frame.loops
    statements.run(inside, cls.node.body)
    frame.findings += inside.findings
