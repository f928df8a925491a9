"""Scans other people's JAX code, and fails on a fault or on a finding that is unjudged or gone."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.real_code.home import home
from tests.real_code.judging import judged_in, problems, summary
from tests.real_code.scanning import scan
from tests.real_code.sets import DEFAULT, SETS, chosen
from tests.real_code.sources import excerpt

_ROW = "{:<52}{:>10}{:>15}{:>10}{:>9}{:>10}"


def read_options():
    parser = argparse.ArgumentParser(prog="python -m tests.real_code", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"a set ({', '.join(SETS)}), a package, or a repository with or without its owner "
        f"(default: {' '.join(DEFAULT)})",
    )
    parser.add_argument("--show", action="store_true", help="print each unjudged finding's source")
    parser.add_argument(
        "--jobs",
        type=int,
        default=os.cpu_count() or 1,
        help="scans at a time (default: one for each core); give 1 to measure seconds",
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        options.sets = chosen(options.names)
    except ValueError as error:
        parser.error(str(error))
    return options


def print_row(title, *scans):
    lines, jax_lines = sum(e.lines for e in scans), sum(e.jax_lines for e in scans)
    seconds, findings = sum(e.seconds for e in scans), sum(len(e.findings) for e in scans)
    unparsed = sum(len(e.unparsed) for e in scans)
    print(_ROW.format(title, f"{lines:,}", f"{jax_lines:,}", unparsed, f"{seconds:.1f}", findings))
    sys.stdout.flush()


def problems_of(project, scanned, judged, options):
    def describe(place):
        related = [f"  see: {each}" for each in scanned.findings[place].related]
        return "\n".join(["", *related, excerpt(project.folder, place), ""]) if options.show else ""

    return problems(project.name, scanned, judged, describe)


def scan_set(title, projects, options):
    """Prints the set's table, and gives its problems."""
    judged, scans, found = judged_in(title), [], []
    print(_ROW.format(f"[{title}]", "Lines", "Importing jax", "Unparsed", "Seconds", "Findings"))
    with ThreadPoolExecutor(options.jobs) as pool:
        for project, scanned in zip(projects, pool.map(scan, projects), strict=True):
            print_row(project.name, scanned)
            scans.append(scanned)
            found += problems_of(project, scanned, judged, options)
    print_row("Total", *scans)
    print(summary([place for each in scans for place in each.findings], judged), end="\n\n")
    return found


def main():
    options = read_options()
    print(f"The code is in {home()}\n")
    found = [e for title in options.sets for e in scan_set(title, options.sets[title], options)]
    print(*found or ["Every finding is judged"], sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
