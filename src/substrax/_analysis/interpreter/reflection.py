"""Python's functions that look into classes, attributes and the frame that calls them."""

import re
from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.annotations import promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import dims, generics, joins, pytrees, values
from substrax._analysis.domain.attribute_dicts import AttributeDict
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape, forget_attributes
from substrax._analysis.domain.events import Revealed
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Kind, Size
from substrax._analysis.domain.values import (
    BOOL,
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Items,
    Library,
    List,
    Name,
    Object,
    Value,
)
from substrax._analysis.interpreter import (
    attributes,
    classes,
    creation,
    facts,
    failures,
    importing,
    instances,
    settings,
    variables,
)
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Place
from substrax._analysis.interpreter.functions import Descriptor, Function
from substrax._analysis.libraries import table
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.python import conditions
from substrax._analysis.libraries.rows import Arguments

type Builtin = Callable[[Place, Call], Value | None]

_ARGUMENT_NAMES = LibraryClass("FullArgSpec", "", lambda _: {})


def _given(call: Call, least: int, most: int | None = None) -> list[Value]:
    if call.is_open or not least <= len(call.arguments) <= (most or least):
        raise Unsure
    return list(call.arguments)


def _super(here: Place, call: Call) -> Value | None:
    function = here.frame.function
    if len(call.arguments) == 2:
        after, instance = call.arguments
    elif isinstance(function, Function) and function.owner and function.parameters:
        after, instance = (
            function.owner,
            here.frame.scope.slots.get(function.parameters[0].arg, UNKNOWN),
        )
    else:
        return None
    if isinstance(instance, Object | Class) and isinstance(after, Class):
        return attributes.Super(instance, after)
    return None


def _getattr(here: Place, call: Call) -> Value:
    owner, name, *default = _given(call, 2, 3)
    text = values.text_of(name)
    if text is None:
        return values.Unknown(may_be=(owner,))
    if not default:
        origin = settings.origin_of(here.program.launch, "", name)
        failures.check_attribute(here, owner, text, origin)
    is_there = attributes.has(here, owner, text) if default else True
    if is_there is False:
        return default[0]
    found = here.attribute(owner, text)
    return found if is_there else joins.join(found, default[0])


def _hasattr(here: Place, call: Call) -> Value:
    owner, name = _given(call, 2)
    is_there = (
        attributes.has(here, owner, values.text_of(name) or "") if values.text_of(name) else None
    )
    return values.Condition(tests_presence=True) if is_there is None else Constant(is_there)


def _setattr(here: Place, call: Call) -> Value:
    owner, name, value = _given(call, 3)
    if text := values.text_of(name):
        attributes.store(here, owner, text, value)
    else:
        forget_all(here, owner)
        classes.note_altered([owner])
        escape(here.state, (owner, value))
    return PYTHON_NONE


def forget_all(here: Place, owner: Value) -> None:
    if isinstance(owner, Object):
        escape(here.state, forget_attributes(here.state, owner, list(owner.slots)))
        here.state.write(owner, values.MAY_HAVE_OTHERS, values.TRUE)


def attributes_of(here: Place, owner: Value) -> Value:
    """`vars(owner)`."""
    if isinstance(owner, Object) and owner.is_exact and owner.cls.has_plain_attributes:
        return AttributeDict(owner)
    forget_all(here, owner)
    escape(here.state, [owner] if values.entries_of(owner) else [])
    return UNKNOWN


def _as_dict(here: Place, value: Value, depth: int = 8) -> Value:
    """`dataclasses.asdict`, which copies all that it meets."""
    if series := values.items_of(value) if depth else None:
        made = Items(tuple(_as_dict(here, each, depth - 1) for each in series.items))
        return List(made) if isinstance(value, List) else made
    if not isinstance(value, Object) or not depth:
        return UNKNOWN if isinstance(value, values.Container | values.OneOf) else value
    if not isinstance(value.cls, Class) or not value.is_exact or not value.cls.has_plain_attributes:
        return UNKNOWN
    fields = ((name, here.attribute(value, name)) for name in value.cls.fields)
    return Dict(values.Entries({Constant(k): _as_dict(here, e, depth - 1) for k, e in fields}))


