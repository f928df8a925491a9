"""How many single-edit mistakes in published models are found."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmarks.mutants import held_out, tables, tuning
from tests.benchmarks.mutants.store import sample_of

FLAGS = {
    "--held-out": "also score the models that are set aside",
    "--pyrefly": "score Pyrefly in place of substrax",
    "--missed": "list the mutants missed with the driver, each with a copy that ends in it",
    "--missed-alone": "list the mutants missed in the model's file alone",
    "--reasons": "count what lost a shape",
}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.mutants", description=__doc__)
    parser.add_argument("names", nargs="*", help="only these models or frameworks")
    parser.add_argument("--seed", type=int, default=0)
    for flag, meaning in FLAGS.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    options = parser.parse_args()
    allowed = tuning.MODELS + held_out.MODELS * options.held_out
    known = {name for each in allowed for name in (each.name, each.framework)}
    if unknown := set(options.names) - known:
        parser.error(f"no model {min(unknown)}: choose from {', '.join(sorted(known))}")
    wanted = set(options.names) or known
    return options, [each for each in allowed if wanted & {each.name, each.framework}]


def scored(sample, checker):
    with tempfile.TemporaryDirectory() as temporary:
        return sample, checker.score(sample, Path(temporary).resolve())


def main():
    options, models = parse_arguments()
    checker = import_module(".peer" if options.pyrefly else ".scoring", __package__)
    results = [scored(sample_of(model, options.seed), checker) for model in models]
    if not options.pyrefly:
        tables.print_alarms(results)
    if options.missed or options.missed_alone:
        tables.print_missed(results, alone=options.missed_alone)
    if options.reasons:
        tables.print_reasons(results)
    tables.print_kinds(results)
    tables.print_scores(results)


if __name__ == "__main__":
    main()
