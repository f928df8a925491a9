"""How instances of a project's classes are constructed."""

import ast
import contextlib
from collections.abc import Mapping
from weakref import WeakKeyDictionary

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import dims, identities, joins, pytrees, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.escaping import escape, forget_attributes, forget_modes
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Kind, Size
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Array, Object, Type, Value
from substrax._analysis.interpreter import failures, functions, parameters, placement, variables
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Place
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.libraries import table
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.python.records import Field
from substrax._analysis.libraries.rows import Arguments
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project.queries import is_installed


def initialise(
    here: Place, instance: Object, cls: Class, call: Call, after: Type | None = None
) -> Value:
    """Run the `__init__` that `cls` has, or that it inherits from beyond `after`."""
    definer = cls.definer("__init__", after)
    if isinstance(definer, LibraryClass):
        _initialise_layer(here, instance, definer, call)
    elif definer is None:
        escape(here.state, call.everything)
    elif definer.has_value("__init__"):
        call.after(instance).to(definer.members.get("__init__"))
    else:
        _fill(here, instance, definer, call)
        _finish(here, instance, cls, call)
    return PYTHON_NONE


def _initialise_layer(here: Place, instance: Object, base: LibraryClass, call: Call) -> None:
    with contextlib.suppress(Unsure):
        made = Arguments(instance.cls.name, base.parameters, call, values.Library.JAX)
        for name, value in base.attributes(made).items():
            here.state.write(instance, name, value)


def _finish(here: Place, instance: Object, cls: Class, call: Call) -> None:
    definer = cls.definer("__post_init__")
    if isinstance(definer, Class):
        call.of(definer.members.get("__post_init__"), instance, VARIADIC)
    elif None in cls.ancestry:
        escape(here.state, [instance])
    for name, run in cls.initialisers.items():
        if isinstance(definer := cls.definer(name), Class):
            run(definer.members.get(name), instance, call)


def _signature(cls: Class) -> parameters.Signature | None:
    """That of a record's own constructor. None if a library may have given it another."""
    is_known = cls.is_closed and cls.is_understood and not cls.metaclass
    if not is_known or cls.has(Trait.VALIDATED | Trait.DICTIONARY) or is_installed(cls.source.path):
        return None
    fields = {name: cls.field(name) for name in cls.fields}
    if any(each.is_converted for each in fields.values()) or any(
        "init" in each.options for base in cls.lineage for each in base.decorators
    ):
        return None
    # Equinox has annotations that declare no field, and Linen has fields that none declares.
    plain = (name for name, e in fields.items() if e == Field() and not cls.has(Trait.KEEPS_INIT))
    required = [each for each in plain if cls.annotation(each) is not UNKNOWN]
    named = [*fields, *(("name", "parent") if cls.has(Trait.FUNCTIONAL) else ())]
    is_placed = cls.positional_fields == cls.fields
    return parameters.Signature(cls.name, cls.positional_fields, named, required, not is_placed)


def _check_fit(here: Place, cls: Class, call: Call, *, needs_all: bool) -> None:
    if signature := _signature(cls):
        # One value by position may be a mapping of all, as for a dataclass of chex.
        is_vague = signature.takes_more or len(call.arguments) == 1
        takes_more = signature.takes_more or cls.has(Trait.FUNCTIONAL)
        is_bare = not needs_all or (is_vague and call.arguments)
        signature = signature._replace(
            required=() if is_bare else signature.required, takes_more=takes_more
        )
        origin = Origin("its definition", cls.source, cls.node.lineno)
        if misfit := signature.misfit(call, origin):
            failures.fail(here, *misfit, is_fixed=True)


def _fill(here: Place, record: Object, cls: Class, call: Call) -> None:
    if record.is_exact:
        _check_fit(here, cls, call, needs_all=True)
    count = len(call.arguments[: dims.variadic_in(call.arguments)])
    places: dict[str, int | str] = {name: name for name in call.keywords if name in cls.fields}
    places |= dict(zip(cls.positional_fields, range(count), strict=False))
    # Any default may have been replaced by an argument that we cannot place.
    strangers = call.keywords.keys() - places.keys() - {"name", "parent"}
    is_open = call.is_open or bool(strangers) or count > len(cls.positional_fields)
    if record.cls is cls and cls.has(Trait.VALIDATED) and not cls.has_validators:
        for hook in table.hooks(call.host):
            hook.on_validation(cls, call)
    given = _checked_fields(cls, call, places)
    for name, each in given.items():
        placement.check_field(here, cls, name, each)
    for name in cls.fields:
        value = given.get(name) or (None if is_open else _default(cls, name, call))
        if value is not None or record.is_exact:
            is_kept = value is not None and not cls.has_validators
            here.state.write(record, name, value if value and is_kept else UNKNOWN)


def _default(cls: Class, name: str, call: Call) -> Value | None:
    field = cls.field(name)
    value = call.of(field.factory) if field.factory else field.default
    if value is None or field.is_converted:
        return None
    return identities.as_setting(value, cls.origin(name))


