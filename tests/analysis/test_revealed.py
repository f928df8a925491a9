"""Each `# shape:` comment in `typecheck_cases/revealed` is what the analysis knows of its line.

`# shape: (batch, 10)` gives the shape, and may go on to give the dtype. `# shape: unknown` may go
on with words that the reason must hold.
"""

import re

import pytest

from substrax._analysis.api import analyse
from substrax._analysis.finding import Fact, Span
from tests.support.cases import INSTALLED, sources_in

SOURCES = sources_in("revealed")


def marks_in(text):
    lines = enumerate(text.splitlines(), 1)
    return {n: found[1] for n, line in lines if (found := re.search(r"#\s*shape:\s*(.*)", line))}


def agrees(fact, mark):
    if mark.split()[0] == "unknown":
        has_words = fact.reason and all(word in fact.reason for word in mark.split()[1:])
        return fact.shape is None and bool(has_words)
    return fact.shape is not None and mark in (fact.shape, f"{fact.shape} {fact.dtype}")


@pytest.mark.parametrize("name", SOURCES)
def test_the_marked_shapes_are_known(name):
    source = SOURCES[name]
    report = analyse(source, SOURCES.get, INSTALLED, with_facts=True)
    marks, wrong = marks_in(source.text), []
    for line, mark in marks.items():
        facts = [fact for fact in report.facts if fact.span.line == line]
        if not facts or not all(agrees(fact, mark) for fact in facts):
            known = [(fact.shape, fact.dtype, fact.reason) for fact in facts]
            wrong.append(f"{source.path}:{line}: marked {mark}, known {known}")
    assert marks
    assert not wrong, "\n".join(wrong)
    assert (report.findings, report.faults) == ((), ())


@pytest.mark.parametrize(
    ("known", "mark", "expected"),
    [
        (("(n, 3)", "float32", None), "(n, 3)", True),
        (("(n, 3)", "float32", None), "(n, 3) float32", True),
        (("(n, 3)", "float32", None), "(n, 4)", False),
        (("(n, 3)", "float64 | float32", None), "(n, 3) float64", False),
        (("(n, ?)", None, "a mask"), "unknown", False),
        ((None, None, "a call of load"), "unknown load call", True),
        ((None, None, "a call of load"), "unknown save", False),
        ((None, None, None), "unknown", False),
    ],
)
def test_a_mark_is_held_to_all_that_it_says(known, mark, expected):
    assert agrees(Fact(Span(1, 0, 1, 1), "x", *known), mark) is expected
