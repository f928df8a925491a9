"""Seeded annotations, good and bad, as source text, each with a way to make values of it."""

import random
import sys
import types
from collections.abc import Callable
from typing import NamedTuple

PRELUDE = """
import collections
import enum
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from dataclasses import InitVar, dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from math import inf
from pathlib import Path, PurePath
from typing import *
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, PositiveInt, SecretStr

from substrax.records import CustomValidated, read_record
from substrax.typing import JsonValue, PyTree

class Color(enum.Enum):
    RED = "red"
    BLUE = "blue"
class Mode(enum.StrEnum):
    TRAIN = enum.auto()
    RED = enum.auto()
class Level(enum.IntEnum):
    LOW = enum.auto()
    HIGH = enum.auto()
class Rate(enum.Enum):
    SLOW = 0.25
    FAST = 0.75
class Access(enum.Flag):
    READ = 1
    WRITE = 2
class Pair(enum.Enum):
    ONE = (1, 2)
class Point(NamedTuple):
    x: int
    y: float = 0.5
class Options(TypedDict):
    name: str
    size: NotRequired[int]
class Plain:
    size: int
class Model(BaseModel):
    size: int
Id = NewType("Id", int)
Name = NewType("Name", str)
@dataclass(frozen=True)
class Adam:
    lr: float
    kind: Literal["adam"] = "adam"
@dataclass(frozen=True, slots=True)
class Sgd:
    kind: Literal["sgd", "momentum"]
    decay: tuple[float, ...] = ()
@dataclass(frozen=True)
class Untagged:
    lr: float
@dataclass
class Mutable:
    lr: float
@dataclass(frozen=True)
class Seeded:
    seed: InitVar[int]
@dataclass(frozen=True)
class Tree:
    children: "tuple[Tree, ...]" = ()
@dataclass(frozen=True)
class Box[T]:
    item: T
type Twice[T] = tuple[T, T]
type Nested = int | list[Nested]
"""


class Kind(NamedTuple):
    annotation: str
    value: Callable[[random.Random], str]


def _one_of(annotation, *values):
    return Kind(annotation, lambda rng: rng.choice(values))


LEAVES = [
    _one_of("int", "0", "-7", "2**70"),
    _one_of("float", "0.1", "-0.0", "1e300", "inf", "2.0"),
    _one_of("str", "''", "'red'", "'é\\n'", "'1'", "'2024-01-02'"),
    _one_of("bool", "True", "False"),
    _one_of("None", "None"),
    _one_of("datetime", "datetime(2024, 1, 2, 3, 4)", "datetime(1, 1, 1, 0, 0, 0, 7, UTC)"),
    _one_of("date", "date(2024, 2, 29)"),
    _one_of("time", "time(1, 2, 3)", "time(23, tzinfo=timezone(timedelta(hours=-5)))"),
    _one_of("timedelta", "timedelta(400, 1, 1)", "-timedelta(microseconds=1)"),
    _one_of("UUID", "UUID(int=5)"),
    _one_of("Decimal", "Decimal('1.10')", "Decimal('-1E+30')"),
    _one_of("Path", "Path('red')", "Path('/a/b c')"),
    _one_of("JsonValue", "None", "{'a': [1, 2.0, {'b': True}]}", "'x'"),
    _one_of("Color", "Color.RED", "Color.BLUE"),
    _one_of("Mode", "Mode.TRAIN", "Mode.RED"),
    _one_of("Level", "Level.LOW", "Level.HIGH"),
    _one_of("Rate", "Rate.SLOW"),
    _one_of("Access", "Access.READ", "Access.READ | Access.WRITE"),
    _one_of("Literal['red', 'auto']", "'red'", "'auto'"),
    _one_of("Literal['off']", "'off'"),
    _one_of("Literal[1, 3]", "1", "3"),
    _one_of("Literal[True]", "True"),
    _one_of("Literal[Color.BLUE]", "Color.BLUE"),
    _one_of("Point", "Point(1)", "Point(2, 3.0)"),
    _one_of("Options", "{'name': 'a'}", "{'name': 'b', 'size': 2}"),
    _one_of("Id", "4"),
    _one_of("Name", "'n'"),
    _one_of("Adam", "Adam(0.1)"),
    _one_of("Sgd", "Sgd('sgd')", "Sgd('momentum', (0.9,))"),
    _one_of("Untagged", "Untagged(1.5)"),
    _one_of("Tree", "Tree()", "Tree((Tree(), Tree((Tree(),))))"),
    _one_of("Nested", "1", "[1, [2, []]]"),
    _one_of("tuple[()]", "()"),
    _one_of("PositiveInt", "3"),
    _one_of("Annotated[float, Field(ge=0, le=1)]", "0.5", "1.0"),
    _one_of("Annotated[str, Field(min_length=2), 'a note']", "'ab'"),
    _one_of("AwareDatetime", "datetime(2024, 1, 2, tzinfo=UTC)"),
]
BAD_LEAVES = [
    _one_of(annotation, "None")
    for annotation in (
        *("Any", "PyTree", "object", "bytes", "complex", "list", "dict", "tuple", "Box", "Twice"),
        *("Pair", "Plain", "Model", "Mutable", "Seeded", "PurePath", "SecretStr", "type[int]"),
        *("Callable[[int], int]", "Sequence[int]", "Iterable[str]", "MutableMapping[str, int]"),
        *("collections.deque[int]", "collections.OrderedDict[str, int]", "Literal[b'a']"),
        *("tuple[int, *tuple[str, ...]]", "Annotated[int, Field(alias='n')]", "enum.Enum"),
    )
]
_KEYS = [kind for kind in LEAVES if kind.annotation in ("str", "int", "Color", "Name", "Id")]