def _checked_fields(cls: Class, call: Call, places: Mapping[str, int | str]) -> dict[str, Value]:
    bindings, found = Bindings(Kind.MEASURED), dict[str, Value]()
    converts = cls.has(Trait.VALIDATED)
    is_one_slice = cls.is_mapped and any(each.repeats for each in call.host.traces)
    mismatches: list[Mismatch] = []
    for name in (name for name in cls.fields if name in places):
        value, is_converted = call.at(places[name]), cls.field(name).is_converted
        if not is_converted and not cls.may_rewrite(name) and not is_one_slice:
            try:
                subject = f'Field "{cls.name}.{name}"'
                names = bindings.copy()
                promises.check(cls.annotation(name), value, names, subject, converts=converts)
                bindings = names
            except Mismatch as mismatch:  # The other fields are as they are given.
                owner, written = cls.declarations[name]
                site = owner.members.frame().site(written)
                mismatches.append(mismatch.but(argument=places[name], declared_at=site))
                value = value if mismatch.rests_on else UNKNOWN
        is_as_given = isinstance(value, Array | Size | Object) or value in _NEVER_CONVERTED
        origin = call.origin._replace(what=f'"{cls.name}.{name}"')
        is_kept = not is_converted and (is_as_given or not converts)
        found[name] = identities.as_setting(value, origin) if is_kept else UNKNOWN
    if mismatches:  # One wrong size is often in several fields.
        call.host.record(mismatches[0])
    return found


_NEVER_CONVERTED = (PYTHON_NONE, values.TRUE, values.FALSE)


def replaced(here: Place, call: Call) -> Value:
    """`dataclasses.replace`, and the methods like it."""
    record = next(iter(call.arguments), None)
    cls = record.cls if isinstance(record, Object) else None
    if not isinstance(record, Object) or not isinstance(cls, Class) or not cls.has(Trait.RECORD):
        escape(here.state, call.everything)
        return UNKNOWN
    if record.is_exact:
        _check_fit(here, cls, call.given((), call.keywords), needs_all=False)
    new = {name: each for name, each in call.keywords.items() if name not in cls.fields}
    new |= _checked_fields(cls, call, {name: name for name in call.keywords if name in cls.fields})
    if UNKNOWN_KEYWORDS in call.keywords or cls.has_validators:
        return Object(cls, call.origin, {}, is_exact=False)
    copy = Object(cls, call.origin, record.slots | new, is_exact=record.is_exact)
    if not cls.is_tuple:
        _finish(here, copy, cls, call)
    return copy


def any_arguments(function: Function, bindings: Bindings) -> dict[str, Value]:
    """Arguments that stand for all that the function's annotations allow."""
    found: dict[str, Value] = {}
    for each in function.parameters:
        name, declared = each.arg, function.annotations.get(each.arg, UNKNOWN)
        origin = Origin(f'the parameter "{name}"', function.source, each.lineno)
        value = promises.parameter(declared, name, bindings, origin, function.node)
        if function.defaults.get(name) == PYTHON_NONE and not isinstance(value, values.Unknown):
            value = joins.join(value, PYTHON_NONE)
        found[name] = identities.identified(value, origin)
        variables.note_name(joins.present(found[name]), name)
    return found


_BUILT: WeakKeyDictionary[Object, Bindings] = WeakKeyDictionary()


def names_of(instance: Object) -> Bindings:
    """What the names in the annotations of its attributes stand for."""
    return _BUILT.setdefault(instance, Bindings(Kind.NAMED))


def build(instance: Object, cls: Class, *, is_self: bool = False) -> None:
    """Give an instance that we did not see made the attributes that any `__init__` would."""
    if instance.is_exact or instance.slots or instance in _BUILT:
        return
    names_of(instance)
    definer, state = cls.definer("__init__"), cls.program.state
    if not isinstance(definer, Class) or not (is_self or cls.has(Trait.MODEL)):
        return
    frame, init = definer.members.frame(), definer.members.binding("__init__")
    # Another object's settings may be equal in a way that its class does not show.
    keywords: dict[str, Value] = {UNKNOWN_KEYWORDS: UNKNOWN}
    with state.lasting(), frame.run.inside(Quiet.HAZARDS):
        if isinstance(init, ast.FunctionDef) and is_self:
            arguments = any_arguments(functions.define(frame, init), Bindings(Kind.NAMED))
            keywords |= dict(list(arguments.items())[1:])
        with contextlib.suppress(Mismatch):
            here = frame.at(cls.node)
            initialise(here, instance, cls, here.call(cls.name).given((), keywords))
        escape(state, forget_attributes(state, instance, cls.unsettled(instance)))
        forget_modes(state, instance)
        if cls.holds_data and not is_self:  # A transform may have added axes, or taken them away.
            data = [name for name, each in instance.slots.items() if _has_an_array(each)]
            forget_attributes(state, instance, data)


def _has_an_array(value: Value) -> bool:
    return not isinstance(value, Object) and any(
        isinstance(each, Array) for each in pytrees.flatten(value)
    )


def self_in(cls: Class, method: str) -> Object:
    origin = Origin(f'"{cls.name}"', cls.source, cls.node.lineno)
    if method in ("__init__", "__post_init__", *cls.initialisers):
        fresh = Object(cls, origin, {}, is_exact=False)
        names_of(fresh)
        return fresh
    if cls.sample is None:
        cls.sample = Object(cls, origin, {}, is_exact=False)
        build(cls.sample, cls, is_self=True)
    return cls.sample


def itself(cls: Class, method: str) -> Object:
    """`self`, as an instance whose methods are sure to be those that the class has."""
    if cls.itself is None:
        cls.itself = Object(cls, self_in(cls, "").origin, {}, is_exact=False)
        build(cls.itself, cls, is_self=True)
    return self_in(cls, method) if method in ("__init__", *cls.initialisers) else cls.itself