def _asdict(here: Place, call: Call) -> Value | None:
    [record] = _given(call, 1)
    return _as_dict(here, record) if isinstance(record, Object) and not call.keywords else None


_SEQUENCES = ("typing.Sequence", "collections.abc.Sequence")
_ITERABLES = ("typing.Iterable", "collections.abc.Iterable")
_NUMBERS = ("numbers.Number", "numbers.Real")
_CLASSES_OF: dict[type, tuple[str, ...]] = {
    Items: ("builtins.tuple", "typing.Tuple", *_SEQUENCES, *_ITERABLES),
    List: ("builtins.list", "typing.List", *_SEQUENCES, *_ITERABLES),
    Dict: (
        "builtins.dict",
        "typing.Dict",
        "typing.Mapping",
        "collections.abc.Mapping",
        *_ITERABLES,
    ),
    Size: ("builtins.int", "numbers.Integral", *_NUMBERS),
    float: ("builtins.float", *_NUMBERS),
    bool: ("builtins.bool", "builtins.int", "numbers.Integral", *_NUMBERS),
    str: ("builtins.str", *_SEQUENCES, *_ITERABLES),
    type(None): (),
    Array: _ITERABLES,
}
_DECIDED = frozenset(name for names in _CLASSES_OF.values() for name in names)


def _is_instance(value: Value, cls: Value) -> bool | None:
    if isinstance(value, Object):
        return _is_instance_of_a_class(value, cls)
    kind = type(value.value) if isinstance(value, Constant) else type(value)
    if kind not in _CLASSES_OF or (isinstance(value, Array) and value.library is not Library.JAX):
        return None
    if isinstance(cls, Class):
        return False if not cls.traits and None not in cls.ancestry and kind is not Items else None
    library = table.package_of(cls.name).array_classes.get(cls.name) if type(cls) is Name else None
    if library is Library.JAX:
        return kind is Array
    if library:  # What is only annotated as an int, or as one of jax's arrays, may be NumPy's.
        return False if isinstance(value, Constant) or pytrees.is_data(value) else None
    if isinstance(cls, Name) and cls.name in table.package_of(cls.name).containers:
        is_promised = kind in (Items, List)  # What is annotated as a sequence may be one.
        return None if is_promised else False
    if not isinstance(cls, Name) or cls.name not in _DECIDED:
        return None
    # What is annotated as a sequence may be a list or a tuple.
    is_vague = (series := values.items_of(value)) and dims.rank(series.items) is None
    either = (*_CLASSES_OF[Items][:2], *_CLASSES_OF[List][:2])
    return None if is_vague and cls.name in either else cls.name in _CLASSES_OF[kind]


def _is_instance_of_a_class(instance: Object, cls: Value) -> bool | None:
    own = instance.cls
    ancestry = own.ancestry if isinstance(own, Class) else [*getattr(own, "lineage", [own])]
    if isinstance(cls, Class):
        is_closed = instance.is_exact and None not in ancestry and not cls.bases
        return cls in ancestry or (False if is_closed else None)
    layer = table.library_class(cls.name) if isinstance(cls, Name) else None
    if layer is not None and layer.is_abstract:
        return (layer in ancestry and not layer.is_several) or None
    if layer is not None and instance.is_exact and None not in ancestry and not layer.contents:
        return None if layer.is_several and layer in ancestry else layer in ancestry
    return (
        own.is_subclass(cls.name)
        if isinstance(own, LibraryClass) and isinstance(cls, Name)
        else None
    )


def _isinstance(here: Place, call: Call) -> Value:
    value, classes = _given(call, 2)
    union = classes.arguments if generics.is_form(classes, "Union") else None
    options = union or values.fixed_items(classes) or (classes,)
    verdicts = [_is_instance(value, creation.defined(here.program, each)) for each in options]
    return conditions.either([BOOL if each is None else Constant(each) for each in verdicts])


def _callable(_: Place, call: Call) -> Value:
    [value] = _given(call, 1)
    if isinstance(value, Constant | Size | Array | Items | List | Dict):
        return values.FALSE
    return values.TRUE if isinstance(value, values.Invocable) else BOOL


