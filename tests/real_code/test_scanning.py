"""What a scan makes of the command's output."""

import json
from subprocess import CompletedProcess

import pytest

from tests.real_code.packages import Package
from tests.real_code.repository import Repository
from tests.real_code.scanning import Place, scan, unchecked
from tests.real_code.sources import excerpt
from tests.support import checkers

WRONG = "import numpy as np\nnp.ones(2) + np.ones(3)\n"
PACKAGE = Package("small", "1.0")
REPOSITORY = Repository("someone/small", "0" * 40)


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": ""}, *code]})


def test_a_scan_starts_cold_and_places_its_findings():
    checkers.write(PACKAGE.folder, {"small/a.py": WRONG})
    scan(PACKAGE)
    [kept, *_] = PACKAGE.folder.glob(".substrax_cache/analysis/[0-9a-f]*")
    left_over = kept.with_name("left over")
    left_over.touch()
    found = scan(PACKAGE)
    assert not left_over.exists()
    assert ([*found.findings], found.faults) == (
        [Place("small", "small/a.py", 2, "array-shape")],
        [],
    )


def test_what_does_not_parse_is_counted_and_the_rest_is_checked():
    checkers.write(REPOSITORY.folder, {"a.ipynb": notebook("def f(:", WRONG), "b.py": "def f(:\n"})
    found = scan(REPOSITORY)
    assert (found.unparsed, found.faults) == ({"a.ipynb", "b.py"}, [])
    [place] = found.findings
    assert place == Place("someone/small", "a.ipynb#3", 2, "array-shape")
    assert ">    2 np.ones(2) + np.ones(3)" in excerpt(REPOSITORY.folder, place)


@pytest.mark.parametrize(
    ("status", "complaint"),
    [
        (2, "broken.py:1: substrax failed to analyse this file"),
        (2, "whole.py:1: some other reason"),
        (2, "a worker died"),
        (-9, "broken.py:1: invalid syntax"),
    ],
)
def test_any_other_failure_is_a_fault(tmp_path, status, complaint):
    checkers.write(tmp_path, {"broken.py": "def f(:", "whole.py": WRONG})
    said = f"substrax could not check:\n  broken.py:1: invalid syntax\n  {complaint}\n"
    unparsed, [fault] = unchecked(tmp_path, CompletedProcess([], status, "", said))
    assert unparsed == {"broken.py"}
    assert complaint in fault
