"""Scores `substrax plan` on launches of public training projects, judged by really tracing them.

It fails on a fault, on a finding in a launch that runs, and on a count that is not jax's.
"""

import argparse
import sys

from tests.launches import held_out, truth, tuning
from tests.launches.environments import python_of
from tests.launches.scoring import results_of, shares

SETS = {"tuning": tuning.PROJECTS, "held-out": held_out.PROJECTS}
_ROW = "{:<36}{:>16}{:>16}{:>16}{:>16}"


def read_options(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m tests.launches", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a set, tuning (the default) or held-out, and then any of its projects",
    )
    parser.add_argument("--missed", action="store_true", help="show each miss")
    parser.add_argument(
        "--trace", action="store_true", help="do not score: run the launches that have no outcome"
    )
    options = parser.parse_intermixed_args(arguments)
    names = options.names
    options.title = names.pop(0) if names and names[0] in SETS else "tuning"
    known = {each.name: each for each in SETS[options.title]}
    for name in names:
        if name not in known:
            parser.error(f"the {options.title} set has no {name}. It has {', '.join(known)}")
    options.projects = [known[name] for name in names or known]
    return options


def print_row(title, results):
    cells = (f"{n}/{of} ({n / of:.0%})" if of else "-" for n, of in shares(results))
    print(_ROW.format(title, *cells), flush=True)


def _real_outcome(result):
    if not result.raises:
        return [f"runs, with {result.outcome['parameters']} parameters"]
    log = result.log.read_text() if result.log.exists() else ""
    kind = result.outcome["raises"]
    messages = [e for e in log.splitlines() if e.partition(":")[0].endswith(kind) or "error: " in e]
    source = [f"output: {result.log}"] if log else []
    return [f"raises {kind} at {result.outcome['at']}", *(e[:300] for e in messages[:1]), *source]


def print_result(name, result):
    verdict = "; ".join(result.errors) or ("not found" if result.raises else "not counted")
    findings = ("{file}:{line}: {message} [{code}]".format(**e) for e in result.plan.findings)
    print(f"\n{name}: {result.label}")
    for line in (verdict, *_real_outcome(result), *findings, result.command):
        print(f"  {line}")


def score(options):
    outcomes, named = truth.recorded(options.title), []
    print(_ROW.format(f"[{options.title}]", "Found", "Flagged", "Counts given", "Counts equal"))
    for project in options.projects:
        python = python_of(project.environment)
        results = list(results_of(project, outcomes.get(project.name, {}), python))
        print_row(project.name, results)
        named += [(project.name, each) for each in results]
    print_row("Total", [each for _, each in named])
    for name, result in named:
        if result.errors or (options.missed and result.is_missed):
            print_result(name, result)
    return not any(each.errors for _, each in named)


def main():
    options = read_options()
    has_passed = truth.trace(options.title, options.projects) if options.trace else score(options)
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