def _many(template, maker, item):
    def value(rng):
        return f"{maker}([{', '.join(item.value(rng) for _ in range(rng.randrange(3)))}])"

    return Kind(template.format(item.annotation), value)


def _mapping(name, key, item):
    def value(rng):
        pairs = (f"{key.value(rng)}: {item.value(rng)}" for _ in range(rng.randrange(3)))
        return f"{{{', '.join(pairs)}}}"

    return Kind(f"{name}[{key.annotation}, {item.annotation}]", value)


def _filled(annotation, template, *parts):
    return Kind(annotation, lambda rng: template.format(*(part.value(rng) for part in parts)))


def _union(*members):
    spelled = ", ".join(member.annotation for member in members)
    return Kind(f"Union[{spelled}]", lambda rng: rng.choice(members).value(rng))


def kind(rng, depth=2, bad=0.05):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(BAD_LEAVES if rng.random() < bad else LEAVES)
    a, b, c = (kind(rng, depth - 1, bad) for _ in range(3))
    key = rng.choice(_KEYS if rng.random() < 0.7 else LEAVES)
    return rng.choice(
        [
            _many("list[{}]", "list", a),
            _many("tuple[{}, ...]", "tuple", a),
            rng.choice([_many("set[{}]", "set", a), _many("frozenset[{}]", "frozenset", a)]),
            _mapping(rng.choice(["dict", "Mapping"]), key, a),
            _filled(f"tuple[{a.annotation}, {b.annotation}]", "({}, {})", a, b),
            _filled(f"Twice[{a.annotation}]", "({}, {})", a, a),
            _filled(f"Box[{a.annotation}]", "Box({})", a),
            _union(a, _one_of("None", "None")),
            _union(a, b),
            _union(a, b),
            _union(a, b, c),
        ]
    )


def source_of(kinds):
    """A module in which record `R<i>` has one field, `value`, of the i-th kind."""
    records = (
        f"@dataclass(frozen=True)\nclass R{index}:\n    value: {each.annotation}\n"
        for index, each in enumerate(kinds)
    )
    return PRELUDE.lstrip() + "".join(records)


def imported(source, name):
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    return module


def supported_records(seed, count, name):
    """Of `count` generated records, those that the runtime accepts, each with a value maker."""
    from substrax.records import UnsupportedAnnotationError, record_schema

    rng = random.Random(seed)
    kinds = [kind(rng, bad=0) for _ in range(count)]
    module = imported(source_of(kinds), name)
    for index, each in enumerate(kinds):
        cls = getattr(module, f"R{index}")
        try:
            record_schema(cls)
        except UnsupportedAnnotationError:
            continue
        yield cls, each.annotation, lambda c=cls, k=each: c(eval(k.value(rng), vars(module)))


_WRONG = [None, True, 0, 1, 3, -1, 0.25, 1.0, "", "red", "1", "x", [], [1], [[]], {}, {"a": 1}]


def mutated(rng, data):
    """JSON with one value replaced, removed or added, somewhere inside."""
    if isinstance(data, dict | list) and data and rng.random() < 0.8:
        copy = data.copy()
        step = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        action = rng.random()
        if action < 0.1:
            del copy[step]
        elif action < 0.2:
            copy = [*copy, 1] if isinstance(copy, list) else copy | {"extra": 1}
        else:
            copy[step] = mutated(rng, copy[step])
        return copy
    return rng.choice(_WRONG)
