"""The flags of ml_collections, whose value is a config and whose fields can be overridden."""

import ast
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

from substrax._analysis.domain import generics, reaching, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    Items,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries.configs import config_dicts, flags, reading, references, texts
from substrax._analysis.libraries.configs.flags import Flag, Parsing
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import Arguments
from substrax._analysis.project.source import expression_of

_DEEPEST = 12


def _literal(text: str) -> Any:
    """Raises `SyntaxError` or `ValueError`, as `ast.literal_eval` does."""
    written = expression_of(text) if text.strip() else None
    if written is None:
        raise SyntaxError(text)
    try:
        return ast.literal_eval(written)
    except TypeError:
        raise Unsure from None


def _value_of(literal: Any) -> Value:
    if literal.__class__ is dict:
        pairs = {values.key_of(_value_of(key)): _value_of(each) for key, each in literal.items()}
        return UNKNOWN if None in pairs else Dict(Entries(pairs))
    if literal.__class__ in (tuple, list):
        series = Items(tuple(map(_value_of, literal)))
        return series if literal.__class__ is tuple else values.List(series)
    return UNKNOWN if literal.__class__ is set else literals.value_of(literal)


class _AnyLiteral:
    def read(self, option: str, text: str) -> Value:
        try:
            return _value_of(_literal(text.capitalize() if text in ("true", "false") else text))
        except (SyntaxError, ValueError):
            return Constant(text)


class _Tuple:
    def read(self, option: str, text: str) -> Value:
        try:
            value = _value_of(_literal(text))
        except (SyntaxError, ValueError) as error:
            if isinstance(error, SyntaxError) and re.search("[, ]", text):
                raise reading.wrong_value(option, text, "a tuple such as (1, 2)") from None
            value = Constant(text)
        is_single = isinstance(value, Constant) or values.is_whole(value)
        return Items((value,)) if is_single else values.items_of(value) or UNKNOWN


class _Mapping:
    def read(self, option: str, text: str) -> Value:
        value = _ANY.read(option, text)
        if not isinstance(value, Dict | values.Unknown):
            raise reading.wrong_value(option, text, "a dict")
        return value


_ANY, _TUPLE = _AnyLiteral(), _Tuple()
_READERS: dict[str, texts.Reader] = {
    **{"int": flags.INTEGER, "float": texts.FLOAT, "bool": flags.BOOLEAN, "str": texts.TEXT},
    **{"tuple": _TUPLE, "object": _ANY},
}


def _declared_reader(annotation: Value | None) -> texts.Reader:
    """That of a dataclass's field."""
    plain = generics.without_none(annotation or UNKNOWN)
    if isinstance(plain, values.Type) and (members := plain.enumerated()):
        return texts.Choice(members, minds_case=False)
    name = plain.name.removeprefix("builtins.") if isinstance(plain, Name) else ""
    if reader := _READERS.get("tuple" if generics.is_form(plain, "tuple") else name):
        return reader
    raise Unsure


def _reader_for(option: str, held: Value) -> texts.Reader:
    """That of a `ConfigDict`'s field, which keeps the type that it has."""
    kind = references.type_of(held)
    if kind in ("list", "NoneType"):
        what = "is a list" if kind == "list" else "is None"
        fix = "Make it a tuple" if kind == "list" else "Declare it with config_dict.placeholder"
        problem = f'"{option}" {what} in the config, and so cannot be overridden'
        raise Refusal(problem, fix)
    if config_dicts.as_config(held):
        return _Mapping()
    if kind not in _READERS:
        raise Unsure
    return _READERS[kind]


@dataclass(frozen=True, slots=True)
class _Config:
    """The options of a flag whose value is a config."""

    load: Callable[[Flag, Parsing], Value]
    locks: bool
    takes_new: bool

    def __call__(self, flag: Flag, parsing: Parsing) -> None:
        config, call = self.load(flag, parsing), parsing.call
        parsing.found[flag.name] = config
        if config == PYTHON_NONE:
            return
        if known := config_dicts.as_config(config):
            if self.locks:
                config_dicts.set_lock(known, call, TRUE)
            if not parsing.launch.is_whole:
                _leave_open(known, call)
        pattern = re.compile(rf"--?(?:no)?{re.escape(flag.name)}\.([^=]*)")
        for path in dict.fromkeys(e[1] for e in map(pattern.match, parsing.words) if e):
            name = f"{flag.name}.{path}"
            parsing.flags[name] = self._override(name, config, path.split("."), parsing)

    def _override(self, name: str, config: Value, path: Sequence[str], parsing: Parsing) -> Flag:
        call, holder, step = parsing.call, config, ""
        try:
            for step in path[:-1]:
                holder = references.resolved(_field(name, holder, step, call)[0])
            step = path[-1]
            is_new = self.takes_new and not _has(holder, step)
            reader = _ANY if is_new else _field(name, holder, step, call)[1]()
        except Unsure:
            return _unfollowed(name, holder, step.partition("[")[0], parsing)
        on_set = partial(_set, holder, path[-1], call, [] if reader is _TUPLE else None)
        return Flag(name, reader, is_boolean=reader in (flags.BOOLEAN, _ANY), on_set=on_set)


