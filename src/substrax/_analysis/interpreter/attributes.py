"""Reads and sets the attributes of any value."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import identities, joins, values
from substrax._analysis.domain.attribute_dicts import AttributeDict
from substrax._analysis.domain.calls import Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import (
    MAY_HAVE_OTHERS,
    PYTHON_NONE,
    UNKNOWN,
    UNSET,
    Array,
    Dict,
    Items,
    List,
    Name,
    Object,
    OneOf,
    Type,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import (
    classes,
    creation,
    enumerations,
    importing,
    instances,
    placement,
)
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Catching, Place, Unreachable
from substrax._analysis.interpreter.functions import Descriptor, Function, Unfollowed
from substrax._analysis.libraries import effects, members, table
from substrax._analysis.libraries.arrays import indexing
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.python import dictionaries, literals, sequences
from substrax._analysis.libraries.python.functions import partial, unbound
from substrax._analysis.libraries.python.records import Field
from substrax._analysis.libraries.traits import VALIDATING_CONSTRUCTORS, Trait
from substrax._analysis.project import scopes
from substrax._analysis.project.changes import changes_in


@dataclass(frozen=True, slots=True)
class Super(values.Abstract):
    """What `super()` gives."""

    instance: Object | Class
    after: Class


def read(here: Place, owner: Value, name: str) -> Value:
    if isinstance(owner, values.Container):
        placement.check_change(here, owner, name)
    reader = _READERS.get(List if isinstance(owner, List) else type(owner))
    found = reader(here, owner, name) if reader else None
    if found is not None:
        return values.current(found)
    # It may be a method that changes its owner.
    is_changeable = isinstance(owner, values.Container | Object)
    return Unknown(getattr(owner, "reason", None), may_be=(owner,) if is_changeable else ())


def _of_array(here: Place, array: Array, name: str) -> Value | None:
    return members.attribute(array, name, here.call(f'"{name}"'))


def _of_unknown(here: Place, owner: Unknown, name: str) -> Value | None:
    if name in ("shape", "reshape", "at"):
        return _of_array(here, identities.as_array(owner), name)
    return identities.part_of(owner, name)


def _of_one_of(here: Place, owner: OneOf, name: str) -> Value:
    options = [each for each in owner.options if each not in (PYTHON_NONE, UNSET)]
    # A config may lack the attribute, and not be the one that is read.
    is_a_librarys = any(isinstance(getattr(each, "cls", None), LibraryClass) for each in options)
    with here.inside(Quiet.HAZARDS) if is_a_librarys and options[1:] else nullcontext():
        return joins.join_all([read(here, values.current(each), name) for each in options])


def _of_class(here: Place, cls: Class, name: str) -> Value | None:
    if member := enumerations.member(cls, name):
        return member
    if name == "__name__" and here.program.launch:
        return values.Constant(cls.name)
    definer = cls.definer(name)
    if name == "__new__" and definer is None and cls.is_closed:
        return Name("builtins.object.__new__")
    if isinstance(definer, LibraryClass):
        return definer.constructor(cls, name)
    if definer is None and cls.has(Trait.VALIDATED) and name in VALIDATING_CONSTRUCTORS:
        return Operation(lambda call: Object(cls, call.origin, {}, is_exact=False))
    if not isinstance(definer, Class) or name in changes_in(here.program.checked).attributes:
        return None
    member = definer.members.get(name)
    if isinstance(member, Descriptor):
        if member.kind == "classmethod":
            return partial(member.function, [cls])
        return member.function if member.kind == "staticmethod" else None
    if isinstance(member, Field):
        return member.default
    # A member of an enum is not its value.
    is_plain = cls.is_understood and None not in cls.ancestry
    return member if is_plain or isinstance(member, Function) else None


def _of_object(here: Place, instance: Object, name: str) -> Value | None:
    cls = instance.cls
    if isinstance(cls, LibraryClass):
        contents = cls.stands_for(instance)
        found = cls.read(instance, name, here.call(f'"{name}"'))
        return found or (
            None if contents is instance else read(here, values.current(contents), name)
        )
    if not isinstance(cls, Class):
        return None
    if name == "__class__":
        return cls if instance.is_exact else None
    instances.build(instance, cls)
    stored: Value | None = instance.slots.get(name)
    if stored and here.traces:
        here.traces[0].reads[instance, name] = None
    if stored is None:
        return _member(here, instance, cls, name) or _unset(here, instance, cls, name)
    if isinstance(stored, OneOf) and UNSET in stored.options:
        inherited = _member(here, instance, cls, name) or _unset(here, instance, cls, name)
        is_inherited = cls.definer(name) is not None or None in cls.ancestry
        others = [each for each in stored.options if each != UNSET]
        return joins.join_all([*others, inherited or UNKNOWN] if is_inherited else others)
    return _as_declared(here, instance, cls, name, stored)


def _as_declared(here: Place, instance: Object, cls: Class, name: str, stored: Value) -> Value:
    if not isinstance(stored, Unknown | Array) or (
        stored.identity and name not in cls.declarations
    ):
        return stored
    origin = cls.origin(name)
    value = identities.identified(stored, origin)
    names = Bindings(Kind.MEASURED) if stored is UNKNOWN else instances.names_of(instance)
    promise = promises.promised(cls.annotation(name), names, origin)
    is_void = promise == values.REAL or (instance.is_exact and cls.is_mapped)
    value = promises.narrowed(value, None if is_void else promise)
    if stored.identity is None or type(value) is not type(stored):
        here.state.write(instance, name, value)
    return value


def _forwarded(here: Place, instance: Object, cls: Class, name: str) -> Value | None:
    """What `__getattr__` gives in a launch, as for a wrapper."""
    is_absent = cls.is_closed and cls.definer(name) is None and name not in cls.declarations
    if not here.program.launch or not is_absent or MAY_HAVE_OTHERS in instance.slots:
        return None
    hook = None if name.startswith("__") else _member(here, instance, cls, "__getattr__")
    with here.inside(Catching()):
        try:
            return hook and here.call(f'"{name}"', values.Constant(name)).to(hook)
        except Unreachable:
            return None


def _unset(here: Place, instance: Object, cls: Class, name: str) -> Value | None:
    """An attribute that no code that we have followed has set."""
    if name in ("replace", "_replace") and cls.has(Trait.RECORD):
        replaced = Name("dataclasses.replace")
        return Operation(lambda call: call.after(instance).to(replaced), update=Update.FIELDS)
    if instance.is_exact:
        return _forwarded(here, instance, cls, name)
    origin, names = cls.origin(name), instances.names_of(instance)
    scope = cls if instance is cls.sample or not cls.has(Trait.MODEL) else instance
    value = promises.parameter(cls.annotation(name), name, names, origin, scope)
    if cls.field(name).default == PYTHON_NONE and not isinstance(value, Unknown):
        value = joins.join(value, PYTHON_NONE)
    if isinstance(value, Unknown) and name not in cls.declarations:
        value = Unknown(
            value.reason, value.identity, may_be=(instance,) if None in cls.ancestry else ()
        )
    if instance.is_one_of_many:
        joins.mark_as_one_of_many(value)
    if name in changes_in(cls.source).attributes | cls.rebound:
        here.state.write(instance, name, value)
    else:
        here.state.discover(instance, name, value)
    return value


def _member(
    here: Place, instance: Object, cls: Class, name: str, after: Type | None = None
) -> Value | None:
    definer = cls.definer(name, after)
    if not isinstance(definer, Class):
        return definer and definer.bound(instance, name)
    member = definer.members.get(name)
    if isinstance(member, Descriptor):
        if member.kind == "property":
            getter = _bound(instance, cls, name, member.function)
            return here.call(f'"{name}"').to(getter)
        receiver: Value = cls if instance.is_exact else UNKNOWN
        first: list[Value] = [receiver] if member.kind == "classmethod" else []
        return _overridable(instance, cls, name, member.function, first)
    binds = isinstance(member, Function) or (isinstance(member, Operation) and member.binds)
    if binds and name not in cls.declarations:
        return _bound(instance, cls, name, member)
    if isinstance(member, Unknown):
        return Unknown(member.reason, may_be=(instance,)) if name not in cls.declarations else None
    # A subclass, or the constructor, may give it another value.
    is_fixed = (
        instance.is_exact
        and MAY_HAVE_OTHERS not in instance.slots
        and name not in cls.fields
        and cls.is_understood
    )
    return member if is_fixed and name not in changes_in(here.program.checked).attributes else None


def _bound(instance: Object, cls: Class, name: str, method: Value) -> Value:
    return _overridable(instance, cls, name, method, [instance])


def _overridable(
    instance: Object, cls: Class, name: str, method: Value, first: list[Value]
) -> Value:
    if instance.is_exact or _is_final(instance, cls, name, method):
        return partial(method, first)

    return partial(Unfollowed(method) if isinstance(method, Function) else UNKNOWN, first)


def _is_final(instance: Object, cls: Class, name: str, method: Value) -> bool:
    """Whether no subclass replaces it, as is assumed of a model's, a record's or a compiled one."""
    if isinstance(method, Function) and scopes.is_placeholder(method.node):
        return False
    modules = {cls.source, cls.program.checked}
    defined = (each for source in modules for each in cls.program.modules.classes_in(source))
    subclasses = (each for each in defined if isinstance(each, Class))
    if any(each.overrides(name, cls) for each in subclasses):
        return False
    holds_a_layer = any(
        isinstance(each, Object) and isinstance(each.cls, LibraryClass)
        for each in instance.slots.values()
    )
    is_own = name == "__init__" or instance is cls.itself
    is_own |= isinstance(method, Operation) and method.is_compiled
    return holds_a_layer or cls.has(Trait.MODEL | Trait.RECORD) or is_own


def _of_super(here: Place, proxy: Super, name: str) -> Value | None:
    instance = proxy.instance
    if isinstance(instance, Class):
        return creation.inherited(here, instance, proxy.after, name)
    cls = instance.cls
    if not isinstance(cls, Class):
        return None
    if name == "__init__":
        return Operation(lambda call: instances.initialise(here, instance, cls, call, proxy.after))
    definer = cls.definer(name, proxy.after)
    member = definer.members.get(name) if isinstance(definer, Class) else None
    if isinstance(member, Function):
        return partial(member, [instance])
    found = _member(here, instance, cls, name, proxy.after)
    return found or Unknown(may_be=(instance,))


def _of_function(here: Place, function: Function, name: str) -> Value | None:
    is_known = name == "__name__" and here.program.launch and function.name != "lambda"
    return values.Constant((function.wrapped or function).name) if is_known else None


def _of_name(here: Place, owner: Name, name: str) -> Value | None:
    if variable := table.variable(f"{owner.name}.{name}"):
        return variable.read(here.call(f'"{name}"'))
    cls = table.library_class(owner.name)
    return (cls and cls.constructor(cls, name)) or here.program.modules.attribute(owner.name, name)


def _of_path(here: Place, path: Value, name: str) -> Value | None:
    method = Name(f"pathlib.Path.{name}")
    if name in literals.PATH_PROPERTIES:
        return here.call(f'"{name}"', path).to(method)
    return partial(method, [path]) if table.row(method.name) else None


def _of_constant(here: Place, constant: values.Constant, name: str) -> Value | None:
    if literals.is_path(constant):
        return _of_path(here, constant, name)
    text = values.text_of(constant)
    return (
        enumerations.attribute(constant, name) if text is None else literals.text_method(text, name)
    )


_READERS: dict[type, Callable[[Place, Any, str], Value | None]] = {
    Name: _of_name,
    indexing.Updater: lambda _, owner, name: owner.method(name),
    Array: _of_array,
    Unknown: _of_unknown,
    OneOf: _of_one_of,
    Class: _of_class,
    Object: _of_object,
    Super: _of_super,
    Function: _of_function,
    Operation: lambda _, owner, name: (
        unbound(owner) if name == "__func__" else owner.attributes.get(name)
    ),
    Items: lambda _, owner, name: sequences.method(owner, name),
    List: lambda _, owner, name: sequences.method(owner, name),
    **dict.fromkeys((Dict, AttributeDict), lambda _, owner, name: dictionaries.method(owner, name)),
    values.Constant: _of_constant,
}


def has(here: Place, owner: Value, name: str) -> bool | None:
    if values.is_whole(owner):
        return hasattr(int, name)
    if not isinstance(owner, Object):
        return None
    stored = owner.slots.get(name)
    if stored is not None:
        return (
            None
            if stored is UNKNOWN or UNSET in values.options_of(stored)
            else owner.is_exact or None
        )
    cls = owner.cls
    if isinstance(cls, LibraryClass):
        return cls.has_attribute(owner, name)
    if not isinstance(cls, Class) or not owner.is_exact or MAY_HAVE_OTHERS in owner.slots:
        return None
    if isinstance(cls.definer(name), Class):
        return True
    is_closed = cls.is_closed and not cls.definer("__getattr__") and not cls.definer(name)
    return (
        False
        if is_closed and name not in cls.rebound | changes_in(here.frame.source).attributes
        else None
    )


def store(here: Place, owner: Value, name: str, value: Value) -> None:
    state = here.state
    if isinstance(owner, Array) and name in ("shape", "dtype", "value"):
        identities.reshape_in_place(state, owner)
    elif isinstance(owner, Name) and (variable := table.variable(f"{owner.name}.{name}")):
        variable.store(here.call(f'"{name}"'), value)
    elif isinstance(owner, Name) and importing.store(here, owner, name, value):
        return
    elif not isinstance(owner, Object):
        classes.note_altered([owner])
        escape(state, (owner, value))
        for each in values.options_of(owner):
            if isinstance(each, Object):
                state.write(each, name, UNKNOWN)
    elif isinstance(owner.cls, Class):
        _store_in_instance(here, owner, owner.cls, name, value)
    elif isinstance(owner.cls, LibraryClass):
        if name == "value":
            note_change(here, owner)
        owner.cls.store(owner, name, value, here.call(f'"{name}"'))


def note_change(here: Place, owner: Value) -> None:
    """The contents of a library's object are set."""
    if isinstance(owner, Object) and isinstance(owner.cls, LibraryClass) and owner.cls.on_change:
        owner.cls.on_change(owner, here.call("the assignment"))


def _store_in_instance(here: Place, instance: Object, cls: Class, name: str, value: Value) -> None:
    instances.build(instance, cls)
    definer = cls.definer(name)
    if isinstance(definer, Class) and isinstance(definer.members.get(name), Descriptor):
        escape(here.state, (instance, value))  # A property's setter may do anything.
        return
    placement.note_store(here, instance, cls, name, value)
    if cls.has(Trait.PYTREE) and name in cls.fields:
        placement.check_field(here, cls, name, value)
        if cls.field(name).is_converted:
            here.state.write(instance, name, UNKNOWN)
            return
    effects.note_store(here, instance, value, f'the attribute "{name}"')
    for hook in table.hooks(here):
        hook.on_store(here, instance, name, value)
    kept = identities.as_setting(placement.as_held(here, cls, value), here.origin(f'"{name}"'))
    here.state.write(instance, name, kept)
    converts = cls.has(Trait.VALIDATED)
    names = Bindings(Kind.MEASURED)
    try:
        promises.check(cls.annotation(name), value, names, f'Attribute "{name}"', converts=converts)
    except Mismatch as mismatch:
        here.record(mismatch)
