"""The methods of a `DictConfig`."""

from collections.abc import Callable

from substrax._analysis.domain import joins, values
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    BOOL,
    PYTHON_NONE,
    UNKNOWN,
    Constant,
    Items,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.libraries.classes import Method
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.files.refusals import NoSuchKey, report
from substrax._analysis.libraries.hydra import omegaconf, sections
from substrax._analysis.libraries.hydra.editing import Editor, NewKey
from substrax._analysis.libraries.hydra.omegaconf import section_of, text_of
from substrax._analysis.libraries.hydra.sections import Section
from substrax._analysis.libraries.python import dictionaries
from substrax._analysis.libraries.rows import Arguments

type _Rule = Callable[[Section, Arguments], Value]


def _method(parameters: str, rule: _Rule) -> Method:
    def run(config: Object, given: Arguments) -> Value:
        try:
            return rule(Section(config), given)
        except Refusal as refused:
            return report(given.call, refused)

    return Method(parameters, run, computes=False)


def _item(section: Section, given: Arguments) -> Value:
    key = values.text_of(given.get("key"))
    return Unknown(may_be=(section.held,)) if key is None else section.read(key)


def _attribute(section: Section, given: Arguments) -> Value:
    name = text_of(given.get("key"))
    is_the_librarys = name in sections.OTHER_METHODS or (
        name.startswith("_") and not section.has(name)
    )
    return Unknown(may_be=(section.held,)) if is_the_librarys else section.read(name)


def _contains(section: Section, given: Arguments) -> Value:
    key = values.text_of(given.get("key"))
    if key is None:
        return BOOL
    is_missing = section.is_missing(key)
    return sections.either(None if is_missing is None else section.has(key) and not is_missing)


def _get(section: Section, given: Arguments) -> Value:
    key = values.text_of(given.get("key"))
    if key is None:
        return Unknown(may_be=(section.held,))
    is_absent = section.has(key) is False or section.is_missing(key)
    return given.get("default") if is_absent else section.read(key)


def _assign(section: Section, key: str, value: Value, given: Arguments) -> None:
    origin = given.call.origin._replace(what=f'"{section.name_of(key)}"')
    try:
        Editor(given.call).set(section, key, value, origin)
    except NewKey as refused:
        Editor(given.call).set(section, key, UNKNOWN, origin, may_add=True)
        raise NoSuchKey(refused.problem, refused.fix, section.held.origin) from None


def _set(section: Section, given: Arguments) -> Value:
    _assign(section, text_of(given.get("key")), given.get("value"), given)
    return PYTHON_NONE


def _setdefault(section: Section, given: Arguments) -> Value:
    key, is_there = text_of(given.get("key")), values.truth(_contains(section, given))
    if not is_there:
        _assign(section, key, UNKNOWN if is_there is None else given.get("default"), given)
    return section.read(key)


def _pop(section: Section, given: Arguments) -> Value:
    key = text_of(given.get("key"))
    value = _get(section, given) if "default" in given.given else section.read(key)
    Editor(given.call).delete(section, key)
    return value


def _update(section: Section, given: Arguments) -> Value:
    entries = dictionaries.given_by(given.call)
    if len(given.rest) > 1 or not entries.is_complete:
        raise Unsure
    for key, value in entries.entries.items():
        _assign(section, text_of(key if isinstance(key, Constant) else UNKNOWN), value, given)
    return PYTHON_NONE


def _merge_with(section: Section, given: Arguments) -> Value:
    editor = Editor(given.call)
    for each in given.rest:
        editor.merge(section, section_of(editor.made(each)))
    return PYTHON_NONE


def _merge_with_dotlist(section: Section, given: Arguments) -> Value:
    editor, listed = Editor(given.call), given.get("dotlist")
    omegaconf.merge_dotlist(editor, section, omegaconf.arguments_in(given.call, listed))
    if not editor.launch.is_whole:
        given.state.write(section.held, sections.EXTENSIBLE, values.TRUE)
    return PYTHON_NONE


def _listed(pick: Callable[[Section, str], Value]) -> _Rule:
    def rule(section: Section, _: Arguments) -> Value:
        if not section.is_complete:
            return Items((VARIADIC,), Unknown(may_be=(section.held,)))
        return joins.tuple_of([pick(section, key) for key in section.keys])

    return rule


def _copy(section: Section, given: Arguments) -> Value:
    return Editor(given.call).copy(section).held


METHODS = {
    "__getattr__": _method("key", _attribute),
    "__getitem__": _method("key", _item),
    "__setattr__": _method("key value", _set),
    "__setitem__": _method("key value", _set),
    "__contains__": _method("key", _contains),
    "get": _method("key default|default_value", _get),
    "pop": _method("key default", _pop),
    "setdefault": _method("key default", _setdefault),
    "update": _method("* **", _update),
    "keys": _method("", _listed(lambda _, key: Constant(key))),
    "values": _method("", _listed(Section.quietly)),
    "items": _method("", _listed(lambda section, key: Items((Constant(key), section.read(key))))),
    "copy": _method("", _copy),
    "merge_with": _method("*", _merge_with),
    "merge_with_dotlist": _method("dotlist", _merge_with_dotlist),
    "merge_with_cli": _method("", _merge_with_dotlist),
}
