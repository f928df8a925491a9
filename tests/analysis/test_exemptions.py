"""Each exemption keeps its own case quiet, and nothing else does."""

import ast

import pytest

from substrax._analysis.api import analyse
from substrax._analysis.rules.exemptions import EXEMPTIONS
from tests.support.cases import INSTALLED, sources_in

[SOURCE] = sources_in("exemptions").values()


def reported():
    lines = [each.span.line for each in analyse(SOURCE, lambda _: None, INSTALLED).findings]
    functions = (each for each in SOURCE.body if isinstance(each, ast.FunctionDef))
    return {e.name for e in functions if any(e.lineno <= line <= e.end_lineno for line in lines)}


def test_each_has_a_loud_twin():
    assert reported() == {f"loud_{each.__name__}" for each in EXEMPTIONS}


@pytest.mark.parametrize("exemption", [*EXEMPTIONS], ids=lambda each: each.__name__)
def test_without_it_its_quiet_case_is_reported(exemption, monkeypatch):
    before = reported()
    monkeypatch.delitem(EXEMPTIONS, exemption)
    gained = {name.removeprefix("test_") for name in reported() - before}
    assert gained == {f"quiet_{exemption.__name__}"}
