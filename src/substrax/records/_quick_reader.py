"""The generated function that reads a record, and builds it just as pydantic-core would."""

import copy
import inspect
from collections.abc import Callable
from functools import cache, lru_cache, partial
from types import MemberDescriptorType

from pydantic_core import SchemaValidator

from substrax._spec import unions
from substrax._spec.choices import has_fallback
from substrax._spec.tree import Field, Form, Node, bare_members, members, reachable
from substrax.records import _leaves, _metadata, _reader
from substrax.records._fields import config_of
from substrax.records._leaves import member_of
from substrax.records._quick import (
    Branch,
    Convert,
    Generator,
    Lines,
    Trail,
    by_kind,
    chosen,
    has_integer_keys,
    unless,
)

type Validators = Callable[[Node, _reader.Config], SchemaValidator]

_WORTH_A_LOOP = (Form.RECORD, Form.JSON)
_SIMPLE = (*_leaves.SCHEMAS, Form.UNION, Form.LIST, Form.TUPLE, Form.FIXED_TUPLE, Form.MAPPING)
"""The forms that bring no config with them, and cannot be recursive."""

GIVING_UP = (ValueError, AssertionError, KeyError)
"""What the function raises for data that only a validator of the whole record can judge."""


def quick_reader(root: Node, validator: Validators) -> Convert:
    if any(map(_needs_pydantic, reachable([root]))):
        return validator(root, _reader.NO_CONFIG).validate_python
    return _Reading(validator).function(root)


def _needs_pydantic(node: Node) -> bool:
    """Whether reading it takes more than each value by itself: other fields, or options."""
    if node.form not in (Form.RECORD, Form.TYPED_DICT):
        return node.form in (Form.CUSTOM, Form.ARRAY)
    config = config_of(node.source) or {}
    return (
        config.get("extra") == "allow"
        or not _reader.VALUE_OPTIONS.isdisjoint(config)
        or bool(_metadata.model_validators(node.source))
        or not all(map(_is_plain, node.fields))
    )


def _is_plain(field: Field) -> bool:
    options = ("validate_default", "default_factory_takes_data")
    return field.init and not any(map(field.source.get, options))


def _can_change(default: object) -> bool:
    try:
        hash(default)
    except TypeError:
        return True
    return False


def _slot_setter(cls: type, name: str) -> Callable[[object, object], None]:
    slot = inspect.getattr_static(cls, name, None)
    if isinstance(slot, MemberDescriptorType):
        return slot.__set__
    return lambda record, value: object.__setattr__(record, name, value)


