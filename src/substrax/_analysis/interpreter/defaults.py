"""Checks a model as its defaults make it, on inputs of which only their annotations are known."""

import ast
import contextlib
from collections.abc import Callable

from substrax._analysis.annotations import forms, promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain.events import Event, Fault
from substrax._analysis.domain.hazards import Muted
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import PYTHON_NONE, Object, Value
from substrax._analysis.interpreter import exploring, functions, instances
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Run, Unreachable
from substrax._analysis.interpreter.functions import Descriptor, Function
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.python.records import Trait

_DEEPEST_CONFIG = 4

type Arguments = dict[str, Value]
type Pick = Callable[[list[str]], str]


class _Maker:
    """Constructs a class with a value for each parameter that has no default."""

    def __init__(self, frame: Frame, pick: Pick) -> None:
        self.frame, self.pick = frame, pick
        self.has_used_a_default = self.has_used_a_preset = False

    def instance(self, cls: Class, depth: int = 0) -> Value | None:
        definer = cls.definer("__init__")
        if not isinstance(definer, Class) or not cls.is_understood:
            return None
        written = definer.members.binding("__init__") if definer.has_value("__init__") else None
        if isinstance(written, ast.FunctionDef):
            init = functions.define(definer.members.frame(written), written)
            given = self._for_parameters(init, depth)
        else:
            given = None if definer.has_value("__init__") else self._for_fields(cls, depth)
        if given is None:
            return None
        return self.frame.call_at(self.frame.node, f'"{cls.name}"').given((), given).to(cls)

    def _for_parameters(self, init: Function, depth: int) -> Arguments | None:
        if init.node.args.posonlyargs:
            return None
        self.has_used_a_default |= bool(init.defaults)
        anything = list(instances.any_arguments(init, Bindings(Kind.NAMED)).items())[1:]
        return {
            name: self._config(init.annotations.get(name), depth) or value
            for name, value in anything
            if name not in init.defaults
        }

    def _for_fields(self, cls: Class, depth: int) -> Arguments:
        given, names = dict[str, Value](), Bindings(Kind.NAMED)
        for name in cls.fields:
            field, declared = cls.field(name), cls.annotation(name)
            self.has_used_a_default |= bool(field.default or field.factory)
            if not (field.default or field.factory) and field.is_in_init:
                origin = instances.field_origin(cls, name)
                anything = promises.parameter(declared, name, names, origin, cls)
                given[name] = self._config(declared, depth) or anything
        return given

    def _config(self, annotation: Value | None, depth: int) -> Value | None:
        cls = annotation and forms.without_none(annotation)
        if not isinstance(cls, Class) or cls.has(Trait.MODEL | Trait.DICTIONARY):
            return None
        if not cls.has(Trait.RECORD) or depth >= _DEEPEST_CONFIG:
            return None
        return self._preset(cls) or self.instance(cls, depth + 1)

    def _preset(self, cls: Class) -> Value | None:
        """What a class method with no parameters makes of a config that has too few defaults."""
        names = [name for name in cls.members.bindings if _takes_only_its_class(cls, name)]
        if not names or all(cls.field(e).default or cls.field(e).factory for e in cls.fields):
            return None
        name = self.pick(names)
        made = self.frame.call_at(self.frame.node, f'"{name}"').to(self.frame.attribute(cls, name))
        if not isinstance(made, Object) or made.cls is not cls or not made.is_exact:
            return None
        self.has_used_a_default = self.has_used_a_preset = True
        return made


def _takes_only_its_class(cls: Class, name: str) -> bool:
    written = cls.members.binding(name)
    if not isinstance(written, ast.FunctionDef) or not written.decorator_list:
        return False
    member, given = cls.members.get(name), written.args
    is_free = len(given.args) - len(given.defaults) <= 1 and None not in given.kw_defaults
    return isinstance(member, Descriptor) and member.kind == "classmethod" and is_free


def _inputs(method: Function) -> Arguments:
    """A default of `None` may stand for an input that this model needs."""
    anything = list(instances.any_arguments(method, Bindings(Kind.ANY)).items())[1:]
    return {
        name: e for name, e in anything if method.defaults.get(name, PYTHON_NONE) == PYTHON_NONE
    }


def _method_of(cls: Class) -> Function | None:
    definer = cls.definer("__call__")
    written = definer.members.binding("__call__") if isinstance(definer, Class) else None
    if not isinstance(definer, Class) or not isinstance(written, ast.FunctionDef):
        return None
    return (
        None
        if written.args.posonlyargs
        else functions.define(definer.members.frame(written), written)
    )


def _inside_the_class(event: Event[object], cls: Class) -> Event[object] | None:
    """The event as the check of the method by itself would have met it."""
    if isinstance(event.about, Fault):
        return event
    if not isinstance(event.about, Mismatch) or not event.calls or not event.is_sure:
        return None
    inner = event._replace(calls=event.calls[1:])
    first = inner.calls[0].site if inner.calls else inner.site
    return inner if first.module is cls.source else None


def _construct_and_call(frame: Frame, cls: Class, maker: _Maker) -> None:
    model, method = maker.instance(cls), _method_of(cls)
    if not isinstance(model, Object) or method is None:
        return
    is_right = not any(isinstance(each.about, Mismatch) for each in frame.run.events)
    has_a_flag = any(each != PYTHON_NONE for each in method.defaults.values())
    if is_right and (maker.has_used_a_default or has_a_flag):
        frame.call_at(frame.node, f'"{cls.name}"').given((), _inputs(method)).to(model)


def _try(home: Frame, cls: Class, run: Run, pick: Pick) -> bool:
    """Whether a preset was used."""
    frame = Frame(home.program, run, home.source, Scope(None, ()), cls.node)
    maker = _Maker(frame, pick)
    try:
        with home.state.trial(), frame.inside(Muted()), contextlib.suppress(Mismatch, Unreachable):
            _construct_and_call(frame, cls, maker)
    finally:
        run.events[:] = filter(None, [_inside_the_class(each, cls) for each in run.events])
    return maker.has_used_a_preset


def check(home: Frame, cls: Class) -> None:
    if not cls.has(Trait.MODEL) or not cls.is_closed or home.expects_error:
        return
    with exploring.apart(home, cls.node) as run:
        if _try(home, cls, run, min) and run.events:
            # A part of a model need not fit each preset, so a second must agree.
            second = Run()
            _try(home, cls, second, max)
            places = {each.site.start for each in second.events}
            run.events[:] = [each for each in run.events if each.site.start in places]
