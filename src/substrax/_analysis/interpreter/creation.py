"""How a class and its instances are made, through `__new__` and a metaclass."""

import ast
from contextlib import suppress
from typing import NamedTuple

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Dict,
    Entries,
    Name,
    Object,
    Type,
    Value,
)
from substrax._analysis.interpreter import functions, instances
from substrax._analysis.interpreter.classes import Class, Decorator, decorator_of
from substrax._analysis.interpreter.frame import Frame, Place, Program, Unreachable, frame_apart
from substrax._analysis.interpreter.functions import Descriptor
from substrax._analysis.libraries.python.functions import partial

_PLAIN_METACLASSES = (Name("builtins.type"), Name("abc.ABCMeta"))
_UNFOLLOWED_HOOKS = ("__prepare__", "__getattribute__", "__setattr__", "mro")


class _Making(NamedTuple):
    """The context in which a metaclass makes a class, of the names that its body has bound."""

    cls: Class
    names: Dict
    content: Entries


def defined(program: Program, value: Value) -> Value:
    """The class that a library's source defines under a name that has no row, or else the value."""
    found = program.modules.definition(value.name) if isinstance(value, Name) else None
    return found if isinstance(found, Class) else value


def define(frame: Frame, node: ast.ClassDef) -> Class:
    written = (each.value if isinstance(each, ast.Subscript) else each for each in node.bases)
    bases = [defined(frame.program, frame.evaluate(each)) for each in written]
    closure = functions.enclosing_scope(frame)

    def bare() -> Class:
        return Class(node, frame.program, frame.source, closure, bases, [])

    named = ((each, decorator_of(frame, each)) for each in node.decorator_list)
    decorators = [d for each, d in named if d.name or not _only_notes(frame, each, bare())]
    keywords = {each.arg or "": frame.evaluate(each.value) for each in node.keywords}
    inherited = (e.metaclass for e in bases if isinstance(e, Class) and e.metaclass)
    metaclass = keywords.pop("metaclass", None)
    if metaclass is None or metaclass in _PLAIN_METACLASSES:
        metaclass = next(inherited, None)
    if metaclass and not _leaves_as_written(frame, metaclass, bare()):
        metaclass = UNKNOWN
    if keywords:
        decorators.append(Decorator("typing.final", keywords))
    return Class(node, frame.program, frame.source, closure, bases, decorators, metaclass)


def _only_notes(frame: Frame, decorator: ast.expr, cls: Class) -> bool:
    """Whether a project's decorator returns the class as it is, as one that registers it does."""
    apart = frame_apart(frame.program, frame.source, frame.scope)
    with frame.state.trial(), suppress(Mismatch, Unreachable):
        function = apart.evaluate(decorator)
        result = apart.call_at(decorator, "the decorator", cls).to(function)
        return result is cls and not cls.is_altered
    return False


def _leaves_as_written(frame: Frame, metaclass: Value, cls: Class) -> bool:
    """Whether a metaclass makes of a class what its body says, as one that registers it does."""
    if not isinstance(metaclass, Class) or not metaclass.is_closed:
        return False
    if any(map(metaclass.definer, _UNFOLLOWED_HOOKS)):
        return False
    content = Entries({}, is_complete=False)
    making = _Making(cls, Dict(content), content)
    apart = frame_apart(frame.program, frame.source, frame.scope)
    parts = (values.Constant(cls.name), values.Items(tuple(cls.bases)), making.names)
    call = apart.call_at(cls.node, "the metaclass", *parts)
    with frame.state.trial(), apart.run.inside(making), suppress(Mismatch, Unreachable):
        if (new := _method(metaclass, "__new__")) and call.after(metaclass).to(new) is not cls:
            return False
        if init := _method(metaclass, "__init__"):
            call.after(cls).to(init)
        return not cls.is_altered
    return False


def _method(cls: Class, name: str, after: Type | None = None) -> Value | None:
    definer = cls.definer(name, after)
    member = definer.members.get(name) if isinstance(definer, Class) else None
    return member.function if isinstance(member, Descriptor) else member


def construct(here: Place, cls: Class, call: Call) -> Value:
    if not cls.is_understood:
        escape(here.state, call.everything)
        if cls.has_unknown_decorator:
            return UNKNOWN
        return Object(cls, call.origin, {}, is_exact=False)
    if isinstance(cls.metaclass, Class) and (method := _method(cls.metaclass, "__call__")):
        return _or_any_instance(cls, call, call.after(cls).to(method))
    return _instantiate(here, cls, call)


def _instantiate(here: Place, cls: Class, call: Call) -> Value:
    """What `type.__call__` does."""
    new = _method(cls, "__new__")
    made = call.after(cls).to(new) if new else Object(cls, call.origin, {})
    if not isinstance(made, Object) or not isinstance(made.cls, Class) or not made.is_exact:
        escape(here.state, call.everything)
        return _or_any_instance(cls, call, made)
    if cls in made.cls.lineage:
        made.origin = call.origin
        instances.initialise(here, made, made.cls, call)
    return made


def _or_any_instance(cls: Class, call: Call, made: Value) -> Value:
    is_lost = isinstance(made, values.Unknown | values.OneOf)
    return Object(cls, call.origin, {}, is_exact=False) if is_lost else made


def allocate(_: Place, call: Call) -> Value | None:
    """`object.__new__`, and `type.__new__` for a metaclass."""
    cls, making = next(iter(call.arguments), None), call.context(_Making)
    if making and len(call.arguments) == 4:
        is_untouched = call.arguments[3] is making.names and making.names.content is making.content
        return making.cls if is_untouched else None
    return Object(cls, call.origin, {}) if isinstance(cls, Class) and cls.is_understood else None


def inherited(here: Place, cls: Class, after: Class, name: str) -> Value | None:
    """`super().name`, where the first argument is a class. `after` may be its metaclass."""
    if after in cls.lineage:
        if name == "__new__" and None not in cls.ancestry:
            return _method(cls, name, after) or Name("builtins.object.__new__")
        definer = cls.definer(name, after)
        member = definer.members.get(name) if isinstance(definer, Class) else None
        is_bound = isinstance(member, Descriptor) and member.kind == "classmethod"
        return (
            partial(member.function, [cls]) if isinstance(member, Descriptor) and is_bound else None
        )
    if method := _method(after, name, after):
        return partial(method, [cls])
    if name == "__call__":
        return Operation(lambda call: _instantiate(here, cls, call))
    return Operation(lambda _: PYTHON_NONE) if name == "__init__" else None
