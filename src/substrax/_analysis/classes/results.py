"""What the functions and methods of the standard library, and a few of NumPy, return."""

_PATH_METHODS = "resolve absolute expanduser joinpath relative_to with_name with_suffix with_stem"
_SET_METHODS = "union intersection difference symmetric_difference"
_ARRAY_MAKERS = "array asarray zeros ones empty full arange linspace eye stack concatenate"

ITEMS = "items"
"""In `CALLS`: the class has as its argument the items of the call's first."""

CALLS: dict[str, tuple[str, ...]] = {
    **{f"builtins.{e}": (e, ITEMS) for e in ("list", "tuple", "set", "frozenset")},
    **{f"numpy.{e}": ("numpy.ndarray",) for e in _ARRAY_MAKERS.split()},
    **{f"numpy.{e}_like": ("numpy.ndarray",) for e in ("zeros", "ones", "empty", "full")},
    **{f"builtins.{e}": ("int",) for e in ("len", "hash", "id", "ord")},
    **dict.fromkeys(("builtins.repr", "json.dumps"), ("str",)),
    **dict.fromkeys(
        ("pickle.dumps", "os.urandom", "base64.b64encode", "zlib.compress"), ("bytes",)
    ),
    **dict.fromkeys(("uuid.uuid1", "uuid.uuid3", "uuid.uuid4", "uuid.uuid5"), ("uuid.UUID",)),
    "builtins.sorted": ("list", ITEMS),
    "builtins.iter": ("collections.abc.Iterator", ITEMS),
    "builtins.reversed": ("builtins.reversed", ITEMS),
    "builtins.open": ("io.IOBase",),
    "collections.deque": ("collections.deque", ITEMS),
    "numpy.random.default_rng": ("numpy.random.Generator",),
    "numpy.random.permutation": ("numpy.ndarray",),
    "substrax.dump_record": ("dict",),
}
SAME_AS_ARGUMENT = frozenset({"copy.copy", "copy.deepcopy", "copy.replace", "dataclasses.replace"})

SAME = "same"
# By a class and a method, class method or property of it.
MEMBERS = {
    **{("pathlib.PurePath", e): SAME for e in (*_PATH_METHODS.split(), "parent", "cwd", "home")},
    **{("collections.abc.AbstractSet", e): SAME for e in _SET_METHODS.split()},
    **{
        ("datetime.date", e): SAME
        for e in ("now", "utcnow", "today", "fromtimestamp", "fromisoformat", "strptime", "replace")
    },
    ("collections.abc.Iterable", "copy"): SAME,
    ("datetime.datetime", "date"): "datetime.date",
    ("datetime.datetime", "time"): "datetime.time",
    ("pathlib.PurePath", "read_bytes"): "bytes",
    ("builtins.str", "encode"): "bytes",
    ("builtins.bytes", "fromhex"): "bytes",
    ("numpy.ndarray", "tobytes"): "bytes",
    ("numpy.ndarray", "astype"): SAME,
    ("numpy.ndarray", "dtype"): "numpy.dtype",
    ("numpy.random._generator.Generator", "permutation"): "numpy.ndarray",
    ("collections.abc.Mapping", "keys"): "collections.abc.KeysView",
    ("collections.abc.Mapping", "values"): "collections.abc.ValuesView",
    ("collections.abc.Mapping", "items"): "collections.abc.ItemsView",
}
