"""Each library is one line and one record, which is loaded only when it is needed."""

import subprocess
import sys

from substrax._analysis.libraries import table


def test_each_row_is_found_from_its_own_name_alone():
    assert [name for name, row in table.every_row().items() if table.row(name) is not row] == []


def test_only_the_libraries_that_the_code_imports_are_loaded():
    program = """
import sys
from substrax._analysis.api import analyse
from substrax._analysis.project.source import Source
text = "import numpy as np\\nnp.ones(2) + np.ones(3)"
assert analyse(Source("a", "a.py", text), lambda name: None).findings
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    folders = {name.split(".")[3] for name in loaded if "._analysis.libraries." in name}
    assert "arrays" in folders
    assert folders.isdisjoint({"jax", "flax", "equinox", "einops", "optax", "chex"})
