"""Rewriting the cases in a way that keeps their meaning never changes what is found."""

import os
import re
from functools import cache
from random import Random
from types import SimpleNamespace

import pytest

from substrax._analysis.api import analyse
from substrax._spec.codes import Code
from tests.support.cases import INSTALLED, sources_in
from tests.support.checkers import CASES, HAZARDS
from tests.support.rewriting.commenting import add_comments, add_docstrings
from tests.support.rewriting.moving import move_functions
from tests.support.rewriting.padding import add_distractions, add_unrelated_code
from tests.support.rewriting.program import Module
from tests.support.rewriting.renaming import rename
from tests.support.rewriting.reordering import reorder
from tests.support.rewriting.respelling import respell_imports
from tests.support.rewriting.wrapping import wrap_functions

SEEDS = range(int(os.environ.get("SUBSTRAX_FUZZ", "1")))
# Comments come last, because the trees that the others rewrite do not hold them.
STEPS = (
    *(move_functions, rename, reorder, respell_imports),
    *(wrap_functions, add_unrelated_code, add_distractions, add_docstrings, add_comments),
)
REWRITES = {step.__name__: (step,) for step in STEPS} | {"all_together": STEPS}


def parsed(sources):
    return {name: Module.parse(source) for name, source in sources.items()}


def written(program):
    return {name: module.written() for name, module in program.items()}


def findings_in(program):
    """The message for each statement and code."""
    sources, found = {name: module.source for name, module in program.items()}, {}
    for module in program.values():
        report = analyse(module.source, sources.get, INSTALLED)
        assert not report.faults, module.source.path
        found |= {(*place_of(e, module, program), e.code): e.message for e in report.findings}
    return found


def place_of(finding, module, program):
    """A hazard in another module's function is reported at the call, and names its own line."""
    if finding.home:
        home = next(each for each in program.values() if each.source.path == finding.home.path)
        return home.origin_at(finding.home.span)
    if finding.message.startswith("Another method"):  # It is on the later of the two.
        return module.source.path, 0, 0
    elsewhere = re.search(r"\(on line (\d+) of ([\w.]+)\)", finding.message)
    if not elsewhere or finding.code.replace("-", "_") not in (*HAZARDS, "runtime_error"):
        return module.origin_at(finding.span)
    module, line = program[elsewhere[2]], int(elsewhere[1])
    text = module.source.text.split("\n")[line - 1]
    return module.origin_at(SimpleNamespace(line=line, column=len(text) - len(text.lstrip())))


@cache
def cases():
    """Those of every rule that the analysis runs, and what is found in them as they stand."""
    sources, found = {}, {}
    for code in Code:
        folder = code.replace("-", "_")
        if folder.startswith(("checkpoint_", "record_field")):
            continue  # A decorator, or the order of attributes, is part of what these judge.
        in_folder = sources_in(folder)
        findings = findings_in(parsed(in_folder))
        if folder.startswith("array_") or any(key[-1] == code for key in findings):
            sources |= in_folder
            found |= findings
    return sources, found


@cache
def plain():
    """The cases without their comments and layout, which every rewrite loses."""
    program = written(parsed(cases()[0]))
    return {name: module.source.text for name, module in program.items()}, findings_in(program)


def rewritten(steps, seed):
    program, random = parsed(cases()[0]), Random(seed)
    for step in steps:
        step(program, random)
        program = written(program)
    return program


def differences(before, after):
    sides = (("lost", before, after), ("gained", after, before))
    return [
        f"{title}: {key[0]}:{key[1]} [{key[-1]}] {these[key]}"
        for title, these, those in sides
        for key in sorted(these.keys() - those.keys())
    ]


def test_each_folder_of_array_cases_has_findings_to_compare():
    folders = {path.name for path in CASES.glob("array_*")}
    assert folders
    assert folders <= {key[-1].replace("-", "_") for key in plain()[1]}


def test_the_findings_stay_without_comments_and_layout():
    wrong = differences(cases()[1], plain()[1])
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", REWRITES)
def test_the_findings_stay(name, seed, tmp_path):
    program, (texts, before) = rewritten(REWRITES[name], seed), plain()
    changed = [each for each, text in texts.items() if program[each].source.text != text]
    assert len(changed) >= len(texts) / 3
    for module in program.values():
        compile(module.source.text, module.source.path, "exec")
        (tmp_path / f"{module.source.name}.py").write_text(module.source.text, encoding="utf-8")
    after = findings_in(program)
    # A clock that has been added to a traced function is rightly reported.
    clocks = {key for key, text in after.items() if "added" in key[0] and '"time.' in text}
    wrong = differences(before, {key: after[key] for key in after.keys() - clocks})
    assert not wrong, "\n".join([*wrong, f"The rewritten cases are in {tmp_path}"])
