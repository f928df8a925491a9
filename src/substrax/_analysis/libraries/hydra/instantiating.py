"""`hydra.utils.instantiate`, which calls what a config's `_target_` names."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.reaching import reachable
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    Items,
    List,
    Name,
    Unknown,
    Value,
)
from substrax._analysis.libraries.configs.reading import Refusal, launch_of, nearest
from substrax._analysis.libraries.files.data import DEEPEST
from substrax._analysis.libraries.files.refusals import reporting
from substrax._analysis.libraries.hydra import omegaconf, sections
from substrax._analysis.libraries.hydra.editing import Editor
from substrax._analysis.libraries.hydra.plain import Plain
from substrax._analysis.libraries.hydra.sections import STRUCT, Section
from substrax._analysis.libraries.python.functions import partial
from substrax._analysis.libraries.rows import Arguments, Row, forwarding
from substrax._analysis.project import scopes
from substrax._analysis.project.changes import changes_in
from substrax._analysis.project.source import Source

_OWN_KEYS = ("_target_", "_partial_", "_recursive_", "_convert_", "_args_")


class _Manner(NamedTuple):
    """What a config hands down to those inside it."""

    is_recursive: bool = True
    converts: str = "none"
    depth: int = 0


def located(call: Call, target: Value, origin: Origin | None = None) -> Value:
    """What a dotted name stands for."""
    name = values.text_of(target)
    if name is None:
        return target
    first, *others = name.split(".")
    if not others or not all(each.isidentifier() for each in (first, *others)):
        return UNKNOWN
    value: Value = Name(call.host.sites[0].module.name if first == "__main__" else first)
    for each in others:
        if isinstance(value, Name):
            _check_defined(call, value.name, each, origin)
        value = call.host.attribute(value, each)
    return value


def _check_defined(call: Call, module: str, name: str, origin: Origin | None) -> None:
    source = call.host.module(module)
    if not isinstance(source, Source) or source.is_package or source.problems:
        return
    names = scopes.bindings_in(source.body).keys() | changes_in(source).rebound
    is_dynamic = any(
        isinstance(each, ast.Name) and each.id in ("globals", "setattr", "exec", "locals", "vars")
        for statement in ([] if name in names else source.body)
        for each in ast.walk(statement)
    )
    if not is_dynamic and names.isdisjoint((name, "*", "__getattr__")):
        fix = nearest(name, names, "Name a class or a function of that module")
        raise Refusal(f'The module "{module}" has no "{name}" to instantiate', fix, origin)


def _known(section: Section, key: str) -> Value | None:
    """The value of one of Hydra's own keys, which no command line is expected to add."""
    return section.read(key) if key in section.keys else None


def _flag(value: Value) -> bool:
    truth = values.truth(value)
    if truth is None:
        raise Unsure
    return truth


class _Builder:
    def __init__(self, call: Call) -> None:
        self._call, self._editor = call, Editor(call)

    def built(self, value: Value, manner: _Manner, arguments: Sequence[Value] = ()) -> Value:
        manner = manner._replace(depth=manner.depth + 1)
        if manner.depth > DEEPEST:
            raise Unsure
        if isinstance(value, sections.ListConfig):
            items = Items(tuple(self.built(each, manner) for each in value.content.items))
            return self._editor.made(items) if manner.converts == "none" else List(items)
        section = sections.of(value)
        if section is None:
            return value
        if section.is_open or not all(map(section.has, section.keys)):
            return Unknown(section.held.origin)
        manner = manner._replace(
            is_recursive=_flag(_known(section, "_recursive_") or Constant(manner.is_recursive)),
            converts=omegaconf.text_of(_known(section, "_convert_") or Constant(manner.converts)),
        )
        if "_target_" in section.keys:
            return self._called(section, manner, arguments)
        return (
            UNKNOWN
            if manner.depth == 1 and section.may_have_others
            else self._rebuilt(section, manner)
        )

    def _rebuilt(self, section: Section, manner: _Manner) -> Value:
        keys = [key for key in section.keys if manner.depth > 1 or key not in _OWN_KEYS[1:4]]
        found = {key: self.built(section.read(key), manner) for key in keys}
        if section.schema and manner.converts != "all":
            return (
                section.held
                if manner.converts != "object" and not _has_targets(section)
                else UNKNOWN
            )
        entries = Entries({Constant(key): each for key, each in found.items()}, section.is_complete)
        return self._editor.made(Dict(entries)) if manner.converts == "none" else Dict(entries)

    def _called(self, section: Section, manner: _Manner, arguments: Sequence[Value]) -> Value:
        function = located(self._call, section.read("_target_"), section.origin_of("_target_"))
        is_partial = _flag(_known(section, "_partial_") or FALSE)
        keys = [key for key in section.keys if key not in _OWN_KEYS[:4]]
        keywords = {
            key: self._argument(section.quietly(key) if is_partial else section.read(key), manner)
            for key in keys
            if not (is_partial and section.is_missing(key))
        }
        listed = values.fixed_items(keywords.pop("_args_", Items(())))
        if listed is None:
            raise Unsure
        if section.may_have_others:
            keywords[UNKNOWN_KEYWORDS] = UNKNOWN
        if is_partial:
            return partial(function, arguments or listed, keywords)
        return self._call.given(arguments or listed, keywords).to(function)

    def _argument(self, value: Value, manner: _Manner) -> Value:
        if manner.is_recursive:
            return self.built(value, manner)
        if manner.converts == "all":
            return Plain(self._call, resolves=True).of(value)
        is_config = isinstance(value, List) or sections.of(value)
        return UNKNOWN if is_config and manner.converts != "none" else value


def _has_targets(section: Section) -> bool:
    inside = (sections.of(each) for each in reachable([section.held]))
    return any(each and "_target_" in each.keys for each in inside)


def _instantiate(given: Arguments) -> Value:
    call, config, arguments = given.call, given.get("config"), given.rest
    editor = Editor(call)
    if config == PYTHON_NONE:
        return config
    copy = editor.made(config)
    if (not isinstance(copy, List) and sections.of(copy) is None) or call.is_open:
        escape(given.state, (*arguments, *call.keywords.values()))
        return UNKNOWN
    if section := sections.of(copy):
        given.state.write(section.held, STRUCT, FALSE)
        keywords = {Constant(key): each for key, each in call.keywords.items() if key != "config"}
        editor.merge(
            section, omegaconf.section_of(editor.made(Dict(Entries(dict(keywords.items())))))
        )
    return _Builder(call).built(copy, _Manner(), arguments)


def _get(given: Arguments) -> Value:
    launch_of(given.call)
    return located(given.call, Constant(omegaconf.text_of(given.get("path"))))


_UTILS = ("hydra.utils",)

ROWS = forwarding(
    Row("instantiate call", "config * **", reporting(_instantiate), _UTILS),
    Row("get_class get_method get_static_method get_object", "path", reporting(_get), _UTILS),
)
