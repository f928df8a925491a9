"""The path of each Linen module among the variables, which follows from where it is made."""

from collections.abc import Iterator
from dataclasses import dataclass

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Constant, Dict, Object, Value
from substrax._analysis.libraries import planning
from substrax._analysis.libraries.scoping import Path, Scopes

NAME, INNER, _PLACE = "_name", "_module", "_place"


@dataclass(frozen=True, eq=False)
class Inside:
    """A context in which a module's compact method, or its `setup`, runs."""

    module: Object
    is_compact: bool


@dataclass(frozen=True, eq=False)
class Lifting:
    """A context in which a transformed class is called. It puts a word before the class's name."""

    word: str


@dataclass(frozen=True, slots=True)
class _Place(values.Abstract):
    path: Path


def _around(call: Call) -> tuple[str, Inside | None]:
    words = ""
    for each in reversed(call.host.contexts):
        if isinstance(each, Inside | Scopes):
            return words, each if isinstance(each, Inside) else None
        if isinstance(each, Lifting):
            words = each.word + words
    return words, None


def setting_up(call: Call) -> Object | None:
    inside = _around(call)[1]
    return inside.module if inside and not inside.is_compact else None


def new(call: Call, class_name: str) -> dict[str, Value]:
    """The attributes that place a module which the call makes."""
    if not planning.is_launched(call):
        return {}
    given = call.keywords.get("name", UNKNOWN if call.is_open else PYTHON_NONE)
    given = UNKNOWN if "parent" in call.keywords else given
    scopes, (words, inside) = call.context(Scopes), _around(call)
    if scopes is None or inside is None or not inside.is_compact:
        return {NAME: given}
    name, parent = values.text_of(given), path_of(scopes, inside.module)
    if given == PYTHON_NONE:
        number = scopes.next_number(call.host, (inside, words + class_name))
        name = None if number is None else f"{words}{class_name}_{number}"
    place = UNKNOWN if name is None or parent is None else _Place((*parent, name))
    return {NAME: given, _PLACE: place}


def path_of(scopes: Scopes, module: Object) -> Path | None:
    place = scopes.notes.slots.get(module) or module.slots.get(_PLACE)
    return place.path if isinstance(place, _Place) and not module.is_one_of_many else None


def _modules_in(value: Value, name: str) -> Iterator[tuple[str, Object]]:
    if isinstance(value, Object) and INNER in value.slots:
        yield from _modules_in(value.slots[INNER], name)
    elif isinstance(value, Object) and NAME in value.slots:
        yield name, value
    elif isinstance(value, Dict):
        for key, each in value.content.entries.items():
            yield from _modules_in(each, f"{name}_{getattr(key, 'value', key)}")
    else:
        for index, each in enumerate(values.fixed_items(value) or ()):
            yield from _modules_in(each, f"{name}_{index}")


def adopt(call: Call, scopes: Scopes, module: Object, path: Path | None) -> None:
    """Places a module, and those that it holds which no compact method has made."""
    if path is None:
        return
    call.host.state.write(scopes.notes, module, _Place(path))
    for attribute, held in list(module.slots.items()):
        for name, child in _modules_in(held, attribute):
            if child in scopes.notes.slots or _PLACE in child.slots:
                continue
            is_named = child.slots[NAME] != PYTHON_NONE and child.born > module.born
            own = child.slots[NAME] if is_named else Constant(name)
            if text := values.text_of(own):
                adopt(call, scopes, child, (*path, text))
