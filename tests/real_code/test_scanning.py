"""What a scan makes of the command's output."""

import pytest

from tests.real_code.packages import Package
from tests.real_code.scanning import Place, scan
from tests.support import checkers

WRONG = "import numpy as np\nnp.ones(2) + np.ones(3)\n"


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBSTRAX_REAL_CODE", str(tmp_path))
    return Package("small", "1.0")


def test_a_scan_starts_cold_and_places_its_findings(package):
    checkers.write(package.folder, {"small/a.py": WRONG})
    scan(package)
    [kept, *_] = package.folder.glob(".substrax_cache/analysis/[0-9a-f]*")
    left_over = kept.with_name("left over")
    left_over.touch()
    found = scan(package)
    assert not left_over.exists()
    assert ([*found.findings], found.faults) == (
        [Place("small", "small/a.py", 2, "array-shape")],
        [],
    )


def test_a_file_that_is_not_checked_is_a_fault(package):
    checkers.write(package.folder, {"small/a.py": WRONG, "small/b.py": "def f(:"})
    [fault] = scan(package).faults
    assert "small/b.py:1" in fault
