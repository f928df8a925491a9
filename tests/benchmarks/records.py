"""Reading and dumping records, beside the plain pydantic recipe, msgspec and cattrs."""

import enum
import json
import tempfile
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, make_dataclass
from functools import partial
from pathlib import Path

import cattrs.preconf.json
import msgspec
import yaml
from pydantic import TypeAdapter

from substrax.records import dump_record, load_record, read_record, save_record
from tests.benchmarks.timing import best_of, print_row, shown


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    value: float
    samples: tuple[float, ...] | None = None


@dataclass(frozen=True, slots=True)
class History:
    metrics: tuple[Metric, ...]


@dataclass(frozen=True, slots=True)
class Results:
    metrics: dict[str, Metric]


class Activation(enum.Enum):
    RELU = "relu"
    GELU = "gelu"


class Split(enum.StrEnum):
    TRAIN = "train"
    TEST = "test"


def config_of(samples):
    """Five sections of ten fields, which take turns among these types and values."""
    kinds = ([*samples] * 10)[:10]
    section = make_dataclass("Section", [(f"f{i}", k) for i, k in enumerate(kinds)], frozen=True)
    config = make_dataclass("Config", [(f"s{i}", section) for i in range(5)], frozen=True)
    return config(*[section(*map(samples.get, kinds))] * 5)


METRICS = tuple(Metric(f"m{i}", i / 7, (0.2, 0.3)) for i in range(10_000))
SCALARS = {int: 3, float: 0.25, str: "adam", bool: True, tuple[int, ...]: (64, 64)}
ENUMS = {Activation: Activation.GELU, Split | None: Split.TEST}
DICTS = {
    dict[str, float]: {"loss": 1.0, "kl": 0.25},
    dict[int, float]: {1000: 0.1, 5000: 0.01},
    Mapping[Split, int]: {Split.TRAIN: 256, Split.TEST: 512},
}

CASES = {
    "3 fields": Metric("loss", 0.25, (0.2, 0.3)),
    "50 nested fields": config_of(SCALARS),
    "10,000 nested records": History(METRICS),
    "10,000 records in a dict": Results({each.name: each for each in METRICS}),
    "50 fields with enums and small dicts": config_of(SCALARS | ENUMS | DICTS),
    "50 small dicts": config_of(DICTS),
}


def contenders(record):
    cls, data = type(record), dump_record(record)
    adapter, converter = TypeAdapter(cls), cattrs.preconf.json.make_converter()
    convert, to_builtins = msgspec.convert, msgspec.to_builtins
    if to_builtins(record) != to_builtins(record, str_keys=True):
        # Integer keys need this option, which slows each call.
        convert, to_builtins = (partial(each, str_keys=True) for each in (convert, to_builtins))
    reads = {
        "substrax": lambda: read_record(cls, data),
        "recipe": lambda: adapter.validate_json(json.dumps(data), strict=True),
        "msgspec": lambda: convert(data, cls),
        "cattrs": lambda: converter.structure(data, cls),
    }
    assert all(read() == record for read in reads.values())
    dumps = {
        "substrax": lambda: dump_record(record),
        "recipe": lambda: json.loads(adapter.dump_json(record)),
        "msgspec": lambda: to_builtins(record),
        "cattrs": lambda: converter.unstructure(record),
        "dump_python": lambda: adapter.dump_python(record, mode="json"),
    }
    return {"Read": reads, "Dump": dumps}


PARSERS = {
    "yaml": lambda text: yaml.load(text, yaml.CSafeLoader),
    "toml": tomllib.loads,
    "json": json.loads,
}


def against_parser(record, path):
    """The time of `load_record`, as a multiple of reading and parsing the file."""
    save_record(record, path)
    parse = PARSERS[path.suffix[1:]]
    assert load_record(type(record), path) == record
    times = best_of(
        {
            "ours": lambda: load_record(type(record), path),
            "parser": lambda: parse(path.read_text("utf-8")),
        },
        rounds=5,
    )
    return f"{times['ours'] / times['parser']:.2f}x"


if __name__ == "__main__":
    print_row("Job", "Recipe", "substrax", "msgspec", "cattrs", "dump_python")
    for case, record in CASES.items():
        for job, calls in contenders(record).items():
            times = best_of(calls)
            recipe = times.pop("recipe")
            print_row(
                f"{job} {case}",
                shown(recipe),
                *(f"{recipe / each:.1f}x" for each in times.values()),
            )
    print_row("Load", *(each.upper() for each in PARSERS))
    with tempfile.TemporaryDirectory() as folder:
        for case, record in CASES.items():
            print_row(
                case, *(against_parser(record, Path(folder, f"a.{each}")) for each in PARSERS)
            )
