"""What makes `make real-code` fail, and what it scans."""

import pytest

from tests.real_code.judging import judged_in, problems, read_judged, summary
from tests.real_code.repositories import HELD_OUT, RESEARCH
from tests.real_code.scanning import Place, Said, Scan
from tests.real_code.sets import SETS, chosen

PLACE = Place("optax", "optax/a.py", 3, "array-shape")
ROW = '{file="optax/a.py", line=3, code="array-shape", verdict="bug", reason="Why"},'
LIST = f'"optax" = [{ROW}]'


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
    scan = Scan(1, 1, 0.0, dict.fromkeys(places, Said("a message")), {"broken.py"}, faults)
    found = problems(name, scan, read_judged(LIST, {"optax"}))
    assert [each.split(":")[0] for each in found] == expected


@pytest.mark.parametrize("word", ['"bug"', '"Why"', '"optax"'])
def test_a_row_needs_a_verdict_a_reason_and_a_known_project(word):
    with pytest.raises(ValueError, match=r"optax/a\.py"):
        read_judged(LIST.replace(word, '""'), {"optax"})


def test_a_place_is_judged_once():
    with pytest.raises(ValueError, match="twice"):
        read_judged(LIST.replace(ROW, ROW * 2), {"optax"})


@pytest.mark.parametrize("title", SETS)
def test_the_committed_lists_can_be_read(title):
    assert {place.project for place in judged_in(title)} <= {each.name for each in SETS[title]}


def test_the_share_worth_fixing_is_of_all_that_was_found():
    places = [PLACE._replace(line=line) for line in range(5)]
    judged = dict(
        zip(
            [*places[:3], PLACE._replace(line=9)],
            ["bug", "annotation", "meant", "bug"],
            strict=True,
        )
    )
    assert summary(places, judged) == (
        "1 bug, 1 annotation, 0 harmless, 1 meant, 0 false, 2 unjudged. Worth fixing: 2 of 5 (40%)"
    )


def test_the_held_out_set_is_scanned_only_when_asked_for():
    assert [*chosen([])] == ["research", "packages"]
    assert chosen(["held-out"]) == {"held-out": [*HELD_OUT]}


def test_projects_are_chosen_by_name():
    found = chosen(["purejaxrl", "homerjed/sbgm", "optax"])
    assert {title: [each.name for each in found[title]] for title in found} == {
        "research": ["luchris429/purejaxrl", "homerjed/sbgm"],
        "packages": ["optax"],
    }
    with pytest.raises(ValueError, match="no optix; choose from research"):
        chosen(["optix"])


def test_the_held_out_repositories_have_other_owners():
    tuned, held_out = ({e.name.split("/")[0] for e in each} for each in (RESEARCH, HELD_OUT))
    assert tuned.isdisjoint(held_out)
