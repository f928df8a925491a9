"""For the server: what mypy's rules find in the files that stdin lists, as JSON."""

import json
import os
import sys

from substrax._analysis.project.settings import SettingsError
from substrax.cli import _check
from substrax.cli._progress import Progress
from substrax.cli._project import PathsError, Project

_NICENESS = 10


def main() -> int:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        project = Project(*json.load(sys.stdin))
    except (PathsError, SettingsError):
        return 2  # The server says what is wrong with them.
    # The text is read first, so that it is never newer than what mypy saw.
    lines = {each.path: project.files.source(each.name, each.path).lines for each in project.named}
    results = _check.results_of(project, Progress(), is_only_typed=True)
    found = {
        path: ([each[1:5] for each in results.typed if each.path == path], text)
        for path, text in lines.items()
    }
    json.dump(found, sys.stdout)
    sys.stderr.writelines(f"{line}\n" for line in (*results.failures, *results.hidden))
    return 0


if __name__ == "__main__":
    sys.exit(main())
