"""Arrays and layers that are put where their holder takes them as static."""

from substrax._analysis.annotations import forms
from substrax._analysis.domain import dims, pytrees
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import Array, Container, Dict, Library, List, Object, Value
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Place
from substrax._analysis.libraries.traits import Trait
from substrax._spec.codes import Code

_CHANGING = ("append", "extend", "insert", "reverse", "update", "setdefault", "__setitem__")


def note_store(here: Place, instance: Object, cls: Class, name: str, value: Value) -> None:
    """Tells the library whose class it inherits from of an attribute that nothing declares."""
    hook = next((each.on_store for each in cls.from_libraries if each.on_store), None)
    if hook is None or name in instance.slots or name in cls.declarations:
        return
    is_plain = cls.is_understood and not cls.has_options and None not in cls.ancestry
    if is_plain and (check := hook(instance, name, value, here)):
        here.frame.last_checks.append(check)


def as_held(here: Place, cls: Class, value: Value) -> Value:
    """Linen keeps a frozen copy of a list or a dict that `setup` assigns."""
    is_setting_up = getattr(here.frame.function, "name", None) in cls.initialisers
    if not is_setting_up or not cls.is_understood or not isinstance(value, List | Dict):
        return value
    copy = List(value.content) if isinstance(value, List) else Dict(value.content)
    copy.frozen_at = here.origin("the assignment")
    return copy


def check_change(here: Place, owner: Container, method: str) -> None:
    if owner.frozen_at and method in _CHANGING:
        kind = "list as a tuple" if isinstance(owner, List) else "dict as a FrozenDict"
        problem = f"Linen keeps this {kind}, which cannot be changed"
        fix = "Fill a local variable, and assign that to the attribute at the end"
        here.record(Misuse(Code.LIBRARY_CALL, problem, fix, owner.frozen_at))


def end_the_constructor(frame: Frame) -> None:
    for check in frame.last_checks:
        check()


def _refuse_the_field(here: Place, cls: Class, name: str) -> None:
    problem = f'The field "{cls.name}.{name}" is static, and holds a JAX array'
    fix = "Make it an ordinary field. jit compares static fields, which fails for arrays"
    owner, statement = cls.declarations[name]
    place = statement if owner.source is here.frame.source else here.node
    here.frame.record(Misuse(Code.MODULE_STATE, problem, fix), place)


def _is_static(cls: Class, name: str) -> bool:
    field = cls.field(name)
    return cls.has(Trait.PYTREE) and field.is_static is True and not field.is_converted


def check_field(here: Place, cls: Class, name: str, value: Value) -> None:
    if isinstance(value, Array) and not any(dims.ends(value.dims)):
        return  # Scalars can be compared.
    if (
        isinstance(value, Array)
        and pytrees.is_data(value)
        and name in cls.fields
        and _is_static(cls, name)
    ):
        _refuse_the_field(here, cls, name)


def check_declarations(here: Place, cls: Class) -> None:
    for name in cls.fields if cls.has(Trait.PYTREE) else ():
        if cls.declarations[name][0] is cls and _is_static(cls, name):
            declared = forms.as_declared(cls.annotation(name))
            if declared and declared.library is Library.JAX:
                _refuse_the_field(here, cls, name)
