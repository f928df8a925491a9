"""Arrays and layers that are put where Flax or Equinox takes them as static."""

from substrax._analysis.annotations import forms
from substrax._analysis.domain import dims, pytrees, values
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import Array, Container, Items, Library, Object, Value
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.libraries.flax import nnx_state
from substrax._analysis.libraries.python.records import Trait
from substrax._spec.codes import Code


def note_store(frame: Frame, instance: Object, cls: Class, name: str, value: Value) -> None:
    """What a container of an NNX module holds is known only when `__init__` ends."""
    is_plain = isinstance(value, Items) or (isinstance(value, Container) and not value.is_data)
    if not is_plain or name in instance.slots or name in cls.declarations:
        return
    if (
        cls.has(Trait.NNX)
        and nnx_state.PLAIN_OBJECT not in cls.ancestry
        and frame.versions.at_least("flax", 0, 12)
        and cls.is_understood
        and not cls.has_options
        and None not in cls.ancestry
    ):
        is_dict = isinstance(value, values.Dict)
        kind = "dict" if is_dict else "tuple" if isinstance(value, Items) else "list"
        problem = f'NNX takes the plain {kind} "{name}" as static, and refuses the arrays in it'
        fix = f"Wrap it in nnx.{'Dict' if is_dict else 'List'}(...)"
        event = frame.deferred(Misuse(Code.MODULE_STATE, problem, fix))
        frame.placed.append((instance, name, event))


def _is_data(leaf: Value) -> bool:
    if isinstance(leaf, Array):
        return (
            leaf.library is Library.JAX and leaf.identity is not None and bool(leaf.identity.maker)
        )
    return isinstance(leaf, Object) and leaf.cls.is_module


def check_containers(frame: Frame) -> None:
    for instance, name, event in frame.placed:
        held: Value = instance.slots.get(name, values.UNKNOWN)
        is_plain = isinstance(held, Items) or (isinstance(held, Container) and not held.is_data)
        if is_plain and any(map(_is_data, pytrees.flatten(held))):
            frame.record(event)


def _refuse_the_field(frame: Frame, cls: Class, name: str) -> None:
    problem = f'The field "{cls.name}.{name}" is static, and holds a JAX array'
    fix = "Make it an ordinary field. jit compares static fields, which fails for arrays"
    owner, statement = cls.declarations[name]
    place = statement if owner.source is frame.source else frame.node
    frame.record(Misuse(Code.MODULE_STATE, problem, fix), place)


def _is_static(cls: Class, name: str) -> bool:
    field = cls.field(name)
    return cls.has(Trait.PYTREE) and field.is_static is True and not field.is_converted


def check_field(frame: Frame, cls: Class, name: str, value: Value) -> None:
    if isinstance(value, Array) and not any(dims.ends(value.dims)):
        return  # Scalars can be compared.
    if (
        isinstance(value, Array)
        and _is_data(value)
        and name in cls.fields
        and _is_static(cls, name)
    ):
        _refuse_the_field(frame, cls, name)


def check_declarations(frame: Frame, cls: Class) -> None:
    for name in cls.fields if cls.has(Trait.PYTREE) else ():
        if cls.declarations[name][0] is cls and _is_static(cls, name):
            declared = forms.as_declared(cls.annotation(name))
            if declared and declared.library is Library.JAX:
                _refuse_the_field(frame, cls, name)
