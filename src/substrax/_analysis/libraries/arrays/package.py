"""The record of NumPy, with the rows that it shares with `jax.numpy`, Dask and Zarr."""

from substrax._analysis.domain import values
from substrax._analysis.libraries.arrays import (
    assorted,
    constructors,
    elementwise,
    indexing,
    inspecting,
    joining,
    linalg,
    products,
    rearranging,
    reductions,
    refusals,
    signals,
)
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.python.package import PACKAGE as PYTHON

_CLASSES = ("ndarray", "generic", "number", "integer", "signedinteger", "floating")


def constants(home: str) -> dict[str, values.Value]:
    numbers = {f"{home}.{name}": values.FLOAT for name in ("pi", "e", "inf", "nan", "euler_gamma")}
    return {**numbers, f"{home}.newaxis": values.PYTHON_NONE}


PACKAGE = Package(
    {
        "Constructors": constructors.ROWS,
        "Elementwise": elementwise.ROWS,
        "Products": products.ROWS,
        "Reductions": reductions.ROWS,
        "Rearranging": rearranging.ROWS,
        "Joining and splitting": joining.ROWS,
        "Indexing": indexing.ROWS,
        "Shapes and dtypes": inspecting.ROWS,
        "Searching, sets and polynomials": assorted.ROWS,
        "Linear algebra": linalg.ROWS,
        "Signals and images": signals.ROWS,
    },
    builds_on=[PYTHON],
    homes={r"numpy\._?core\.(?:fromnumeric|numeric|multiarray|shape_base|einsumfunc)": "numpy"},
    constants=constants("numpy"),
    array_classes={f"numpy.{name}": values.Library.NUMPY for name in _CLASSES},
    errors=("numpy.exceptions.AxisError", "numpy.AxisError", "numpy.linalg.LinAlgError"),
    arrays=values.Library.NUMPY,
    refusals=refusals.REFUSALS,
)
