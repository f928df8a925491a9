"""Counts the bugs, of those that public projects fixed, which a checker finds before their fix."""

import argparse
import sys
from collections import Counter

from tests.real_bugs.bugs import SETS, bugs_in
from tests.real_bugs.checking import PEERS, CheckerFault, by_substrax
from tests.real_bugs.matching import about, gone
from tests.real_code.home import home


def read_options():
    parser = argparse.ArgumentParser(prog="python -m tests.real_bugs", description=__doc__)
    parser.add_argument("set", nargs="?", choices=SETS, default="tuning", help="default: tuning")
    parser.add_argument("--peers", action="store_true", help="score ty and Pyrefly too")
    parser.add_argument("--missed", action="store_true", help="list the bugs that substrax misses")
    parser.add_argument("--only", default="", metavar="TEXT", help="part of a repository's name")
    options = parser.parse_args()
    if options.missed and options.set != "tuning":
        parser.error("--missed is for the tuning set: no rule may be tuned on the held-out bugs")
    options.bugs = [each for each in bugs_in(options.set) if options.only in each.repository]
    if not options.bugs:
        parser.error(f"no repository of the {options.set} set has {options.only!r} in its name")
    return options


def matches(bug, check):
    """The findings about `bug` that stand at the parent and are gone at the fix."""
    parent, fix = bug.checkouts()
    files = list(bug.lines)
    before = check(parent, files)
    near = about(before, parent, bug.lines)
    return near and [each for each in gone(before, check(fix, files), parent, fix) if each in near]


def score(name, check, bugs):
    """Prints each match. Gives the bugs that were found, and the checker's faults."""
    found, faults = [], []
    for bug in bugs:
        try:
            matched = matches(bug, check)
        except CheckerFault as fault:
            faults.append(f"{name} failed on {bug}, which counts as a miss: {fault}")
            continue
        if matched:
            found.append(bug)
            print(f"{name} finds {bug} ({bug.kind}): {bug.description}")
            print(*(f"    {each}" for each in matched), sep="\n", flush=True)
    return found, faults


def print_table(columns):
    counts = [Counter(bug.kind for bug in bugs) for bugs in columns.values()]
    rows = [
        ["Kind", *columns],
        *([kind, *(each[kind] for each in counts)] for kind in sorted(counts[0])),
        ["Total", *(each.total() for each in counts)],
    ]
    for title, *cells in rows:
        print(f"{title:<12}", *(f"{each:>9}" for each in cells))


def main():
    options = read_options()
    print(f"The code is in {home()}\n")
    columns, faults = {"Bugs": options.bugs}, {}
    for name, check in ({"substrax": by_substrax} | (PEERS if options.peers else {})).items():
        columns[name], faults[name] = score(name, check, options.bugs)
        print()
    if options.missed:
        missed = [each for each in options.bugs if each not in columns["substrax"]]
        for bug in sorted(missed, key=lambda each: each.kind):
            print(f"missed {bug} ({bug.kind}): {bug.description}")
        print()
    print_table(columns)
    sys.stderr.writelines(f"{fault}\n" for each in faults.values() for fault in each)
    # A peer that refuses a project's broken settings is no fault of ours.
    return 1 if faults["substrax"] else 0


if __name__ == "__main__":
    sys.exit(main())
