"""Describes what the reader accepts as a JSON Schema."""

import copy
import inspect
import math
from collections.abc import Callable
from typing import Any

from substrax._spec import unions
from substrax._spec.tree import Field, Form, Node, bare, bare_members
from substrax.records import _choosing, _jax_values, _metadata, _reader
from substrax.records._errors import Refused
from substrax.records._reader import Config
from substrax.records._writer import Writers

type Schema = dict[str, Any]

_DECIMAL_TEXT = r"^\s*[+-]?([\d_]+\.?[\d_]*|\.[\d_]+)([eE][+-]?\d+)?\s*$"
_DAY = r"\d{4}-\d\d-\d\d"
_CLOCK = r"\d\d:\d\d(:\d\d([.,]\d+)?)?([Zz]|[+\-\u2212]\d\d:?\d\d)?"

# The formats "date-time" and "time" would demand an offset, which the reader does not.
_LEAVES: dict[Form, Schema] = {
    Form.NONE: {"type": "null"},
    Form.BOOL: {"type": "boolean"},
    Form.INT: {"type": "integer"},
    Form.FLOAT: {"type": "number"},
    Form.STR: {"type": "string"},
    Form.DATETIME: {"type": "string", "pattern": f"^{_DAY}[Tt _]{_CLOCK}$"},
    Form.DATE: {"type": "string", "pattern": f"^{_DAY}$", "format": "date"},
    Form.TIME: {"type": "string", "pattern": f"^{_CLOCK}$"},
    Form.TIMEDELTA: {"type": "string", "pattern": r"^[+-]?(P[\dT]|\d+ ?[dD]|\d+:\d\d)"},
    Form.UUID: {
        "type": "string",
        "pattern": r"^(urn:uuid:|\{)?[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}\}?$",
    },
    Form.DECIMAL: {"type": ["string", "number"], "pattern": _DECIMAL_TEXT},
    Form.PATH: {"type": "string"},
    Form.DTYPE: {"enum": list(_jax_values.DTYPE_NAMES)},
    Form.PARTITION: {
        "type": "array",
        "items": {"type": ["string", "null", "array"], "items": {"type": "string"}},
    },
    Form.FLAG: {"type": "integer"},
    Form.JSON: {},
    Form.CUSTOM: {},
}
_LIMITS = frozenset(
    {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"}
    | {f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")}
)
_NOTES = ("title", "description", "examples")


def json_schema(root: Node) -> Schema:
    describer = _Describer()
    reference = describer.describe(root, _reader.NO_CONFIG)["$ref"]
    name = reference.rpartition("/")[2]
    definitions = describer.definitions
    top = definitions[name] if name in describer.reused else definitions.pop(name)
    if top.get("additionalProperties") is False:
        top = top | {"properties": top["properties"] | {"$schema": {"type": "string"}}}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | top | ({"$defs": definitions} if definitions else {})


class _Describer:
    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        self.reused: set[str] = set()
        self._names: dict[tuple[Node, bool], str] = {}
        self._writers = Writers(lambda _: None)
        self._forms: dict[Form, Callable[[Node, Config], Schema]] = {
            **dict.fromkeys((Form.LIST, Form.TUPLE, Form.SET, Form.FROZENSET), self._array),
            **dict.fromkeys((Form.RECORD, Form.TYPED_DICT), self._object),
            Form.FIXED_TUPLE: self._fixed_tuple,
            Form.NAMED_TUPLE: self._named_tuple,
            Form.MAPPING: self._mapping,
            Form.UNION: self._union,
            Form.ARRAY: lambda node, _: node.source.json_schema(),
            Form.CONSTRAINED: self._constrained,
            Form.ALIAS: lambda node, config: self.describe(node.args[0], config),
        }

    def describe(self, node: Node, config: Config) -> Schema:
        if node.form in _LEAVES:
            return copy.deepcopy(_LEAVES[node.form])
        if node.choices:
            return {"enum": [choice.value for choice in node.choices]}
        config = _reader.config_at(node, config) if node.form is not Form.ALIAS else config
        if node.fields or node.form is Form.RECORD or (node.form is Form.ALIAS and bare(node).args):
            return {"$ref": f"#/$defs/{self._defined(node, config)}"}
        return self._forms[node.form](node, config)

    def _defined(self, node: Node, config: Config) -> str:
        key = (node, config.get("extra") == "forbid")
        if key in self._names:
            self.reused.add(self._names[key])
            return self._names[key]
        # A reference is a URI, so the name keeps to characters that need no escape.
        name = "".join(each if each.isascii() and each.isalnum() else "_" for each in node.name)
        name = self._names[key] = f"{name}{len(self._names)}_" if name in self.definitions else name
        self.definitions[name] = {}
        self.definitions[name] = self._forms[node.form](node, config)
        return name

    def _array(self, node: Node, config: Config) -> Schema:
        return {"type": "array", "items": self.describe(node.args[0], config)}

    def _fixed_tuple(self, node: Node, config: Config) -> Schema:
        items = [self.describe(each, config) for each in node.args or [f.node for f in node.fields]]
        least = len(node.args) + sum(field.required for field in node.fields)
        listed = {"prefixItems": items} if items else {}
        return {"type": "array", **listed, "minItems": least, "maxItems": len(items)}

    def _named_tuple(self, node: Node, config: Config) -> Schema:
        by_name = self._object(node, config) | {"additionalProperties": False}
        return {"anyOf": [self._fixed_tuple(node, config), by_name]}

    def _mapping(self, node: Node, config: Config) -> Schema:
        keys, values = (self.describe(arg, config) for arg in node.args)
        if bare(node.args[0]).form is Form.INT:
            keys = {"pattern": r"^\s*[+-]?\d+(_\d+)*(\.0+)?\s*$"}
        names = {} if keys == _LEAVES[Form.STR] else {"propertyNames": keys}
        return {"type": "object", **names, "additionalProperties": values}

    def _object(self, node: Node, config: Config) -> Schema:
        schema: Schema = {"title": node.text, "type": "object"}
        # A class without a docstring is given its signature as one.
        text: str | None = node.source.__doc__
        if text and not text.startswith(f"{node.name}("):
            schema["description"] = inspect.cleandoc(text)
        schema["properties"] = {field.name: self._field(field, config) for field in node.fields}
        if required := [field.name for field in node.fields if field.required and field.init]:
            schema["required"] = required
        if config.get("extra") == "forbid":
            schema["additionalProperties"] = False
        return schema

    def _field(self, field: Field, config: Config) -> Schema:
        if not field.init:
            return {"readOnly": True}
        schema = self.describe(field.node, config)
        if "default" in field.source:
            try:
                default = self._writers.writer(field.node)(field.source["default"])
            except Refused:
                return schema
            if _is_finite(default):
                schema["default"] = default
        return schema

    def _union(self, node: Node, config: Config) -> Schema:
        named = _choosing.labelled(_choosing.alternatives(node))
        options = {name: self.describe(member, config) for name, member in named.items()}
        objects = {name: member for name, member in named.items() if unions.is_object(member)}
        if len(objects) > 1:
            tags = _choosing.Tags(objects)
            for name in objects.keys() - {tags.pick({})}:
                options[name]["required"] = [tags.field]
        return {"anyOf": list(options.values())}

    def _constrained(self, node: Node, config: Config) -> Schema:
        schema = self.describe(node.args[0], config)
        for info in filter(_metadata.is_field_info, node.source):
            schema |= {key: value for key in _NOTES if (value := getattr(info, key)) is not None}
        numeric = any(part.form in (Form.INT, Form.FLOAT) for part in bare_members(node))
        described = _reader.constraint_check(node, config, float if numeric else Any).json_schema()
        # For `X | None` and for decimals, pydantic puts the limits on the first alternative.
        described |= described.get("anyOf", [{}])[0]
        limits = {key: value for key, value in described.items() if key in _LIMITS}
        return {"allOf": [schema, limits]} if limits.keys() & schema.keys() else schema | limits


def _is_finite(value: Any) -> bool:
    """Editors parse strict JSON, which has no NaN."""
    if value.__class__ in (list, dict):
        return all(map(_is_finite, value.values() if value.__class__ is dict else value))
    return not isinstance(value, float) or math.isfinite(value)