class _Reading(Generator):
    def __init__(self, validator: Validators) -> None:
        super().__init__()
        self._validator = validator
        self._careful = cache(self._validating)
        self.branchers = {
            **dict.fromkeys((Form.LITERAL, Form.ENUM, Form.FLAG), self._member),
            **dict.fromkeys((Form.LIST, Form.TUPLE), self._sequence),
            Form.FIXED_TUPLE: self._fixed_tuple,
            Form.MAPPING: self._mapping,
            Form.RECORD: self._record,
        }

    def parts(self, node: Node) -> list[Node]:
        """Of several records, the validator picks one by its tag."""
        is_tagged = sum(map(unions.is_object, bare_members(node))) > 1
        return [each for each in members(node) if not (is_tagged and unions.is_object(each))]

    def careful(self, node: Node, inside: Trail) -> Convert:
        owners = (each for each in reversed(inside) if unions.is_object(each))
        return self._careful(node, next((each for each in owners if config_of(each.source)), None))

    def _validating(self, node: Node, owner: Node | None) -> Convert:
        config = config_of(owner.source) if owner else None
        return self._validator(node, config or _reader.NO_CONFIG).validate_python

    def key(self, node: Node, variable: str, mapping: str, inside: Trail) -> Lines:
        if not has_integer_keys(node):
            return self.convert(node.args[0], variable, inside)
        digits = f"({variable}.isdigit() or {variable}[:1] == '-' and {variable}[1:].isdigit())"
        is_number = f"type({variable}) is str and {variable}.isascii() and {digits}"
        other = unless(f"type({variable}) is int", ["raise ValueError"])
        return chosen([(is_number, [f"{variable} = int({variable})"])], other)

    def taken(self, done: str, mapping: str, inside: Trail) -> Lines:
        """Two keys may read as one, as "1" and "01" do."""
        kept_apart = f"len({done}) == len({mapping})", [f"{mapping} = {done}"]
        return chosen([kept_apart], ["raise ValueError"])

    def branches(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        """An enum that shares its field with no other type has all values of its kind."""
        only, *others = [each for each in members(node) if each.form is not Form.NONE] or [node]
        if not others and only.form is Form.FLAG:
            combined = self.name(lru_cache(only.source))
            return [(f"type({variable}) is int", [f"{variable} = {combined}({variable})"])]
        if not others and only.form is Form.ENUM and not has_fallback(only):
            return [
                (f"type({variable}) is {kind}", [f"{variable} = {table}[{variable}]"])
                for kind, table in self._tables(only).items()
            ]
        return super().branches(node, variable, inside)

    def _tables(self, node: Node) -> dict[str, str]:
        found = [(each.value, member_of(each)) for each in node.choices if each.enum]
        return {kind: self.name(table) for kind, table in by_kind(found).items()}

    def _member(self, node: Node, variable: str, _inside: Trail) -> list[Branch]:
        return [
            (
                f"type({variable}) is {kind} and {variable} in {table}",
                [f"{variable} = {table}[{variable}]"],
            )
            for kind, table in self._tables(node).items()
        ]

    def _sequence(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        if not self._gains(node.args[0]):
            return []
        lines = self.items(node, variable, inside, to_tuple=node.form is Form.TUPLE)
        return [(f"type({variable}) is list", lines)]

    def _fixed_tuple(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        condition = f"type({variable}) is list and len({variable}) == {len(node.args)}"
        return [(condition, self.fixed_items(node, variable, inside, "()"))]

    def _mapping(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        keys, values = node.args
        inner = list(reachable(node.args))
        if self.parts(keys) != bare_members(keys):
            return []
        if any(each.choices or each.form in _WORTH_A_LOOP for each in inner):
            lines = self.entries(node, variable, inside) if self._gains(values) else []
        elif has_integer_keys(node) and all(each.form in _SIMPLE for each in inner):
            done, read = self.variable(), _reader.merging_validator(node).validate_python
            lines = [f"{done} = {self.name(read)}({variable})"]
            lines += self.taken(done, variable, inside)
        else:
            lines = []  # pydantic-core fills a dict of scalars faster than a loop does.
        return [(f"type({variable}) is dict", lines)] if lines else []

    def _gains(self, item: Node) -> bool:
        """One call for a collection is faster than one for each of its items."""
        parts = [part for part in self.parts(item) if part.form is not Form.NONE]
        return any(part.form in self.branchers or self.as_it_is([part], "") for part in parts)

    def _record(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        values = {field.name: self.variable() for field in node.fields}
        lines = [
            line
            for field in node.fields
            for line in self._field(field, variable, values[field.name], inside)
        ]
        if all(field.required for field in node.fields):
            is_known = f"len({variable}) == {len(values)}"
        else:
            is_known = f"{self.name(frozenset(values).issuperset)}({variable})"
        lines += self._built(node.source, variable, values)
        return [(f"type({variable}) is dict and {is_known}", lines)]

    def _field(self, field: Field, data: str, value: str, inside: Trail) -> Lines:
        given = [f"{value} = {data}[{field.name!r}]", *self.convert(field.node, value, inside)]
        if field.required:
            return given
        return chosen([(f"{field.name!r} in {data}", given)], [f"{value} = {self._default(field)}"])

    def _default(self, field: Field) -> str:
        if "default_factory" in field.source:
            return f"{self.name(field.source['default_factory'])}()"
        default = field.source["default"]
        if _can_change(default):
            return f"{self.name(partial(copy.deepcopy, default))}()"
        return self.name(default)

    def _built(self, cls: type, variable: str, values: dict[str, str]) -> Lines:
        lines = [f"{variable} = {self.name(cls.__new__)}({self.name(cls)})"]
        if any(getattr(base, "__slots__", ()) for base in cls.__mro__):
            setters = {self.name(_slot_setter(cls, name)): value for name, value in values.items()}
            lines += [f"{setter}({variable}, {value})" for setter, value in setters.items()]
        elif values:
            entries = ", ".join(f"{name!r}: {value}" for name, value in values.items())
            lines.append(f"{self.name(object.__setattr__)}({variable}, '__dict__', {{{entries}}})")
        return [*lines, f"{variable}.__post_init__()"] if hasattr(cls, "__post_init__") else lines
