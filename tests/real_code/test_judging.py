"""What makes `make real-code` fail."""

import pytest

from tests.real_code.judging import JUDGED, VERDICTS, problems, read_judged
from tests.real_code.scanning import Place, Scan

PLACE = Place("optax", "optax/a.py", 3, "array-shape")
LIST = """findings = [
{package="optax", file="optax/a.py", line=3, code="array-shape", verdict="true", reason="Why"},
]"""


@pytest.mark.parametrize(
    ("name", "places", "faults", "expected"),
    [
        ("optax", [PLACE], [], []),
        ("optax", [PLACE._replace(line=4)], [], ["Unjudged", "Vanished"]),
        ("optax", [PLACE], ["a crash"], ["Fault"]),
        ("flax", [], [], []),
    ],
)
def test_problems(name, places, faults, expected):
    scan = Scan(1, 1, 0.0, dict.fromkeys(places, "a message"), faults)
    assert [each.split(":")[0] for each in problems(name, scan, read_judged(LIST))] == expected


@pytest.mark.parametrize("word", ['"true"', '"Why"', '"optax"'])
def test_a_row_needs_a_verdict_a_reason_and_a_known_package(word):
    with pytest.raises(ValueError, match=r"optax/a\.py"):
        read_judged(LIST.replace(word, '""'))


def test_the_committed_list_can_be_read():
    assert set(read_judged(JUDGED.read_text(encoding="utf-8")).values()) <= set(VERDICTS)
