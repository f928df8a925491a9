"""The record of absl: the definitions of flags, `FLAGS` and `app.run`."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from substrax._analysis.domain import identities, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import (
    MAY_HAVE_OTHERS,
    PYTHON_NONE,
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    Items,
    List,
    Object,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.configs import flags, foreign_flags, reading, system, texts
from substrax._analysis.libraries.configs.flags import Flag
from substrax._analysis.libraries.package import Package, Variable
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.python import package as python
from substrax._analysis.libraries.rows import Arguments, Row, forwarding

_HOME = ("absl.flags",)


def _value(name: str | None, call: Call) -> Value:
    is_known = call.context(Launch) and not _are_set_unseen(call)
    found = flags.settings(call).slots.get(name) if is_known else None
    is_there = found is not None and values.UNSET not in values.options_of(found)
    return found if found and is_there else values.Unknown(call.origin)


def _set(name: str | None, value: Value, call: Call) -> None:
    known = flags.settings(call)
    is_launched = call.context(Launch) is not None
    if name is None and is_launched:
        flags.forget(call)
    if name is None or not is_launched:
        escape(call.host.state, [value])
    else:
        call.host.state.write(known, name, identities.as_setting(value, call.origin))


class _Holder(LibraryClass):
    """What a definition returns, or `FLAGS[name]`. It holds only the flag's name."""

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        own: Value = instance.slots["name"]
        return {"name": own, "value": _value(values.text_of(own), call)}.get(name, UNKNOWN)

    def store(self, instance: Object, name: str, value: Value, call: Call) -> None:
        _set(values.text_of(instance.slots["name"]), value if name == "value" else UNKNOWN, call)


_HOLDER = _Holder("FlagHolder", "", lambda _: {})


def _name_of(flag: Value) -> str | None:
    is_holder = isinstance(flag, Object) and flag.cls is _HOLDER
    return values.text_of(flag.slots["name"] if isinstance(flag, Object) and is_holder else flag)


class _Values(LibraryClass):
    """The class of `FLAGS`."""

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        if method := self.bound(instance, name):
            return method
        if name in _CHANGING:
            return Operation(_forget)
        if not call.context(Launch) or _are_set_unseen(call) or name in _READING or name[:1] == "_":
            return UNKNOWN
        known = flags.settings(call).slots
        is_defined = name in known or name in flags.definitions(call).slots
        is_foreign = foreign_flags.may_be_defined(name) or name in foreign_flags.ENDING
        if known and not is_defined and not is_foreign and flags.has_all(call):
            return reading.report_missing(Object(self, call.origin, {}), name, known, call)
        return _value(name, call)

    def store(self, instance: Object, name: str, value: Value, call: Call) -> None:
        _set(name, value, call)


def _forget(call: Call) -> Value:
    if call.context(Launch):
        flags.forget(call)
    escape(call.host.state, call.everything)
    return UNKNOWN


def _as_dict(_: Object, given: Arguments) -> Value:
    reading.launch_of(given.call)
    known = flags.settings(given.call).slots
    entries: dict[Any, Value] = {Constant(name): _value(name, given.call) for name in known}
    return Dict(Entries(entries, is_complete=False))


def _parse(_: Object, given: Arguments) -> Value:
    return flags.parse(given.call, given.get("argv"), known_only=given.flag("known_only"))


def _set_default(given: Arguments) -> Value:
    call, value = given.call, given.get("value")
    reading.launch_of(call)
    name = _name_of(given.get("name"))
    flags.change(call, name, lambda flag: _with_default(flag, value, call.origin))
    if flags.settings(call).slots:
        _set(name, UNKNOWN, call)
    return PYTHON_NONE


def _holder(name: Value, call: Call) -> Value:
    return Object(_HOLDER, call.origin, {"name": name})


