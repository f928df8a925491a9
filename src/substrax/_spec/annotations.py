"""The table of field annotations: each class's form, or why it is refused and what to write."""

from collections.abc import Iterable

from substrax._spec.tree import Form, Refusal

MARKER = "CustomValidated"

SUPPORTED = {
    "builtins.NoneType": Form.NONE,
    "builtins.bool": Form.BOOL,
    "builtins.int": Form.INT,
    "builtins.float": Form.FLOAT,
    "builtins.str": Form.STR,
    "datetime.datetime": Form.DATETIME,
    "datetime.date": Form.DATE,
    "datetime.time": Form.TIME,
    "datetime.timedelta": Form.TIMEDELTA,
    "uuid.UUID": Form.UUID,
    "decimal.Decimal": Form.DECIMAL,
    "pathlib.Path": Form.PATH,
    "builtins.list": Form.LIST,
    "builtins.tuple": Form.TUPLE,
    "builtins.set": Form.SET,
    "builtins.frozenset": Form.FROZENSET,
    "builtins.dict": Form.MAPPING,
    "collections.abc.Mapping": Form.MAPPING,
    "numpy.dtype": Form.DTYPE,
    "jax.typing.DTypeLike": Form.DTYPE,
    "jax.sharding.PartitionSpec": Form.PARTITION,
}

JAXTYPED = {"jax.Array": "JaxArray", "numpy.ndarray": "ndarray"}
"""The classes that jaxtyping may annotate, with what `substrax.arrays` calls such a field."""

JSON_ALIASES = frozenset({"substrax.typing.JsonValue", "pydantic.types.JsonValue"})

# Where mypy, or one version of Python, knows a class by another name than the tables use.
_HOMES = {
    "typing": "collections.abc",
    "pathlib._local": "pathlib",
    "_decimal": "decimal",
    "jax._src.basearray": "jax",
}
_RENAMED = {
    # `DTypeLike` is a union, which has no name at run time. It is known by this member.
    "jax._src.typing.SupportsDType": "jax.typing.DTypeLike",
    **{
        f"{module}.{name}": "jax.sharding.PartitionSpec"
        for module in ("jax", "jax.sharding", "jax._src.partition_spec")
        for name in ("P", "PartitionSpec")
    },
}

_NOT_JSON = "which JSON cannot carry back"
_OR_MARK = f"; if a pydantic validator reads it, mark it {MARKER}[...]"

ANY = Refusal(
    "which does not say what to read back",
    "Declare the exact type, or JsonValue for free-form JSON" + _OR_MARK,
)
OTHER_CLASS = Refusal(
    _NOT_JSON, "Make it a frozen dataclass, or store the plain values that rebuild it" + _OR_MARK
)
CALLABLE = Refusal(
    _NOT_JSON, "Store its name as a Literal or an enum, and look it up where it is used" + _OR_MARK
)
NO_ARGUMENTS = Refusal(
    "which does not say what it holds", "Give it type arguments, such as list[int] or Box[float]"
)
TYPE_VARIABLE = Refusal(
    "a type variable that was given no type",
    "Give the record its type arguments, as in read_record(Box[int], data)",
)
ENDLESS = Refusal(
    "which wraps its own type argument anew at each level",
    "Let it hold itself with the same type arguments",
)
CIRCULAR = Refusal(
    "an alias that stands for itself", "Let it refer to itself only inside a container"
)
UNPACKED_TUPLE = Refusal(
    "which mixes fixed and repeated items",
    "Split it into two fields, or declare it as tuple[T, ...]",
)
CHOICE_VALUE = Refusal(
    "which has a value that is not a JSON string, number, boolean or null",
    "Give each choice a string, and look up what it stands for where it is used",
)
EMPTY_ENUM = Refusal("an enum with no members", "Name the enum that defines the members")
MAPPING_KEY = Refusal(
    "whose keys do not read back from a JSON object",
    "Use keys of str, int, string literals or a string enum, or store a tuple of pairs",
)
UNHASHABLE = Refusal(
    "whose items cannot be hashed", "Use tuples and frozensets for the items, or make it a tuple"
)
INIT_VAR = Refusal(
    "which is needed to build the record but is never written",
    "Make it an ordinary field, or pass it to a classmethod that builds the record",
)
FIELD_ALIAS = Refusal(
    "under an alias, so it would be written with one key and read with another",
    "Remove the alias, and name the field as the JSON does",
)
UNRESOLVED = Refusal(
    "which uses a name that its module does not have at run time",
    "Put the name at the top level of the module: not in a function, nor under TYPE_CHECKING",
)
MUTABLE = Refusal("is not frozen", "Declare it with @dataclass(frozen=True)")
NOT_DATACLASS = Refusal("is not a dataclass", "Declare it with @dataclass(frozen=True)")

_ABSTRACT = Refusal(
    "which does not say which container to read back",
    "Declare it as tuple[T, ...], list[T], frozenset[T] or Mapping[K, V]" + _OR_MARK,
)


def _instead(annotation: str) -> Refusal:
    return Refusal(_NOT_JSON, f"Declare it as {annotation}{_OR_MARK}")


def _array(annotation: str) -> Refusal:
    return _instead(
        f"{annotation}[Shape[...], dtype] from substrax.arrays, or keep it in the checkpoint"
    )


# A row also covers the subclasses of its class. The first row that matches decides.
REFUSED = {
    "jax.Array": _array("JaxArray"),
    "numpy.ndarray": _array("NDArray"),
    "numpy.dtype": _instead("np.dtype or jax.typing.DTypeLike"),
    "jaxtyping._array_types.AbstractArray": _instead(
        'Float[jax.Array, "n"] or Float[np.ndarray, "n"]'
    ),
    "numpy.generic": _instead("float, int or bool; a NumPy scalar is written as one"),
    "pydantic.main.BaseModel": _instead("a frozen dataclass"),
    "builtins.bytes": _instead("str, holding its hex or base64"),
    "builtins.bytearray": _instead("str, holding its hex or base64"),
    "builtins.complex": _instead("tuple[float, float]"),
    "builtins.range": _instead("tuple[int, int, int]"),
    "builtins.type": CALLABLE,
    "builtins.str": _instead("str, or a NewType of it"),
    "builtins.int": _instead("int, or a NewType of it"),
    "builtins.float": _instead("float, or a NewType of it"),
    "builtins.dict": _instead("dict[K, V] or Mapping[K, V]"),
    "builtins.list": _instead("list[T]"),
    "builtins.tuple": _instead("a tuple or a NamedTuple"),
    "collections.deque": _instead("tuple[T, ...] or list[T]"),
    "pathlib.PurePath": _instead("Path"),
    "os.PathLike": _instead("Path"),
    "collections.abc.Callable": CALLABLE,
    "collections.abc.Iterable": _ABSTRACT,
}


def canonical(qualified_name: str) -> str:
    module, _, name = qualified_name.rpartition(".")
    return _RENAMED.get(qualified_name) or f"{_HOMES.get(module, module)}.{name}"


def refusal_for(ancestry: Iterable[str]) -> Refusal:
    """Why a class is refused, given the qualified names of itself and its bases."""
    names = [canonical(name) for name in ancestry]
    if names == ["builtins.object"]:
        return ANY
    return next((refusal for name, refusal in REFUSED.items() if name in names), OTHER_CLASS)


def validates_itself(hook_module: str | None) -> bool:
    """Whether a class brings a custom validator, given where its pydantic hook is defined.

    pydantic's own classes do not count: a `SecretStr`, for one, is written as asterisks.
    """
    return hook_module is not None and hook_module.partition(".")[0] != "pydantic"
