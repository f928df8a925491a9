"""Builds the pydantic-core validator that reads a record straight from parsed JSON."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, NoReturn

from pydantic_core import SchemaValidator
from pydantic_core import core_schema as cs

from substrax._spec import unions
from substrax._spec.choices import has_fallback
from substrax._spec.tree import Field, Form, Node, bare, bare_members, members
from substrax.records import _arrays, _choosing, _custom, _extras, _gathering, _leaves, _metadata
from substrax.records._errors import invalid, refuse
from substrax.records._fields import config_of
from substrax.records._leaves import Schema, function, guarded

type Config = Mapping[str, Any]

NO_CONFIG: Config = {}

HIDDEN = "\0"
"""The label of a step that helps to choose a member, and is left out of the path of an error."""

VALUE_OPTIONS = frozenset(
    {"allow_inf_nan", "validate_default", "str_strip_whitespace", "str_to_lower", "str_to_upper"}
    | {"str_min_length", "str_max_length"}
)
"""The options of a record's config, beside `extra`, that bear on what it reads."""

_COLLECTIONS: dict[Form, tuple[Callable[[Schema], Schema], str]] = {
    Form.LIST: (cs.list_schema, "list_type"),
    Form.TUPLE: (cs.tuple_variable_schema, "tuple_type"),
    Form.SET: (cs.set_schema, "set_type"),
    Form.FROZENSET: (cs.frozenset_schema, "frozen_set_type"),
}


def validator(
    root: Node,
    config: Config = NO_CONFIG,
    *,
    closed: bool = False,
    gathers: bool = False,
    catches: bool = False,
) -> SchemaValidator:
    """If `closed`, undeclared keys are refused unless a config says otherwise.

    A collection stops at its first error, unless the validator `gathers`, which is slower.
    If it `catches`, whatever a custom validator raises is an error of its field.
    """
    builder = _SchemaBuilder(closed=closed, gathers=gathers, catches=catches)
    schema = builder.schema(root, config)
    if builder.definitions:
        schema = cs.definitions_schema(schema, builder.definitions)
    # pydantic would otherwise swap in the validator that it made for one of its own dataclasses.
    return SchemaValidator(schema, {"title": root.name}, _use_prebuilt=False)


def merging_validator(mapping: Node) -> SchemaValidator:
    """For a mapping with integer keys. The caller must check that no two of them became one."""
    builder = _SchemaBuilder(closed=False, gathers=False, catches=False)
    return SchemaValidator(builder.schema(mapping, NO_CONFIG)["schema"])


def config_at(node: Node, inherited: Config) -> Config:
    """A class without a config follows the record that holds it, wherever else it is used."""
    return config_of(node.source) or inherited if unions.is_object(node) else inherited


def constraint_check(node: Node, config: Config, mixed: Any = Any) -> Any:
    """pydantic's own adapter for the constraints of a node, on the value once it is read.

    `mixed` is the type to which it applies them when the node is a union of several.
    """
    parts = [_leaves.CLASSES.get(part.form) for part in bare_members(node)]
    classes: list[Any] = [each for each in parts if each is not type(None)]
    shell = classes[0] if len(classes) == 1 and classes[0] is not None else mixed
    target = shell | None if len(classes) < len(parts) else shell
    engine = config.get("regex_engine", "rust-regex")
    return _custom.adapter(target, tuple(_metadata.flattened(node.source)), regex_engine=engine)


def _where_it_applies(check: Callable[[Any], Any], value: object) -> object:
    """`gt=0` on `int | Literal["auto"]` says nothing of "auto"."""
    try:
        return check(value)
    except TypeError:
        return value


def _array(error_type: str, schema: Schema) -> Schema:
    return guarded((list, tuple), error_type, schema)


def _core_config(config: Config) -> Any:
    return {key: value for key, value in config.items() if key in VALUE_OPTIONS}