_READING = ("flags_into_string", "append_flags_into_file", "is_parsed", "flags_by_module_dict")
_CHANGING = (
    *("append_flag_values", "remove_flag_values", "unparse_flags", "mark_as_parsed"),
    *("set_gnu_getopt", "__setattr__", "__delattr__", "__setitem__", "get_flags_for_module"),
    *("get_key_flags_for_module", "read_flags_from_files", "validate_all_flags", "get_help"),
    *("flags_by_module_id_dict", "key_flags_by_module_dict", "find_module_defining_flag"),
    *("find_module_id_defining_flag", "is_gnu_getopt", "main_module_help", "module_help"),
    *("register_flag_by_module", "register_flag_by_module_id", "register_key_flag_for_module"),
    "write_help_in_xml_format",
)
_VALUES = _Values(
    "FlagValues",
    "",
    lambda _: {},
    {
        "__call__": Method("argv known_only", _parse, computes=False),
        "__getitem__": Method("name", lambda _, e: _holder(e.get("name"), e.call), computes=False),
        "flag_values_dict": Method("", _as_dict, computes=False),
        "get_flag_value": Method("name default", lambda _, __: UNKNOWN, computes=False),
        "set_default": Method("name value", lambda _, given: _set_default(given), computes=False),
    },
)


def _flags(call: Call) -> Object:
    return reading.kept(call, "FLAGS", lambda: Object(_VALUES, call.origin, {}))


def _replace_flags(call: Call, _: Value) -> None:
    _forget(call)


def _are_set_unseen(call: Call) -> bool:
    """As `setattr(FLAGS, name, value)` may have, for a name that is not known."""
    return MAY_HAVE_OTHERS in _flags(call).slots


def _with_default(flag: Flag, default: Value, origin: Origin) -> Flag:
    """A default is read as a value on the command line is."""

    def read(value: Value) -> Value:
        number = sizes.number_of(value)
        text = values.text_of(value) if number is None else str(number)
        try:
            value = value if text is None else flag.reader.read(flag.name, text)
        except reading.Refusal:
            return UNKNOWN
        return UNKNOWN if value == values.STRING else identities.as_setting(value, place)

    place = origin._replace(what=f'the default of "--{flag.name}"')
    if flag.nested or default == PYTHON_NONE:
        return replace(flag, default=default)
    if not flag.is_repeated:
        return replace(flag, default=read(default))
    is_single = isinstance(default, Constant) or values.is_whole(default)
    items = (default,) if is_single else values.fixed_items(default)
    return replace(flag, default=UNKNOWN if items is None else List(Items(tuple(map(read, items)))))


def define(make: Callable[[str, Arguments], Flag], given: Arguments) -> Value:
    """The rule of each `DEFINE_` function. `make` gives the flag of a name."""
    call, name = given.call, values.text_of(given.get("name"))
    owner = given.get("flag_values", _flags(call))
    if name is None or call.is_open or owner is not _flags(call):
        return _forget(call)
    if call.context(Launch):
        try:
            flag = replace(make(name, given), is_required=given.flag("required"))
            defined: Value = _with_default(flag, given.get("default"), call.origin)
        except Unsure:
            defined = UNKNOWN
        short = call.keywords.get("short_name", PYTHON_NONE)
        others = [] if short == PYTHON_NONE else [values.text_of(short) or MAY_HAVE_OTHERS]
        for key in (name, *others):
            given.state.write(flags.definitions(call), key, defined)
    return _holder(given.get("name"), call)


def _bounded(reader: texts.Plain, given: Arguments) -> texts.Reader:
    low, high = (literals.constant_of(given.get(f"{end}_bound")) for end in ("lower", "upper"))

    def convert(text: str) -> Any:
        number = reader.convert(text)
        if (low is not None and number < low) or (high is not None and number > high):
            raise ValueError(text)
        return number

    limits = [
        f"{word} {each}"
        for word, each in (("at least", low), ("at most", high))
        if each is not None
    ]
    return texts.Plain(f"{reader.wanted} of {' and '.join(limits)}", convert) if limits else reader


def _word(given: Arguments) -> texts.Reader:
    try:
        words: Sequence[str] = literals.constant_of(given.get("enum_values"))
    except Unsure:
        return texts.Unfollowed(values.STRING)
    choices = {each: Constant(each) for each in words}
    return texts.Choice(choices, given.flag("case_sensitive", default=True))


def _member(given: Arguments) -> texts.Reader:
    cls = given.get("enum_class")
    members = cls.enumerated() if isinstance(cls, values.Type) else None
    return texts.Choice(members, given.flag("case_sensitive")) if members else texts.Unfollowed()


