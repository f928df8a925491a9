"""The functions of OmegaConf."""

import re
from collections.abc import Callable, Sequence

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    BOOL,
    FALSE,
    PYTHON_NONE,
    STRING,
    TRUE,
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    List,
    Name,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.configs.reading import launch_of, words_of
from substrax._analysis.libraries.files import data, formats, opening, paths, showing
from substrax._analysis.libraries.files.data import Datum
from substrax._analysis.libraries.files.opening import Text
from substrax._analysis.libraries.files.refusals import Lacking, reporting
from substrax._analysis.libraries.hydra import sections
from substrax._analysis.libraries.hydra.converting import is_interpolation
from substrax._analysis.libraries.hydra.editing import Editor
from substrax._analysis.libraries.hydra.plain import Plain
from substrax._analysis.libraries.hydra.sections import EXTENSIBLE, STRUCT, ListConfig, Section
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding

_HOME = ("omegaconf.OmegaConf",)


def section_of(value: Value) -> Section:
    section = sections.of(value)
    if section is None:
        raise Unsure
    return section


def text_of(value: Value) -> str:
    text = values.text_of(value)
    if text is None:
        raise Unsure
    return text


def texts_of(value: Value) -> list[str]:
    items = values.fixed_items(value)
    if items is None:
        raise Unsure
    return [text_of(each) for each in items]


def parsed(text: Text) -> Datum:
    """An empty file is an empty config."""
    datum = formats.parse_yaml(text, "OMEGACONF")
    if datum.content is not None and datum.entries is None and datum.items is None:
        raise Unsure
    return datum._replace(content={}) if datum.content is None else datum


def _load(given: Arguments) -> Value:
    call, file = given.call, given.get("file_")
    is_path = paths.text_of(file) is not None
    text = (
        opening.read(call, paths.absolute(call, file)) if is_path else opening.content(call, file)
    )
    return Editor(call).loaded(parsed(text))


def _create(given: Arguments) -> Value:
    editor, value = Editor(given.call), given.get("obj", Dict(Entries({})))
    if isinstance(value, Constant | opening.Unread):
        return editor.loaded(parsed(opening.content(given.call, value)))
    made = editor.made(value)
    if section := sections.of(made):
        section.detach()
    return made if section or isinstance(made, List) else UNKNOWN


def _merge(given: Arguments) -> Value:
    editor = Editor(given.call)
    made = [sections.of(editor.made(each)) for each in given.rest]
    if not made or made[0] is None or None in made:
        return UNKNOWN
    for each in filter(None, made[1:]):
        editor.merge(made[0], each)
    return made[0].held


def merge_dotlist(editor: Editor, section: Section, arguments: Sequence[str]) -> None:
    for argument in arguments:
        key, equals, written = argument.partition("=")
        if not re.fullmatch(r"[^.\[\]\\]+(\.[^.\[\]\\]+|\[\w+\])*", key):
            raise Unsure
        spot = data.argument(argument, key)
        value = editor.loaded(formats.parse_yaml(Text(written, spot), "OMEGACONF"))
        editor.update(section, key, value if equals else PYTHON_NONE, spot.origin())


def arguments_in(call: Call, listed: Value = PYTHON_NONE) -> list[str]:
    """Those that are listed, or else the command line."""
    launch = launch_of(call)
    if listed == PYTHON_NONE:
        return words_of(call.host.attribute(Name("sys"), "argv"), launch)[1:]
    return words_of(listed, launch)


def _from_dotlist(given: Arguments) -> Value:
    editor = Editor(given.call)
    section = editor.empty()
    merge_dotlist(editor, section, arguments_in(given.call, given.get("dotlist")))
    if not editor.launch.is_whole:
        section.held.slots[EXTENSIBLE] = TRUE
    return section.held


def _to_container(given: Arguments) -> Value:
    config, needs_all = given.get("cfg"), given.flag("throw_on_missing")
    if not sections.of(config) and not isinstance(config, ListConfig):
        return UNKNOWN
    return Plain(given.call, resolves=given.flag("resolve"), needs_all=needs_all).of(config)


def _to_object(given: Arguments) -> Value:
    config = section_of(given.get("cfg")).held
    return Plain(given.call, resolves=True, needs_all=True, builds=True).of(config)


def _to_yaml(given: Arguments) -> Value:
    if values.truth(given.get("resolve", FALSE)):
        try:
            Plain(given.call, resolves=True).of(given.get("cfg"))
        except Unsure:
            return STRING
    return STRING


def _save(given: Arguments) -> Value:
    launch_of(given.call)
    opening.note_written(given.call, given.get("f"))
    return PYTHON_NONE


def _resolve(given: Arguments) -> Value:
    editor = Editor(given.call)
    pending = [section_of(given.get("cfg"))]
    for section in pending:
        for key in filter(section.has, section.keys):
            stored = section.stored(key)
            if is_interpolation(stored) or isinstance(stored, List):
                editor.set(section, key, _resolved(section, key), section.origin_of(key))
                stored = section.stored(key) if isinstance(stored, List) else None
            pending += filter(None, map(sections.of, values.fixed_items(stored) or [stored]))
    return PYTHON_NONE


def _resolved(section: Section, key: str) -> Value:
    """The versions of OmegaConf differ on an interpolation that leads to `???`."""
    try:
        return section.read(key)
    except Lacking:
        return UNKNOWN


