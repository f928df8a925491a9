"""`substrax check`: runs the analysis, and mypy beside it if a rule needs its types."""

import contextlib

from substrax.cli import _gate, _graph, _report
from substrax.cli._pool import Pool
from substrax.cli._progress import Progress
from substrax.cli._project import Project
from substrax.cli._report import CLEAN, FINDINGS, Failure, give_up
from substrax.cli._results import Results
from substrax.cli._work import Work


def check(project: Project, output_format: str) -> int:
    progress = Progress()
    try:
        results = results_of(project, progress)
    finally:
        progress.clear()
    if results.rows or not results.failures:
        _report.show(sorted(results.rows), output_format)
    _report.warn(sorted(set(results.warnings)))
    _report.tell(results.hidden)
    if results.failures:
        return give_up(list(dict.fromkeys(results.failures)), output_format)
    return FINDINGS if results.rows else CLEAN


def results_of(
    project: Project, progress: Progress, *, is_gated: bool = True, is_only_typed: bool = False
) -> Results:
    """The gate only saves time: without it, mypy is given every module."""
    pool = Pool(progress)
    work = Work(project.search, pool)
    named, graph = _graph.build(project.named, project.search, work.outlines)
    imported = (each for each in graph if project.selection.admits(each.path))
    modules = _graph.one_for_each_file([*named, *imported])
    results = Results(project, modules)
    for module in modules:
        results.add_problems(module.path, graph[module].outline.problems)
    heard = [each for each in modules if not project.config.ignores_errors(each.name)]
    if is_only_typed:
        heard = [each for each in heard if each in named]
    typed = _gate.needing_mypy(heard, graph, work.installed) if is_gated else heard
    with contextlib.ExitStack() as stack:
        wait = None
        if typed:
            from substrax.cli import _mypy

            wait = stack.enter_context(_mypy.started(typed, graph, project))
            pool.gives_way = True
        for module, report in stack.enter_context(
            contextlib.closing(work.reports([] if is_only_typed else heard))
        ):
            results.add_report(module, report)
        if wait:
            messages, complaints, has_failed = wait(progress)
            results.add_from_mypy(messages)
            said = complaints.strip().splitlines()
            results.failures += map(Failure, said or ["mypy ended early"]) if has_failed else []
            results.warnings += [] if has_failed else said
    return results