def _unfollowed(name: str, holder: Value, field: str, parsing: Parsing) -> Flag:
    """An override inside a field whose type is not known, which may or may not take a value."""
    call = parsing.call
    if isinstance(holder, Object) and field.isidentifier():
        _set(holder, field, call, None, UNKNOWN)
    else:
        escape(call.host.state, [holder])
    parsing.has_strangers |= any(each.lstrip("-") == name for each in parsing.words)
    return Flag(name, texts.Unfollowed(), is_boolean=True)


def _has(holder: Value, name: str) -> bool:
    config = config_dicts.as_config(holder)
    return config is None or name in config_dicts.names(config)


def _field(
    option: str, holder: Value, name: str, call: Call
) -> tuple[Value, Callable[[], texts.Reader]]:
    """What a field holds, and what finds its reader."""
    if not name.isidentifier():
        raise Unsure
    if config := config_dicts.as_config(holder):
        known, names = config_dicts.fields(config), config_dicts.names(config)
        if held := known.entries.get(Constant(name)):
            return held, partial(_reader_for, f"--{option}", held)
        if not known.is_complete or config_dicts.OPEN.has_attribute(config, name) is not False:
            raise Unsure
    else:
        declared = (
            holder.cls.signature() if isinstance(holder, Object) and holder.is_exact else None
        )
        if declared is None:
            raise Unsure
        names = [each.name for each in declared]
        if name in names:
            annotation = declared[names.index(name)].annotation
            return call.host.attribute(holder, name), partial(_declared_reader, annotation)
        if not option.endswith(f".{name}"):
            raise Unsure  # It may be a property.
    problem = f'The option "--{option}" sets nothing, as the config has no "{name}" there'
    fix = reading.nearest(name, names, "Add it to the config")
    raise Refusal(problem, fix)


def _set(holder: Value, name: str, call: Call, earlier: list[Value] | None, value: Value) -> None:
    """Each use of a tuple's flag adds to those before it."""
    if earlier is not None:
        earlier.append(value)
        parts = [values.fixed_items(each) for each in earlier]
        value = UNKNOWN if None in parts else Items(tuple(e for each in parts for e in each or ()))
    if config := config_dicts.as_config(holder):
        config_dicts.assign(config, Constant(name), value, call)
    elif isinstance(holder, Object):
        call.host.state.write(holder, name, value)


def _leave_open(config: Object, call: Call, depth: int = _DEEPEST) -> None:
    """A field that is None is there to be given."""
    for name in config_dicts.names(config) if depth and config.cls is config_dicts.OPEN else ():
        value = config_dicts.item(config, Constant(name), call)
        if value == PYTHON_NONE:
            config_dicts.assign(config, Constant(name), reading.not_given(name, call), call)
        elif inner := config_dicts.as_config(value):
            _leave_open(inner, call, depth - 1)


def _given_path(flag: Flag, words: Sequence[str]) -> Value:
    pattern = re.compile(rf"--?{re.escape(flag.name)}(=|$)")
    places = [index for index, each in enumerate(words) if pattern.match(each)]
    if not places:
        return flag.default
    if len(places) > 1:
        raise Unsure
    early = (
        each for each in words[: places[0]] if re.match(rf"--?(no)?{re.escape(flag.name)}\.", each)
    )
    if word := next(early, None):
        problem = f'"{word}" comes before "--{flag.name}", which it overrides'
        raise Refusal(problem, "Put it after that option")
    _, has_value, text = words[places[0]].partition("=")
    if not has_value and places[0] + 1 == len(words):
        raise reading.missing_value(words[-1])
    return Constant(text if has_value else words[places[0] + 1])


def _from_a_file(flag: Flag, parsing: Parsing) -> Value:
    given, launch = _given_path(flag, parsing.words), parsing.launch
    written = values.text_of(given)
    if written is None:
        return given if given == PYTHON_NONE else UNKNOWN
    name, *text = written.split(":", 1)
    path = PurePath(os.path.normpath(PurePath(launch.folder, name)))
    function = parsing.call.host.defined_in(str(path), "get_config")
    if function is not None:
        return parsing.call.of(function, *map(Constant, text))
    beside = launch.disk.names(str(path.parent)) or frozenset[str]()
    if not launch.is_whole or path.name in beside:
        return UNKNOWN
    files = (str(PurePath(name).parent / each) for each in beside if each.endswith(".py"))
    fix = reading.nearest(name, files, "Give its path from the working folder")
    raise Refusal(f'The config file "{name}" does not exist', fix)


def _inline(flag: Flag, parsing: Parsing) -> Value:
    if _given_path(flag, parsing.words) is not flag.default:
        raise Unsure
    is_a_dict = config_dicts.as_config(flag.default)
    return flag.default if is_a_dict else reaching.copied(flag.default)


def flag_of(name: str, given: Arguments) -> Flag:
    if given.call.keywords.keys() & {"sys_argv", "parse_fn"}:
        raise Unsure
    load = _from_a_file if given.function == "DEFINE_config_file" else _inline
    locks, takes_new = given.flag("lock_config", default=True), given.flag("accept_new_attributes")
    return Flag(name, texts.TEXT, nested=_Config(load, locks, takes_new))
