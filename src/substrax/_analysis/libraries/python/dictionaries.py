"""Dictionaries with known keys, as parameters and batches are."""

from collections.abc import Callable, Hashable, Iterable

from substrax._analysis.domain import joins, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call, Operation
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.state import State
from substrax._analysis.domain.values import (
    MOST_ITEMS,
    PYTHON_NONE,
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    Items,
    Unknown,
    Value,
)
from substrax._analysis.libraries import effects
from substrax._analysis.libraries.python import sequences

EMPTY, ANY_ENTRIES = Entries({}), Entries({}, is_complete=False)


def entries_of(state: State, pairs: Iterable[tuple[Value, Value]]) -> Entries:
    entries: dict[Hashable, Value] = {}
    is_complete = True
    for name, value in pairs:
        key = values.key_of(name)
        if key is None or len(entries) >= MOST_ITEMS:
            escape(state, (value, *entries.values()))
            entries, is_complete = {}, False  # It may replace any of those before it.
        else:
            entries[key] = value
    return Entries(entries, is_complete)


def updated(old: Entries, new: Entries) -> Entries:
    if old.is_shared:
        return old
    kept = old.entries if new.is_complete and len(old.entries) < MOST_ITEMS else None
    return Entries({**(kept or {}), **new.entries}, kept is not None and old.is_complete)


def given_by(call: Call) -> Entries:
    """The entries that `dict(...)` and `update(...)` are given."""
    state, source = call.host.state, next(iter(call.arguments), None)
    named = [
        (Constant(k) if k != UNKNOWN_KEYWORDS else UNKNOWN, v) for k, v in call.keywords.items()
    ]
    first = EMPTY if source is None else from_value(state, source)
    return updated(Entries(first.entries, first.is_complete), entries_of(state, named))


def from_value(state: State, source: Value) -> Entries:
    if known := values.entries_of(source):
        return Entries(known.entries, known.is_complete)
    parts = values.fixed_items(source)
    pairs = [values.fixed_items(each) or () for each in parts or ()]
    if parts is None or any(len(pair) != 2 for pair in pairs):
        escape(state, [source])
        return ANY_ENTRIES
    return entries_of(state, [(pair[0], pair[1]) for pair in pairs if len(pair) == 2])


def item(dictionary: Dict, index: Value, default: Value | None = None) -> Value:
    known, key = dictionary.content, values.key_of(index)
    if key is None:
        options = [*known.entries.values(), *([default] if default else [])]
        return joins.join_all(options if known.is_complete else [UNKNOWN, *options])
    return known.entries.get(key) or (known.is_complete and default) or UNKNOWN


def update(state: State, dictionary: Dict, new: Entries) -> None:
    if dictionary.content.is_shared:
        escape(state, new.entries.values())
    if not new.is_complete:
        escape(state, dictionary.content.entries.values())
    dictionary.put(state, updated(dictionary.content, new))


def _key_and_default(call: Call) -> tuple[Value, Value]:
    if not 0 < len(call.arguments) <= 2 or call.keywords:
        raise Unsure
    return call.arguments[0], call.arguments[1] if call.arguments[1:] else PYTHON_NONE


def _update(dictionary: Dict, call: Call) -> Value:
    effects.note_store(call.host, dictionary, Items(call.everything), "a dict")
    update(call.host.state, dictionary, given_by(call))
    return PYTHON_NONE


def _pop(dictionary: Dict, call: Call) -> Value:
    name, default = _key_and_default(call)
    result, known, key = item(dictionary, name, default), dictionary.content, values.key_of(name)
    if key is None:
        raise Unsure
    left = {each: value for each, value in known.entries.items() if each != key}
    dictionary.put(call.host.state, Entries(left, known.is_complete, known.is_shared))
    return result


def _setdefault(dictionary: Dict, call: Call) -> Value:
    name, default = _key_and_default(call)
    result, state = item(dictionary, name, default), call.host.state
    escape(state, [default] if isinstance(result, Unknown) else [])
    update(state, dictionary, entries_of(state, [(name, result)]))
    return result


def _listed(pick: Callable[[Value, Value], Value]) -> Callable[[Dict, Call], Value]:
    def rule(dictionary: Dict, _: Call) -> Value:
        held = list(dictionary.content.entries.values())
        if not dictionary.content.is_complete:
            return Items((VARIADIC,), pick(UNKNOWN, joins.join_all([UNKNOWN, *held])))
        return joins.tuple_of(list(map(pick, sequences.iterated(dictionary).items, held)))

    return rule


_METHODS: dict[str, Callable[[Dict, Call], Value]] = {
    "get": lambda dictionary, call: item(dictionary, *_key_and_default(call)),
    "keys": _listed(lambda key, _: key),
    "values": _listed(lambda _, value: value),
    "items": _listed(lambda key, value: Items((key, value))),
    "update": _update,
    "pop": _pop,
    "setdefault": _setdefault,
    "copy": lambda dictionary, call: Dict(from_value(call.host.state, dictionary)),
}


def method(dictionary: Dict, name: str) -> Operation | None:
    if name not in _METHODS:
        return None
    return Operation(lambda call: _METHODS[name](dictionary, call), (dictionary,))