class _SchemaBuilder:
    def __init__(self, *, closed: bool, gathers: bool, catches: bool) -> None:
        self._extra = "forbid" if closed else "ignore"
        self._gathers = gathers
        self.definitions: list[Schema] = []
        self._built: dict[tuple[Node, int], Schema] = {}
        self._open: set[tuple[Node, int]] = set()
        self._references: dict[tuple[Node, int], Schema] = {}
        self._containers: dict[Form, Callable[[Node, Config], Schema]] = {
            **dict.fromkeys(_COLLECTIONS, self._collection),
            Form.FIXED_TUPLE: self._fixed_tuple,
            Form.NAMED_TUPLE: self._named_tuple,
            Form.MAPPING: self._mapping,
            Form.TYPED_DICT: self._typed_dict,
            Form.RECORD: self._record,
        }
        self._others: dict[Form, Callable[[Node, Config], Schema]] = {
            **dict.fromkeys(
                (Form.LITERAL, Form.ENUM, Form.FLAG), lambda node, _: _leaves.choice_schema(node)
            ),
            Form.ALIAS: lambda node, config: self.schema(node.args[0], config),
            Form.UNKNOWN: lambda _node, _config: cs.any_schema(),
            Form.CUSTOM: lambda node, config: node.source.schema(
                config, closed=closed, catches=catches
            ),
            Form.ARRAY: lambda node, _: _arrays.reader(node.source),
            Form.CONSTRAINED: self._constrained,
            Form.UNION: self._union,
        }

    def schema(self, node: Node, config: Config) -> Schema:
        if node.form is Form.STR and "str_min_length" in config:
            return cs.str_schema(strict=True)  # The config's own minimum applies.
        if node.form in _leaves.SCHEMAS:
            return _leaves.SCHEMAS[node.form]()
        if node.form in self._others:
            return self._others[node.form](node, config)
        return self._container(node, config_at(node, config))

    def _container(self, node: Node, config: Config) -> Schema:
        """Only containers become references, so pydantic-core's depth counts JSON levels."""
        key = (node, id(config))
        if key in self._open:
            reference = cs.definition_reference_schema(str(len(self._references)))
            return self._references.setdefault(key, reference)
        if key not in self._built:
            self._open.add(key)
            schema = self._containers[node.form](node, config)
            self._open.remove(key)
            if unions.is_object(node) and _arrays.names_sizes(node):
                schema = cs.no_info_wrap_validator_function(_arrays.with_own_sizes, schema)
            if key in self._references:
                self.definitions.append(schema | {"ref": self._references[key]["schema_ref"]})
            self._built[key] = self._references.get(key, schema)
        return self._built[key]

    def _constrained(self, node: Node, config: Config) -> Schema:
        inner = self.schema(node.args[0], config)
        if not any(True for _ in _metadata.flattened(node.source)):
            return inner
        check = constraint_check(node, config).validator.validate_python
        return cs.chain_schema([inner, function(partial(_where_it_applies, check))])

    def _collection(self, node: Node, config: Config) -> Schema:
        make, error_type = _COLLECTIONS[node.form]
        item = self.schema(node.args[0], config)
        if self._gathers:
            return _array(error_type, _gathering.collection(_leaves.CLASSES[node.form], item))
        return _array(error_type, make(item) | {"fail_fast": True})

    def _fixed_tuple(self, node: Node, config: Config) -> Schema:
        return _array(
            "tuple_type", cs.tuple_schema([self.schema(arg, config) for arg in node.args])
        )

    def _named_tuple(self, node: Node, config: Config) -> Schema:
        fields = [cs.named_tuple_field(f.name, self._with_default(f, config)) for f in node.fields]
        return guarded(
            (list, tuple, Mapping),
            "named_tuple_type",
            self._object(node, "forbid", cs.named_tuple_schema(node.source, fields)),
            class_name=node.name,
        )

    def _mapping(self, node: Node, config: Config) -> Schema:
        key_node, value_node = node.args
        keys, values = self.schema(key_node, config), self.schema(value_node, config)
        if _reads_apart(key_node, config):
            return self._entries(keys, values)
        if bare(key_node).form is Form.INT:
            text = cs.chain_schema([cs.str_schema(strict=True), cs.int_schema(strict=False)])
            number = cs.union_schema(
                [text, cs.int_schema(strict=True)],
                mode="left_to_right",
                custom_error_type="int_parsing",
            )
            keys = number if key_node.form is Form.INT else cs.chain_schema([number, keys])
        return cs.no_info_wrap_validator_function(
            partial(_without_merging, keys), self._entries(keys, values)
        )

    def _entries(self, keys: Schema, values: Schema) -> Schema:
        schema = cs.dict_schema(keys, values, fail_fast=not self._gathers)
        return _gathering.mapping(schema) if self._gathers else schema

    def _object(self, node: Node, extra: str, schema: Schema) -> Schema:
        if not self._gathers or extra != "forbid":
            return schema
        return _gathering.closed_object([field.name for field in node.fields], schema)

    def _with_default(self, field: Field, config: Config) -> Schema:
        schema = self.schema(field.node, config)
        default: dict[str, Any] = field.source
        if not default:
            return schema
        # As in pydantic, a mutable default is copied for each record.
        mutable = "default" in default and not isinstance(default["default"], Hashable)
        return {**cs.with_default_schema(schema, **default), "copy_default": mutable}

    def _typed_dict(self, node: Node, config: Config) -> Schema:
        fields = {
            field.name: cs.typed_dict_field(
                self.schema(field.node, config), required=field.required
            )
            for field in node.fields
        }
        extra: Any = "forbid" if (config.get("extra") or self._extra) == "forbid" else "ignore"
        schema = cs.typed_dict_schema(fields, extra_behavior=extra, config=_core_config(config))
        return self._object(node, extra, schema)

    def _record(self, node: Node, config: Config) -> Schema:
        cls = node.source
        fields = [
            cs.dataclass_field(field.name, self._with_default(field, config), init=field.init)
            for field in node.fields
        ]
        extra: Any = config.get("extra") or self._extra
        arguments = cs.dataclass_args_schema(node.name, fields, extra_behavior=extra)
        schema = cs.dataclass_schema(
            cls,
            arguments,
            [field.name for field in node.fields],
            post_init=hasattr(cls, "__post_init__"),
            slots=any(getattr(base, "__slots__", ()) for base in cls.__mro__),
            config=_core_config(config),
        )
        # The dataclass schema takes a dict, or an instance, which it would leave unchecked.
        as_dict = cs.union_schema(
            [cs.is_instance_schema(dict), cs.dict_schema()],
            mode="left_to_right",
            custom_error_type="dataclass_type",
            custom_error_context={"class_name": node.name},
        )
        computed = {field.name for field in node.fields if not field.init}
        drop = [function(partial(_without, computed))] if computed else []
        if config.get("extra") == "allow":
            schema = _extras.keeping(node, schema)
        whole = cs.chain_schema([as_dict, *drop, self._object(node, extra, schema)])
        validators = _metadata.model_validators(cls)
        return _custom.around(whole, validators) if validators else whole

    def _union(self, node: Node, config: Config) -> Schema:
        alternatives = _choosing.alternatives(node)
        named = _choosing.labelled([each for each in alternatives if each.form is not Form.NONE])
        if not named:
            return cs.none_schema()
        choices = {name: self.schema(member, config) for name, member in named.items()}
        objects = {name: member for name, member in named.items() if unions.is_object(member)}
        if len(objects) > 1:
            tags = _choosing.Tags(objects)
            tagged = {name: choices.pop(name) for name in objects}
            tagged[HIDDEN] = function(partial(_refuse_tag, tags))
            choices[HIDDEN] = cs.tagged_union_schema(tagged, lambda data: tags.pick(data) or HIDDEN)
        schema = cs.union_schema(
            [(each, name) for name, each in choices.items()], mode="left_to_right"
        )
        return cs.nullable_schema(schema) if len(named) < len(alternatives) else schema


def _refuse_tag(tags: _choosing.Tags, data: object) -> NoReturn:
    raise invalid("tag", tags.refusal(data).lines)


def _without(names: set[str], data: dict[str, Any]) -> dict[str, Any]:
    """A field with `init=False` is written for the reader's sake, and computed anew on reading."""
    return {key: value for key, value in data.items() if key not in names}


def _reads_apart(key: Node, config: Config) -> bool:
    """Whether two keys of the input are sure to stay two."""
    return all(
        not _core_config(config)
        if each.form is Form.STR
        else each.choices and not has_fallback(each)
        for each in members(key)
    )


def _without_merging(keys: Schema, data: Any, read: Callable[[Any], Any]) -> Any:
    mapping = read(data)
    if len(mapping) == len(data):
        return mapping
    read_key = SchemaValidator(keys).validate_python
    first: dict[object, object] = {}
    for key in data:
        earlier = first.setdefault(read_key(key), key)
        if earlier is not key:
            message = f"Keys {earlier!r} and {key!r} are the same key. Keep one of them"
            raise invalid("keys", refuse("duplicate_key", key, message).under(key).lines)
    raise invalid("keys", refuse("duplicate_key", data, "Two keys read as the same key").lines)
