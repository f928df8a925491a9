"""Checks a model as its defaults make it, on inputs of which only their annotations are known."""

import ast
import contextlib

from substrax._analysis.annotations import forms, promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain.events import Event, Fault
from substrax._analysis.domain.hazards import Muted
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import PYTHON_NONE, Object, Value
from substrax._analysis.interpreter import exploring, functions, instances
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Scope, Unreachable
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.libraries.python.records import Trait

_DEEPEST_CONFIG = 4

type Arguments = dict[str, Value]


class _Maker:
    """Constructs a class with a value for each parameter that has no default."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.has_used_a_default = frame, False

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
        is_plain = cls.has(Trait.RECORD) and depth < _DEEPEST_CONFIG
        return self.instance(cls, depth + 1) if is_plain else None


def _inputs(method: Function) -> Arguments:
    """A default of `None` may stand for an input that this model needs."""
    anything = list(instances.any_arguments(method, Bindings(Kind.ANY)).items())[1:]
    return {
        name: e for name, e in anything if method.defaults.get(name, PYTHON_NONE) == PYTHON_NONE
    }


def _call(frame: Frame, cls: Class) -> None:
    definer = cls.definer("__call__")
    written = definer.members.binding("__call__") if isinstance(definer, Class) else None
    maker = _Maker(frame)
    model = maker.instance(cls)
    if not isinstance(definer, Class) or not isinstance(written, ast.FunctionDef):
        return
    is_right = not any(isinstance(each.about, Mismatch) for each in frame.run.events)
    method = functions.define(definer.members.frame(written), written)
    is_new = maker.has_used_a_default or any(e != PYTHON_NONE for e in method.defaults.values())
    if isinstance(model, Object) and is_right and is_new and not written.args.posonlyargs:
        frame.call_at(frame.node, f'"{cls.name}"').given((), _inputs(method)).to(model)


def _inside_the_class(event: Event[object], cls: Class) -> Event[object] | None:
    """The event as the check of the method by itself would have met it."""
    if isinstance(event.about, Fault):
        return event
    if not isinstance(event.about, Mismatch) or not event.calls or not event.is_sure:
        return None
    inner = event._replace(calls=event.calls[1:])
    first = inner.calls[0].site if inner.calls else inner.site
    return inner if first.module is cls.source else None


def check(home: Frame, cls: Class) -> None:
    if not cls.has(Trait.MODEL) or home.expects_error or not cls.is_closed:
        return
    with exploring.apart(home, cls.node) as run:
        frame = Frame(home.program, run, home.source, Scope(None, ()), cls.node)
        with frame.inside(Muted()), contextlib.suppress(Mismatch, Unreachable):
            _call(frame, cls)
        run.events[:] = filter(None, [_inside_the_class(each, cls) for each in run.events])