def _select(given: Arguments) -> Value:
    value, default, path = given.get("cfg"), given.get("default"), text_of(given.get("key"))
    section_of(value)
    if path.startswith("."):
        return UNKNOWN
    for step in sections.steps_of(path):
        section = sections.of(value)
        if section is None:
            is_there = step.isdecimal() and len(step) < 7
            items = (values.fixed_items(value) or ()) if is_there else ()
            value = items[int(step)] if items and int(step) < len(items) else UNKNOWN
        elif section.has(step) is False or section.is_missing(step):
            return UNKNOWN if given.has("throw_on_missing") else default
        else:
            value = section.quietly(step)
    return value


def _update(given: Arguments) -> Value:
    section, path = section_of(given.get("cfg")), text_of(given.get("key"))
    value, editor = given.get("value"), Editor(given.call)
    is_container = isinstance(editor.made(value), Object | List | Unknown)
    if is_container and not given.flag("merge", default=True):
        raise Unsure
    origin = given.call.origin._replace(what=f'"{path}"')
    editor.update(section, path, value, origin, may_add=given.flag("force_add"))
    return PYTHON_NONE


def _set_struct(given: Arguments) -> Value:
    flag = given.get("value")
    known = None if flag == PYTHON_NONE else flag if flag in (TRUE, FALSE) else UNKNOWN
    given.state.write(section_of(given.get("conf")).held, STRUCT, known)
    return PYTHON_NONE


def _is_missing(given: Arguments) -> Value:
    section, key = sections.of(given.get("cfg")), values.text_of(given.get("key"))
    return sections.either(section.is_missing(key) if section and key else None)


def _is_one_of(*kinds: Callable[[Value], object]) -> Rule:
    def rule(given: Arguments) -> Value:
        value = given.get("obj")
        is_decided = sections.of(value) or isinstance(value, Constant | Dict | ListConfig | Size)
        return Constant(any(kind(value) for kind in kinds)) if is_decided else BOOL

    return rule


def _is_list(value: Value) -> bool:
    return isinstance(value, ListConfig)


def _interpolation(given: Arguments) -> Value:
    return literals.calculated("${{{}}}".format, given.get("interpolation"))


def _open_up(manager: Object, given: Arguments) -> Value:
    if section := sections.of(manager.slots["config"]):
        given.state.write(manager, "before", section.held.slots.get(STRUCT, PYTHON_NONE))
        given.state.write(section.held, STRUCT, FALSE)
    config: Value = manager.slots["config"]
    return config


def _close(manager: Object, given: Arguments) -> Value:
    if section := sections.of(manager.slots["config"]):
        before = manager.slots.get("before", UNKNOWN)
        given.state.write(section.held, STRUCT, None if before == PYTHON_NONE else before)
    return PYTHON_NONE


def _managed(made: Arguments) -> dict[str, Value]:
    return {"config": section_of(made.get("config")).held}


_MANAGERS = (
    LibraryClass(
        "open_dict",
        "config",
        _managed,
        {
            "__enter__": Method("", _open_up, computes=False),
            "__exit__": Method("", _close, computes=False),
        },
        changing=("config",),
    ),
    LibraryClass(
        "read_write",
        "config",
        _managed,
        {"__enter__": Method("", lambda manager, _: manager.slots["config"], computes=False)},
        changing=("config",),
    ),
)

_CONTAINER_OPTIONS = "cfg * resolve throw_on_missing enum_to_str"

ROWS = (
    *forwarding(
        Row("load", "file_", reporting(_load), _HOME),
        Row("create structured", "obj", reporting(_create), _HOME),
        Row("DictConfig", "obj|content", reporting(_create), ("omegaconf",)),
        Row("merge", "*", reporting(_merge), _HOME),
        Row("from_dotlist from_cli", "dotlist|args_list", reporting(_from_dotlist), _HOME),
        Row("to_container", _CONTAINER_OPTIONS, reporting(_to_container), _HOME),
        Row("to_object", "cfg", reporting(_to_object), _HOME),
        Row("to_yaml", "cfg * resolve **", reporting(_to_yaml), _HOME),
        Row("save", "config f resolve", _save, _HOME),
        Row("resolve", "cfg", reporting(_resolve), _HOME),
        Row(
            "select",
            "cfg key * default throw_on_missing throw_on_resolution_failure",
            _select,
            _HOME,
        ),
        Row("update", "cfg key value * merge force_add", reporting(_update), _HOME),
        Row("set_struct", "conf value", _set_struct, _HOME),
        Row("set_readonly", "conf value", showing.reading(PYTHON_NONE), _HOME),
        Row("is_missing", "cfg key", _is_missing, _HOME),
        Row("is_dict", "obj", _is_one_of(sections.of), _HOME),
        Row("is_config", "obj", _is_one_of(sections.of, _is_list), _HOME),
        Row("is_list is_struct is_readonly is_interpolation", "* **", showing.reading(BOOL), _HOME),
        Row("missing_keys get_type", "* **", showing.reading(UNKNOWN), _HOME),
        Row("II", "interpolation", _interpolation, ("omegaconf",)),
        Row("SI", "interpolation", lambda given: given.get("interpolation"), ("omegaconf",)),
    ),
    *rows_of(("omegaconf",), *_MANAGERS),
)