def _separated(text: str) -> list[str]:
    try:
        return [each.strip() for each in next(csv.reader([text], strict=True))] if text else []
    except csv.Error:
        raise ValueError(text) from None


def _spaced(given: Arguments) -> texts.Reader:
    comma = " " if given.flag("comma_compat") else ","
    return texts.Plain("words", lambda text: text.replace(",", comma).split())


def _definer(names: str, own: str, reader: Callable[[Arguments], texts.Reader]) -> Row:
    def make(name: str, given: Arguments) -> Flag:
        chosen, is_repeated = reader(given), given.function.startswith("DEFINE_multi")
        return Flag(name, chosen, is_boolean=chosen is flags.BOOLEAN, is_repeated=is_repeated)

    functions = " ".join(f"DEFINE_{each}" for each in names.split())
    parameters = f"name default {own} flag_values * required case_sensitive **"
    return Row(functions, parameters, partial(define, make), _HOME)


def _require(given: Arguments) -> Value:
    reading.launch_of(given.call)
    named = given.get("flag_name")
    for each in values.fixed_items(named) or (named,):
        if name := _name_of(each):
            flags.change(given.call, name, partial(replace, is_required=True))
    return PYTHON_NONE


def _validate(given: Arguments) -> Value:
    reading.launch_of(given.call)
    if name := _name_of(given.get("flag_name")):
        checker = given.get("checker")
        flags.change(given.call, name, lambda e: replace(e, validators=(*e.validators, checker)))
    return PYTHON_NONE


def _alias(given: Arguments) -> Value:
    reading.launch_of(given.call)
    table, name = flags.definitions(given.call), values.text_of(given.get("name"))
    original = table.slots.get(values.text_of(given.get("original_name")), UNKNOWN)
    given.state.write(table, name or MAY_HAVE_OTHERS, original)
    return _holder(given.get("name"), given.call)


def _run(given: Arguments) -> Value:
    call = given.call
    reading.launch_of(call)
    words = given.get("argv") if given.has("argv") else system.argv(call)
    if given.has("flags_parser"):
        left = call.of(given.get("flags_parser"), words)
    else:
        left = flags.parse(call, words)
    call.of(given.get("main"), left)
    return PYTHON_NONE


def _define_another(given: Arguments) -> Value:
    given.rest  # noqa: B018 - none of them matters
    return _forget(given.call)


_BOUNDS = "help lower_bound upper_bound"
_OTHER_DEFINERS = "DEFINE DEFINE_flag DEFINE_multi DEFINE_multi_enum_class override_value"
ROWS = forwarding(
    _definer("string multi_string", "help", lambda _: texts.TEXT),
    _definer("bool boolean", "help", lambda _: flags.BOOLEAN),
    _definer("integer multi_integer", _BOUNDS, partial(_bounded, flags.INTEGER)),
    _definer("float multi_float", _BOUNDS, partial(_bounded, texts.FLOAT)),
    _definer("enum multi_enum", "enum_values help", _word),
    _definer("enum_class", "enum_class help", _member),
    _definer("list", "help", lambda _: texts.Plain("a list with commas", _separated)),
    _definer("spaceseplist", "help comma_compat", _spaced),
    Row("DEFINE_alias", "name original_name", _alias, _HOME),
    Row(_OTHER_DEFINERS, "* **", _define_another, _HOME),
    Row("mark_flag_as_required mark_flags_as_required", "flag_name|flag_names", _require, _HOME),
    Row("register_validator", "flag_name checker message", _validate, _HOME),
    Row("set_default", "name|flag_holder value", _set_default, _HOME),
    Row("run", "main argv flags_parser", _run, ("absl.app",)),
)

PACKAGE = Package(
    {"Configs": ROWS},
    builds_on=(python.PACKAGE,),
    homes={r"absl\.app\.flags": "absl.flags"},
    variables={
        f"absl.{home}.FLAGS": Variable(_flags, _replace_flags)
        for home in ("flags", "app", "app.flags")
    },
    test_cases=("absl.testing.absltest.TestCase", "absl.testing.parameterized.TestCase"),
)
