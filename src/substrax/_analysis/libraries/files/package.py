"""The record of paths, files and their formats."""

import posixpath

from substrax._analysis.domain.values import Constant
from substrax._analysis.libraries.files import formats, opening, paths, showing
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.python.package import PACKAGE as PYTHON

PACKAGE = Package(
    {"Files": paths.ROWS + opening.ROWS + formats.ROWS + showing.ROWS},
    builds_on=[PYTHON],
    homes={r"yaml\.(?:loader|cyaml)": "yaml"},
    constants={
        f"{home}.{name}": Constant(getattr(posixpath, name))
        for home in ("os", "os.path")
        for name in ("pardir", "curdir", "sep")
    },
    errors=("json.JSONDecodeError", "json.decoder.", "yaml.", "tomllib.", "tomli.", "toml."),
)
