"""`substrax check`: runs the analysis, and prints what it finds."""

import contextlib
import sys

from substrax._workspace.selection import shown
from substrax.cli import _graph, _report, _summary
from substrax.cli._pool import Pool
from substrax.cli._progress import Progress
from substrax.cli._project import Project
from substrax.cli._report import CLEAN, FINDINGS, Failure, Row, count, give_up
from substrax.cli._results import Results
from substrax.cli._terminal import BOLD, GREEN, Terminal
from substrax.cli._work import Work


def check(
    project: Project, output_format: str, terminal: Terminal | None, *, adds_ignores: bool
) -> int:
    progress = Progress()
    try:
        results = results_of(project, progress)
    finally:
        progress.clear()
    if adds_ignores:
        _add_ignores(results)
    print_rows(results, output_format, terminal)
    if output_format == "text" and (results.rows or not results.failures):
        headline = _report.headline(results.rows)
        print(terminal.paint(BOLD if results.rows else GREEN, headline) if terminal else headline)
        print(*_summary.lines(results), sep="\n")
    return conclude(results, output_format)


def print_rows(results: Results, output_format: str, terminal: Terminal | None) -> None:
    for row in sorted(results.rows):
        if terminal and output_format == "text":
            print(_report.on_a_terminal(row, results.marked(row), terminal))
        else:
            print(_report.FORMATS[output_format](row))


def conclude(results: Results, output_format: str) -> int:
    """Tells of what went wrong, and gives the status."""
    sys.stdout.flush()  # So that a log of both streams keeps their order.
    _report.warn(sorted(set(results.warnings)))
    _report.tell(_summary.unchecked(results))
    if results.failures:
        return give_up(list(dict.fromkeys(results.failures)), output_format)
    return FINDINGS if results.rows else CLEAN


def _add_ignores(results: Results) -> None:
    """The findings of each file that takes its comments become silenced ones."""
    from substrax.cli._rewriting import RefusedError, add_ignores

    by_path: dict[str, list[Row]] = {}
    for row in sorted(results.rows):
        by_path.setdefault(results.rows[row][0].path, []).append(row)
    added: list[int] = []
    for path, rows in by_path.items():
        findings = [each for row in rows for each in results.rows[row]]
        try:
            added.append(add_ignores(path, results.digests[path], findings))
        except RefusedError as error:
            results.failures.append(Failure(f"no comment was added, as {error}", shown(path)))
            continue
        for row in rows:
            del results.rows[row]
            results.silenced[row] = "comments"
    _report.tell([f"Added {count(sum(added), 'ignore comment')} to {count(len(added), 'file')}"])


def results_of(project: Project, progress: Progress) -> Results:
    work = Work(project.search, Pool(progress))
    named, graph = _graph.build(project.named, project.search, work.outlines)
    imported = (each for each in graph if project.selection.admits(each.path))
    modules = _graph.one_for_each_file([*named, *imported])
    results = Results(project, modules)
    for module in modules:
        results.add_problems(module.path, graph[module].outline.problems)
    heard = [each for each in modules if not project.config.ignores_errors(each.name)]
    with contextlib.closing(work.reports(heard)) as reports:
        for module, report in reports:
            results.add_report(module, report)
    results.add_the_moved()
    return results
