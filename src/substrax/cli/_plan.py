"""`substrax plan`: follows one launch, and prints its findings and what it will need."""

import json
import os
from collections.abc import Sequence

from substrax._analysis import api
from substrax._analysis.finding import printable
from substrax._analysis.project.files import NOTEBOOK
from substrax._analysis.project.modules import Search
from substrax._analysis.project.scripts import Command
from substrax.cli import _check, _plan_data, _plan_text, _report
from substrax.cli._project import PathsError, Project
from substrax.cli._results import Results
from substrax.cli._terminal import BOLD, GREEN, Terminal

_TRUE_TO_JAX = ("y", "yes", "t", "true", "on", "1")


def run(
    words: Sequence[str],
    devices: int | None,
    python: str | None,
    output_format: str,
    terminal: Terminal | None,
) -> int:
    path, *arguments = words[1:] if words[0] == "--" else words
    if os.path.isdir(path) or path.endswith(NOTEBOOK):
        raise PathsError(f"{path}: this is no script. Name the Python file that you would run")
    project = Project([path], python)
    (module,) = project.named
    script = project.files.source(module.name, module.path)
    results = Results(project, [module])
    if script.problems:
        results.add_problems(module.path, script.problems)
        return _check.conclude(results, output_format)

    # Python looks in the script's own folder first, even if that is a package.
    folders = [module.root, *project.search.project]
    search = Search(project.files, folders, project.environment)
    find = search.finder(os.path.dirname(module.path))
    devices = devices or project.settings.of_file(module.path).devices
    has_x64 = os.environ.get("JAX_ENABLE_X64", "").lower() in _TRUE_TO_JAX
    command = Command(arguments, os.getcwd(), devices, has_x64=has_x64)
    report, plan = api.plan(script, find, search.versions(module.path), command)
    results.add_report(module, report)
    results.add_the_moved()
    data = _plan_data.of(plan, report, devices)
    if output_format == "json":
        print(json.dumps({"findings": [*map(_report.as_data, sorted(results.rows))], **data}))
    else:
        _check.print_rows(results, output_format, terminal)
        headline = _report.headline(results.rows)
        print(terminal.paint(BOLD if results.rows else GREEN, headline) if terminal else headline)
        print(*map(printable, _plan_text.lines(data)), sep="\n")
    return _check.conclude(results, output_format)
