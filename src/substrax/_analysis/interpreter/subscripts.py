"""Reads and sets the items of any value."""

from dataclasses import replace

from substrax._analysis.annotations import forms
from substrax._analysis.domain import identities, joins, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.hazards import ItemAssigned
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Dict,
    Items,
    Library,
    List,
    Name,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import attributes, placement
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Place
from substrax._analysis.libraries import donation, effects, table
from substrax._analysis.libraries.arrays import indexing
from substrax._analysis.libraries.numerics import bounds, indices
from substrax._analysis.libraries.python import dictionaries, sequences
from substrax._analysis.libraries.rows import computed, may_be_the_same
from substrax._analysis.libraries.traits import Trait


def read(here: Place, call: Call) -> Value:
    """`call` holds the value and the index."""
    owner, index = joins.present(call.arguments[0]), call.arguments[1]
    hooks = table.hooks(here)
    for hook in hooks:
        hook.on_index(here, owner.array if isinstance(owner, indexing.At) else owner, index)
    if isinstance(owner, Array | Unknown):
        result = (
            _of_array(owner, index, call) if isinstance(owner, Array) else _of_unknown(owner, index)
        )
        result = indices.taken(call, owner, index, result)
        for hook in hooks:
            result = hook.after_index(owner, index, result)
        return result
    if series := values.items_of(owner):
        return sequences.item(owner, series, index, call)
    if isinstance(owner, Name):
        return forms.subscript(owner, index)
    if isinstance(owner, indexing.At):
        return indexing.Updater(owner.array, index)
    if isinstance(owner, Dict):
        return dictionaries.item(owner, index)
    if isinstance(owner, Object) and isinstance(owner.cls, Class):
        return _of_instance(here, owner, owner.cls, index, call)
    if isinstance(owner, Object):
        return call.of(here.attribute(owner, "__getitem__"), index)
    # A generic class is the class.
    return owner if isinstance(owner, Class) else UNKNOWN


def _of_array(array: Array, index: Value, call: Call) -> Value:
    donation.read(call, [array])
    try:
        part = indexing.indexed(array, index)
    except Unsure:
        if array.library is not Library.JAX:
            raise
        part = Array(dtype=array.dtype, library=Library.JAX)
    is_whole = _only_bounds(index) and may_be_the_same(array, part)
    result, position = computed(part, call, may_be_given=is_whole), sizes.number_of(index)
    if isinstance(result, Array) and position is not None:
        return sequences.element(array, position, result)
    return result


def _only_bounds(index: Value) -> bool:
    """Whether it is slices with no step. jax hands back the array itself if they take it all."""
    parts = index.items if isinstance(index, Items) else (index,)
    steps = (
        each.step if isinstance(each, values.Slice) else None
        for each in parts
        if each != values.ELLIPSIS
    )
    return all(each in (values.PYTHON_NONE, sizes.ONE) for each in steps)


def _of_unknown(owner: Unknown, index: Value) -> Value:
    if index == values.PYTHON_NONE:
        return replace(owner, identity=values.Identity())
    key = values.key_of(index)
    return identities.part_of(owner, key) if key else replace(owner, identity=None)


def _of_instance(here: Place, instance: Object, cls: Class, index: Value, call: Call) -> Value:
    key = values.text_of(index)
    if cls.is_tuple:
        series = Items(tuple(here.attribute(instance, name) for name in cls.fields))
        return sequences.item(series, series, index, call)
    if cls.has(Trait.DICTIONARY):
        return here.attribute(instance, key) if key and key in cls.fields else UNKNOWN
    return call.of(here.attribute(instance, "__getitem__"), index)


def store(here: Place, owner: Value, index: Value, value: Value) -> None:
    state, key = here.state, values.text_of(index)
    attributes.note_change(here, owner)
    if isinstance(owner, values.Container):
        placement.check_change(here, owner, "__setitem__")
    elif isinstance(owner, Name):
        here.call("the assignment", index, value).to(Name(f"{owner.name}.__setitem__"))
    if isinstance(owner, Dict):  # A list's item is more often set as scratch, and read at once.
        effects.note_store(here, owner, value, "a dict")
    if isinstance(owner, Array):
        _store_in_array(here, owner, index, joins.present(value))
    elif isinstance(owner, List):
        sequences.store(state, owner, index, value)
    elif isinstance(owner, Dict):
        dictionaries.update(state, owner, dictionaries.entries_of(state, [(index, value)]))
    elif isinstance(owner, Object) and isinstance(owner.cls, Class) and key in owner.cls.fields:
        attributes.store(here, owner, key or "", value)
    elif values.entries_of(owner):
        here.call("the assignment", index, value).to(here.attribute(owner, "__setitem__"))
    elif not isinstance(joins.present(owner), Array) or index == values.ELLIPSIS:
        escape(state, (owner, value))


def _store_in_array(here: Place, array: Array, index: Value, value: Value) -> None:
    maker = next((e.maker for e in identities.owners(array.identity) if e.maker), None)
    # What is only annotated as an array may be a reference, or one of NNX's variables.
    if array.library is Library.JAX and maker:
        here.record(ItemAssigned(maker))
    bounds.forget(array)
    if array.library is not Library.NUMPY:
        return
    # An array of objects or of structures takes a whole row as one element.
    if isinstance(value, Array) and array.dtype.isdisjoint({"object", "void"}):
        indexing.store(array, index, value, "The assignment")
    indexing.indexed(array, index)