def _of_the_given_type(_: Place, call: Call) -> Value:
    annotation = next(iter(call.arguments), UNKNOWN)
    return promises.promised(annotation, Bindings(Kind.MEASURED), call.origin) or UNKNOWN


def _cast(here: Place, call: Call) -> Value:
    """`typing.cast`, which overrides what is known only with a shape."""
    declared, value = _of_the_given_type(here, call), _given(call, 2)[1]
    is_shaped = isinstance(declared, Array) and declared.dims != dims.UNKNOWN
    return (
        declared if is_shaped else promises.narrowed(value, declared if value == UNKNOWN else None)
    )


def _reveal(here: Place, call: Call) -> Value:
    [value] = _given(call, 1)
    if here.frame.is_checking and (fact := facts.described("", value, here.frame.source)):
        here.frame.record(
            Revealed(fact, joins.present(value)), getattr(here.node, "args", [here.node])[0]
        )
    return value


def _wraps(_: Place, call: Call) -> Value:
    wrapped = next(iter(call.arguments), None)

    def standing_for(given: Call) -> Value:
        [wrapper] = _given(given, 1)
        if isinstance(wrapper, Function) and isinstance(wrapped, Function):
            return replace(wrapper, wrapped=wrapped)
        return wrapper

    return Operation(standing_for)


def _load(here: Place, name: str) -> None:
    """Runs a module that is imported by a name, which its package may lack."""
    package, _, last = name.rpartition(".")
    importing.load(here, name)
    known = failures.submodules(here, package) if package else set[str]()
    if known and last not in known:
        fix = failures.nearest(last, (e for e in known if e[:1] != "_"), "Name one that is there")
        origin = settings.origin_of(here.program.launch, "", Constant(last))
        failures.fail(here, f'There is no module "{name}"', fix, origin)


def _import_module(here: Place, call: Call) -> Value | None:
    given = Arguments("import_module", "name package", call, Library.PYTHON)
    name, package = values.text_of(given.get("name")), values.text_of(given.get("package"))
    if name and package and re.match(r"\.\w", name):
        name = package + name
    if not here.program.launch:
        return None
    if not name or name.startswith("."):
        variables.forget_globals(here.frame)
        return None
    _load(here, name)
    return Name(name)


def _import(here: Place, call: Call) -> Value | None:
    """`__import__`, which gives the top package unless it is given names to import."""
    given = Arguments("__import__", "name globals locals fromlist", call, Library.PYTHON)
    name = values.text_of(given.get("name"))
    listed = values.fixed_items(given.get("fromlist", Items(())))
    if not here.program.launch or not name or listed is None:
        return None
    _load(here, name)
    for each in filter(None, map(values.text_of, listed)):
        importing.load(here, f"{name}.{each}")
    return Name(name if listed else name.partition(".")[0])


def _argument_names(_: Place, call: Call) -> Value | None:
    """`inspect.getfullargspec`, of which only `args` is known."""
    [function] = _given(call, 1)
    if not isinstance(function, Function) or function.wrapped:
        return None
    names = List(Items(tuple(map(Constant, function.positional))))
    return Object(_ARGUMENT_NAMES, call.origin, {"args": names}, is_exact=False)


def _descriptor(kind: str) -> Builtin:
    return lambda _, call: Descriptor(kind, _given(call, 1)[0])


FUNCTIONS: dict[str, Builtin] = {
    "builtins.super": _super,
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.setattr": _setattr,
    "builtins.object.__setattr__": _setattr,
    "builtins.object.__new__": creation.allocate,
    "builtins.type.__new__": creation.allocate,
    "builtins.vars": lambda here, call: attributes_of(here, _given(call, 1)[0]),
    "dataclasses.asdict": _asdict,
    "builtins.isinstance": _isinstance,
    "builtins.callable": _callable,
    **{f"builtins.{e}": _descriptor(e) for e in ("staticmethod", "classmethod", "property")},
    "functools.cached_property": _descriptor("property"),
    "functools.wraps": _wraps,
    "typing.cast": _cast,
    "typing.reveal_type": _reveal,
    "builtins.reveal_type": _reveal,
    "inspect.getfullargspec": _argument_names,
    "builtins.__import__": _import,
    "importlib.import_module": _import_module,
    "dataclasses.replace": instances.replaced,
}
