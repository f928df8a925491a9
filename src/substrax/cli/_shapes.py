"""`substrax shapes`: what the analysis knows at each assignment and return."""

import os

from substrax._analysis.finding import Fact, printable
from substrax._workspace import launchers
from substrax._workspace.selection import shown
from substrax.cli import _report
from substrax.cli._project import PathsError, Project
from substrax.cli._results import Results


def show(path: str, python: str | None) -> int:
    from substrax._analysis.api import analyse

    if os.path.isdir(path):
        raise PathsError(f"{path}: this is a folder. Name one Python file or notebook")
    project = Project([path], python)
    (module,) = project.named
    source = project.files.source(module.name, module.path)
    find, versions = project.search.finder(module.root), project.search.versions(module.path)
    others = launchers.of(project, module)
    report = analyse(source, find, versions, with_facts=True, others=others)
    places = ((source.place(each.span.line), each) for each in sorted(report.facts, key=_start))
    lines = [
        f"{_report.where(shown(module.path), place.cell, place.line)}: {_described(fact)}"
        for place, fact in places
        if place.text  # The others are on lines that were added to a notebook.
    ]
    results = Results(project, [module])
    results.add_problems(module.path, source.problems)
    results.add_report(module, report._replace(findings=()))
    if lines or not results.failures:
        print("\n".join(map(printable, lines)) or "No arrays")
    _report.warn(results.warnings)
    return _report.give_up(results.failures) if results.failures else _report.CLEAN


def _start(fact: Fact) -> tuple[int, int]:
    return fact.span[:2]


def _described(fact: Fact) -> str:
    known = " ".join(filter(None, [fact.shape, fact.dtype])) or "unknown"
    return f"{fact.subject}: {known}" + (f"  # {fact.reason}" if fact.reason else "")
