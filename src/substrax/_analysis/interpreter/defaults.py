"""Checks a model as its defaults or a factory make it, with no caller to give it inputs."""

import ast
import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Operation
from substrax._analysis.domain.events import Event, Fault, Spent
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.paths import Path
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import PYTHON_NONE, Object, Unknown, Value
from substrax._analysis.interpreter import exploring, functions, instances, makers
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Place, Run, Syntax, Unreachable
from substrax._analysis.interpreter.functions import Descriptor, Function
from substrax._analysis.interpreter.makers import Arguments, Maker
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project import scopes
from substrax._analysis.project.source import Source


def _is_a_model(cls: Value, source: Source) -> bool:
    """Whether it is a model that is written, at least in part, in the checked module."""
    if not isinstance(cls, Class) or not cls.has(Trait.MODEL) or not cls.is_closed:
        return False
    return any(each.source is source for each in cls.lineage)


def _method(cls: Class, name: str) -> Function | None:
    definer = cls.definer(name)
    written = definer.members.binding(name) if isinstance(definer, Class) else None
    if not isinstance(definer, Class) or not isinstance(written, ast.FunctionDef):
        return None
    if written.args.posonlyargs or isinstance(definer.members.get(name), Descriptor):
        return None
    return functions.define(definer.members.frame(), written)


def _entries(cls: Class) -> Iterator[Function]:
    """`__call__`, and the methods that the class leaves to others to call.

    One that it calls itself may be meant only for some settings, and is reached if these are they.
    """
    used = {name for each in cls.lineage for name in scopes.usage_of(each.node).attributes}
    written = (each for each in cls.lineage if each.source is cls.program.checked)
    names = (
        {name for each in written for name in each.members.bindings} - used - {*cls.initialisers}
    )
    plain = sorted(name for name in names if not name.startswith("__"))
    return filter(None, (_method(cls, name) for name in ("__call__", *plain)))


def _inputs(method: Function) -> Arguments:
    """Any value for each parameter with no default, or `None`, which may stand for an input."""
    anything = list(instances.any_arguments(method, Bindings(Kind.ANY)).items())[1:]
    return {
        name: e for name, e in anything if method.defaults.get(name, PYTHON_NONE) == PYTHON_NONE
    }


def _use(here: Place, model: Value | None, *, has_defaults: bool) -> None:
    """Calls each entry of the model in which a default plays a part."""
    cls = model.cls if isinstance(model, Object) and model.is_exact else None
    if model is None or not isinstance(cls, Class) or not _is_a_model(cls, here.frame.source):
        return
    if any(isinstance(each.about, Mismatch) for each in here.run.events):
        return
    for method in _entries(cls):
        if has_defaults or any(each != PYTHON_NONE for each in method.defaults.values()):
            here.run.renew_the_budget()
            call = here.call(f'"{method.title}"').given((), _inputs(method))
            with here.state.trial(), contextlib.suppress(Mismatch, Unreachable):
                call.to(model if method.name == "__call__" else here.attribute(model, method.name))


def _as_written(event: Event[object], source: Source) -> Event[object] | None:
    """The event as the check of the first function that it passes in this module would meet it."""
    if isinstance(event.about, Fault | Spent):
        return event
    if not isinstance(event.about, Mismatch) or not event.calls or not event.path.is_sure:
        return None
    depth = next((i for i, each in enumerate(event.sites) if i and each.module is source), None)
    return (
        None if depth is None else event._replace(path=Path(event.calls[depth:], event.path.guards))
    )


def _try[T](home: Frame, place: Syntax, run: Run, attempt: Callable[[Place], T]) -> T | None:
    here = Frame(home.program, run, home.source, Scope(None, ())).at(place)
    try:
        with (
            home.state.trial(),
            here.inside(Quiet.HAZARDS),
            contextlib.suppress(Mismatch, Unreachable),
        ):
            return attempt(here)
    finally:
        run.events[:] = filter(None, [_as_written(each, home.source) for each in run.events])
    return None


def _with_its_defaults(cls: Class, pick: Callable[[list[str]], str], here: Place) -> bool:
    """Makes and uses the model. Returns whether a preset was used."""
    maker = Maker(here, pick)
    with contextlib.suppress(Mismatch, Unreachable):
        _use(here, maker.instance(cls), has_defaults=maker.has_used_a_default)
    return maker.has_used_a_preset


def check_class(home: Frame, cls: Class) -> None:
    if not _is_a_model(cls, home.source) or Quiet.EVERYTHING in home.run.quiet:
        return
    with exploring.isolated_run(home, cls.node) as run:
        if _try(home, cls.node, run, partial(_with_its_defaults, cls, min)) and run.events:
            # A part of a model need not fit each preset, so a second must agree.
            second = Run()
            _try(home, cls.node, second, partial(_with_its_defaults, cls, max))
            places = {each.site.start for each in second.events}
            run.events[:] = [each for each in run.events if each.site.start in places]


def _as_made_by(factory: Value, here: Place) -> None:
    given = makers.required_arguments(factory) if isinstance(factory, Function) else {}
    call = here.call("the factory").given((), given)
    _use(here, call.to(factory), has_defaults=True)


def _possible(results: Iterable[Value]) -> Iterator[Value]:
    for result in results:
        yield from result.may_be if isinstance(result, Unknown) else values.options_of(result)


def check_factory(home: Frame, function: Function, results: Iterable[Value]) -> None:
    """Uses the model that a function makes, if one is among the `results` of its own check."""
    made = (each.cls for each in _possible(results) if isinstance(each, Object))
    is_free = home.scope is home.run.script and Quiet.EVERYTHING not in home.run.quiet
    if is_free and any(_is_a_model(each, home.source) for each in made):
        with exploring.isolated_run(home, function.node) as run:
            _try(home, function.node, run, partial(_as_made_by, function))


def check_partial(home: Frame, value: Value, place: ast.expr) -> None:
    """Uses a model such as `ResNet18 = partial(ResNet, stage_sizes=[2, 2, 2, 2])`."""
    if (
        home.scope is not home.run.script
        or not isinstance(place, ast.Call)
        or Quiet.EVERYTHING in home.run.quiet
    ):
        return
    cls = value
    while isinstance(cls, Operation) and cls.wrapped:
        cls = cls.wrapped
    if cls is not value and isinstance(cls, Class) and _is_a_model(cls, home.source):
        with exploring.isolated_run(home, cls.node) as run:
            _try(home, place, run, partial(_as_made_by, value))
