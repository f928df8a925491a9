"""Checking, writing, reading and importing arrays, beside other libraries and the floor."""

import base64
import json
import subprocess
import sys

import jaxtyping
import numpy as np
import numpydantic

from substrax.arrays import NDArray, Shape
from substrax.records import dump_record, read_record
from tests.benchmarks.timing import best_of, print_row, shown
from tests.support.arrays import model_of, record_of

OURS = NDArray[Shape["*", 4], np.float32]
THEIRS = numpydantic.NDArray[numpydantic.Shape["*", 4], np.float32]


def compare(title, contenders):
    times = best_of(contenders)
    ours = times.pop("substrax")
    print_row(title, shown(ours), ", ".join(f"{ours / t:.2f}x {name}" for name, t in times.items()))


def checks(rows):
    array, jaxtyped = np.zeros((rows, 4), "f4"), jaxtyping.Float32[np.ndarray, "_ 4"]
    return {
        "substrax": lambda: isinstance(array, OURS),
        "jaxtyping": lambda: isinstance(array, jaxtyped),
        "numpydantic": lambda: isinstance(array, THEIRS),
    }


def importing(modules):
    return lambda: subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)


def main():
    array = np.random.default_rng(0).random((250_000, 4), "f4")
    record, ours, theirs = record_of(OURS)(array), model_of(OURS), model_of(THEIRS)
    text, plain = json.dumps(dump_record(record)), json.dumps(base64.b64encode(array).decode())
    print_row("Job", "substrax", "Time, as a multiple of")
    compare("`isinstance`, 4 values", checks(1))
    compare("`isinstance`, 40M values", checks(10**7))
    compare("A model", {"substrax": lambda: ours(a=array), "numpydantic": lambda: theirs(a=array)})
    dumps = {
        "substrax": lambda: json.dumps(dump_record(record)),
        "base64": lambda: json.dumps(base64.b64encode(array).decode()),
    }
    compare("1M float32 to JSON text", dumps)
    loads = {
        "substrax": lambda: read_record(type(record), json.loads(text)),
        "base64": lambda: np.frombuffer(base64.b64decode(json.loads(plain)), "f4"),
    }
    compare("1M float32 from JSON text", loads)
    imports = {"substrax": "substrax.arrays", "numpy and pydantic": "numpy, pydantic"}
    compare("Import", {name: importing(modules) for name, modules in imports.items()})


if __name__ == "__main__":
    main()
