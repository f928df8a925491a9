"""The `ConfigDict` and `FrozenConfigDict` of ml_collections."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    BOOL,
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    Items,
    List,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.configs import reading, references
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.python import dictionaries
from substrax._analysis.libraries.rows import Arguments, words
from substrax._spec.codes import Code

_FIELDS, _LOCKED, _TYPE_SAFE = "_fields", "_locked", "_type_safe"
_THAWED = "_configdict"
_DEEPEST = 12
_OTHER_MEMBERS = words(
    "allow_dotted_keys convert_dict eq_as_configdict get_type is_type_safe iteritems iterkeys "
    "itervalues update_from_flattened_dict"
)


class _Lenient:
    """A context in which a config may be unlocked, or take values of any type."""


class _ConfigDict(LibraryClass):
    """Its fields lie in a dictionary, so that none is taken for a method."""

    def __call__(self, made: Arguments) -> Value:
        initial, is_safe = made.get("initial_dictionary"), made.get("type_safe", TRUE)
        source = Dict(dictionaries.EMPTY) if initial == PYTHON_NONE else initial
        config = converted(source, made.call, is_safe)
        return _copy(FROZEN, config, made.call) if self is FROZEN else config

    def changeable(self, instance: Object) -> Sequence[str]:
        return () if self is FROZEN else (_FIELDS, _LOCKED, _TYPE_SAFE)

    def unsettled(self, instance: Object) -> Sequence[str]:
        return self.changeable(instance)

    def entries(self, instance: Object) -> Entries:
        known = fields(instance)
        keys = sorted(known.entries, key=lambda key: str(getattr(key, "value", key)))
        return Entries({e: references.resolved(known.entries[e]) for e in keys}, known.is_complete)

    def has_attribute(self, instance: Object, name: str) -> bool | None:
        known = fields(instance)
        if self.method(name) or Constant(name) in known.entries:
            return True
        return False if known.is_complete and not _is_a_member(name) else None

    def is_subclass(self, name: str) -> bool | None:
        return (
            False if name.removeprefix("builtins.") in ("dict", *references.PLAIN_TYPES) else None
        )

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        if name == "is_locked":
            locked: Value = instance.slots[_LOCKED]
            return locked
        if self.method(name) or _is_a_member(name):
            return self.bound(instance, name)
        return item(instance, Constant(name), call)

    def store(self, instance: Object, name: str, value: Value, call: Call) -> None:
        assign(instance, Constant(name), value, call)


def _is_a_member(name: str) -> bool:
    return name.startswith("_") or name in _OTHER_MEMBERS or name == "is_locked"


def as_config(value: Value | None) -> Object | None:
    return value if isinstance(value, Object) and isinstance(value.cls, _ConfigDict) else None


def fields(config: Object) -> Entries:
    """As they are stored, with references among them. Those of a subclass are not known."""
    held = config.slots.get(_FIELDS) if as_config(config) else None
    return held.content if isinstance(held, Dict) else dictionaries.ANY_ENTRIES


def names(config: Object) -> list[str]:
    keys = (each for each in fields(config).entries if isinstance(each, Constant))
    return [each.value for each in keys if isinstance(each.value, str)]


def _new(cls: LibraryClass, held: Entries, call: Call, locked: Value, is_safe: Value) -> Object:
    return Object(cls, call.origin, {_FIELDS: Dict(held), _LOCKED: locked, _TYPE_SAFE: is_safe})


def converted(source: Value, call: Call, is_safe: Value = TRUE, depth: int = _DEEPEST) -> Object:
    """A new `ConfigDict` with the entries of a mapping."""
    other, state = as_config(source), call.host.state
    other = as_config(other.slots.get(_THAWED, other)) if other else None
    known = fields(other) if other else dictionaries.from_value(state, source)
    if not depth:
        escape(state, [source])
        known = dictionaries.ANY_ENTRIES
    held = {
        key: _stored(key, each, call, is_safe, depth - 1) for key, each in known.entries.items()
    }
    locked, is_safe = (other.slots[_LOCKED], other.slots[_TYPE_SAFE]) if other else (FALSE, is_safe)
    is_sure = other or isinstance(source, Dict)
    return _new(OPEN, Entries(held, known.is_complete), call, locked if is_sure else BOOL, is_safe)


def _stored(key: Hashable, value: Value, call: Call, is_safe: Value, depth: int) -> Value:
    if isinstance(value, Dict) or (depth < _DEEPEST and getattr(value, "cls", None) is FROZEN):
        return converted(value, call, is_safe, depth)
    origin = call.origin._replace(what=f'"{getattr(key, "value", key)}"')
    return identities.as_setting(value, origin)


def _mapped(config: Object, change: Callable[[Value], Value]) -> Entries:
    known = OPEN.entries(config) or dictionaries.ANY_ENTRIES
    return Entries({key: change(each) for key, each in known.entries.items()}, known.is_complete)


def _copy(cls: LibraryClass, value: Value, call: Call, depth: int = _DEEPEST) -> Value:
    """With no references in it, and if it is frozen with no lists."""
    inner = partial(_copy, cls, call=call, depth=depth - 1)
    if not depth:
        return Unknown(may_be=(value,))
    if config := as_config(value):
        locked, is_safe = config.slots[_LOCKED], config.slots[_TYPE_SAFE]
        made = _new(cls, _mapped(config, inner), call, locked, is_safe)
        if cls is FROZEN:  # It thaws to the very config that it was made from.
            made.slots[_THAWED] = config.slots.get(_THAWED, config)
        return made
    series = values.items_of(value) if cls is FROZEN else None
    return Items(tuple(map(inner, series.items)), series.each) if series else value


def _plain(value: Value, depth: int = _DEEPEST) -> Value:
    config = as_config(value)
    if config and not depth:
        return Unknown(may_be=(value,))
    return Dict(_mapped(config, partial(_plain, depth=depth - 1))) if config else value


def item(config: Object, index: Value, call: Call, default: Value | None = None) -> Value:
    """`config[index]`, or with a default `config.get(index, default)`."""
    known, key, name = fields(config), values.key_of(index), values.text_of(index)
    if key in known.entries:
        return references.resolved(known.entries[key])
    if name is None:
        return Unknown(may_be=(config,))
    first, dot, rest = name.partition(".")
    if dot:
        inner = as_config(references.resolved(known.entries.get(Constant(first), UNKNOWN)))
        return item(inner, Constant(rest), call, default) if inner else Unknown(may_be=(config,))
    if not known.is_complete:
        return Unknown(call.origin)
    return default or reading.report_missing(config, name, names(config), call)


def _refusal(config: Object, name: str, value: Value, call: Call) -> Refusal | None:
    known = fields(config)
    old = known.entries.get(Constant(name))
    if config.cls is FROZEN:
        return Refusal(
            f'"{name}" is set in a FrozenConfigDict', "Copy it with ConfigDict(...) first"
        )
    if call.context(_Lenient):
        return None
    if old is None and known.is_complete and config.slots.get(_LOCKED) == TRUE:
        fix = reading.nearest(name, names(config), "Define it before the config is locked")
        return Refusal(f'The ConfigDict is locked, and has no "{name}" to set', fix)
    kind = references.type_of(old) if old and config.slots.get(_TYPE_SAFE) == TRUE else None
    if references.fits(value, kind):
        return None
    problem = f'"{name}" is of type {kind}, and is set to one of type {references.type_of(value)}'
    return Refusal(problem, f"Give it a value of type {kind}")


def assign(config: Object, index: Value, value: Value, call: Call) -> None:
    """`config[index] = value`."""
    state, known, key = call.host.state, fields(config), values.key_of(index)
    name = values.text_of(index)
    refusal = _refusal(config, name, value, call) if name and call.context(Launch) else None
    if refusal and config.born >= 0:
        refusal.record(call, Code.RUNTIME_ERROR)
    if key is None or config.cls is not OPEN:
        escape(state, (config, value))
        return
    old = known.entries.get(key, UNKNOWN)
    stored = _stored(key, value, call, config.slots[_TYPE_SAFE], _DEEPEST)
    if reference := references.as_reference(old):
        references.assign(reference, stored, call)
    else:
        _put(config, key, references.cast(stored, references.type_of(old)), call)


def _put(config: Object, key: Hashable, value: Value, call: Call) -> None:
    held = config.slots[_FIELDS]
    if not isinstance(held, Dict):
        held = Dict(dictionaries.ANY_ENTRIES)
        call.host.state.write(config, _FIELDS, held)
    dictionaries.update(call.host.state, held, Entries({key: value}))


def set_lock(config: Object, call: Call, locked: Value) -> Object:
    if config.cls is OPEN and config.slots[_LOCKED] != locked:
        call.host.state.write(config, _LOCKED, locked)
        for each in fields(config).entries.values():
            if inner := as_config(references.resolved(each)):
                set_lock(inner, call, locked)
    return config


def _merge(config: Object, source: Value, call: Call, depth: int = _DEEPEST) -> None:
    other, state = as_config(source), call.host.state
    new = fields(other) if other else dictionaries.from_value(state, source)
    if not new.is_complete or not fields(config).is_complete or not depth:
        escape(state, (config, source))
        return
    for key, value in new.entries.items():
        old = fields(config).entries.get(key)
        if inner := as_config(old):
            _merge(inner, references.resolved(value), call, depth - 1)
        elif isinstance(old, Unknown) and isinstance(value, Dict | Object):
            escape(state, (old, value))  # It may be a config, which keeps its other fields.
        else:
            assign(config, key if isinstance(key, Constant) else UNKNOWN, value, call)


def _update(config: Object, given: Arguments) -> Value:
    call = given.call
    for source in (*given.rest, Dict(dictionaries.given_by(call.given((), call.keywords)))):
        _merge(config, source, call)
    return PYTHON_NONE


def _reference(config: Object, given: Arguments) -> Object:
    key = values.key_of(given.get("key"))
    held = fields(config).entries.get(key)
    if held is None or isinstance(held, Unknown) or config.cls is not OPEN:
        raise Unsure
    reference = references.as_reference(held) or references.reference_to(held, given.call)
    _put(config, key, reference, given.call)
    return reference


def _listed(name: str, config: Object, given: Arguments) -> Value:
    method = dictionaries.method(Dict(_mapped(config, lambda each: each)), name)
    series = values.items_of(given.call.of(method or UNKNOWN))
    return List(series) if series else UNKNOWN


def _lenient(config: Object, given: Arguments) -> Value:
    def enter(call: Call) -> Value:
        call.host.enter(_Lenient())
        return config

    return Object(_MANAGER, given.call.origin, {"__enter__": Operation(enter, (config,))})


def _set_item(config: Object, given: Arguments) -> Value:
    assign(config, given.get("key"), given.get("value"), given.call)
    return PYTHON_NONE


def _text(_: Object, __: Arguments) -> Value:
    return values.STRING


def create(given: Arguments) -> Value:
    return converted(Dict(dictionaries.given_by(given.call)), given.call)


_RULES: dict[str, tuple[str, Callable[[Object, Arguments], Value]]] = {
    "__getitem__": ("key", lambda config, e: item(config, e.get("key"), e.call)),
    "__setitem__": ("key value", _set_item),
    "get": ("key default", lambda config, e: item(config, e.get("key"), e.call, e.get("default"))),
    **{name: ("", partial(_listed, name)) for name in ("keys", "values", "items")},
    "update": ("* **", _update),
    "lock": ("", lambda config, given: set_lock(config, given.call, TRUE)),
    "unlock": ("", lambda config, given: set_lock(config, given.call, FALSE)),
    **dict.fromkeys(("unlocked", "ignore_type"), ("", _lenient)),
    "get_ref": ("key", _reference),
    "get_oneway_ref": ("key", lambda own, e: references.reference_to(_reference(own, e), e.call)),
    "to_dict": ("", lambda config, _: _plain(config) if as_config(config) else UNKNOWN),
    "copy_and_resolve_references": ("", lambda config, given: _copy(OPEN, config, given.call)),
    **dict.fromkeys(("to_json", "to_json_best_effort", "to_yaml"), ("**", _text)),
}
_METHODS = {name: Method(*each, computes=False) for name, each in _RULES.items()}
_THAW = Method("", lambda config, _: config.slots.get(_THAWED, UNKNOWN), computes=False)
_PARAMETERS = "initial_dictionary type_safe"


def _of_a_subclass(made: Arguments) -> dict[str, Value]:
    escape(made.state, made.call.everything)
    return {}


_MANAGER = LibraryClass("ContextManager", "", lambda _: {})
OPEN: LibraryClass = _ConfigDict("ConfigDict", _PARAMETERS, _of_a_subclass, _METHODS)
FROZEN: LibraryClass = _ConfigDict(
    "FrozenConfigDict", _PARAMETERS, _of_a_subclass, {"as_configdict": _THAW}, base=OPEN
)
