"""The dtypes by name, and the classes and groups that stand for several of them."""

type Names = frozenset[str]

# Within a kind, a list of numbers becomes the first dtype that the annotation allows.
SIGNED = ("int64", "int32", "int16", "int8", "int4", "int2", "int1")
UNSIGNED = tuple(f"u{name}" for name in SIGNED)
FLOATS = (
    *("float64", "float32", "longdouble", "float16", "bfloat16"),
    *(f"float8_{each}" for each in ("e4m3fn", "e5m2", "e3m4", "e4m3", "e5m3fnu", "e8m0fnu")),
    *(f"float8_{each}fnuz" for each in ("e4m3", "e5m2", "e4m3b11")),
    *("float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"),
)
COMPLEX = ("complex128", "complex64", "clongdouble", "complex32", "bcomplex32")
NUMBERS = (*SIGNED, *UNSIGNED, *FLOATS, *COMPLEX)
OTHERS = ("bool", "str", "bytes", "datetime64", "timedelta64", "object", "void", "key")
"""Each covers every width, unit or layout of its kind."""

GROUPS: dict[str, Names] = {
    name: frozenset(members)
    for name, members in {
        "Bool": ("bool",),
        "SignedInteger": SIGNED,
        "UnsignedInteger": UNSIGNED,
        "Integer": SIGNED + UNSIGNED,
        "Float": FLOATS,
        "Complex": COMPLEX,
        "Inexact": FLOATS + COMPLEX,
        "Number": NUMBERS,
        "Key": ("key",),
    }.items()
}
ALL: Names = frozenset((*NUMBERS, *OTHERS))

_SYNONYMS = {
    **{f"{name}_": name for name in ("bool", "str", "bytes", "object")},
    **{"half": "float16", "single": "float32", "double": "float64"},
    **{"csingle": "complex64", "cdouble": "complex128"},
    **{"float128": "longdouble", "complex256": "clongdouble"},
    **{"byte": "int8", "short": "int16", "intc": "int32", "longlong": "int64"},
    **{"ubyte": "uint8", "ushort": "uint16", "uintc": "uint32", "ulonglong": "uint64"},
    **{"datetime": "datetime64", "timedelta": "timedelta64", "prng_key": "key"},
}
BY_CLASS: dict[str, Names] = {
    **{name: frozenset({name}) for name in ALL},
    **{synonym: frozenset({name}) for synonym, name in _SYNONYMS.items()},
    **GROUPS,
    **dict.fromkeys(("int", "integer"), GROUPS["Integer"]),
    **dict.fromkeys(("float", "floating"), GROUPS["Float"]),
    **dict.fromkeys(("complex", "complexfloating"), GROUPS["Complex"]),
    "signedinteger": GROUPS["SignedInteger"],
    "unsignedinteger": GROUPS["UnsignedInteger"],
    "inexact": GROUPS["Inexact"],
    "number": GROUPS["Number"],
    "character": frozenset({"str", "bytes"}),
    "flexible": frozenset({"str", "bytes", "void"}),
    "generic": ALL,
}
"""What a class of one of `HOMES` allows, by its own name."""

HOMES = frozenset({"builtins", "datetime", "numpy", "jax", "ml_dtypes", "substrax"})


def describe(names: Names) -> str:
    """The shortest way to name a set of dtypes in a message."""
    parts: list[str] = []
    for group, members in sorted(GROUPS.items(), key=lambda each: -len(each[1])):
        if len(members) > 1 and members <= names:
            parts.append(group)
            names -= members
    return " | ".join([*parts, *(name for name in (*NUMBERS, *OTHERS) if name in names)])
