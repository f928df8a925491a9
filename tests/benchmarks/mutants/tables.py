"""Prints the scores. `results` is a list of samples, each with its score."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tests.benchmarks.mutants import scratch
from tests.benchmarks.mutants.model import FRAMEWORKS
from tests.benchmarks.timing import print_row

COLUMNS = ("With the driver", "File alone", "False alarms", "Shapes known")


class Score(NamedTuple):
    with_driver: Sequence[bool]
    """For each mutant, whether it was found."""
    alone: Sequence[bool]
    false_alarms: Sequence[str]
    known: Sequence[bool] = ()
    """For each assignment or return of an array, whether its shape is fully known."""
    reasons: Sequence[str] = ()
    faults: Sequence[str] = ()


def print_scores(results):
    _heading("Model", "Framework", *COLUMNS)
    for sample, score in results:
        name = sample.model.name + " (held out)" * sample.model.is_held_out
        print_row(name, sample.model.framework, *_cells([score]))
    _heading("Models", *COLUMNS)
    groups = {name: [s for e, s in results if e.model.framework == name] for name in FRAMEWORKS}
    groups["Tuning"] = [s for e, s in results if not e.model.is_held_out]
    groups["Held out"] = [s for e, s in results if e.model.is_held_out]
    for name, scores in groups.items():
        if scores:
            print_row(name, *_cells(scores))


def print_kinds(results):
    _heading("Edit", *COLUMNS[:2])
    rows = [row for e, s in results for row in zip(e.mutants, s.with_driver, s.alone, strict=True)]
    for kind in sorted({mutant.kind for mutant, _, _ in rows}):
        _, driven, alone = zip(*(row for row in rows if row[0].kind == kind), strict=True)
        print_row(kind, _share(driven), _share(alone))


def print_alarms(results):
    for sample, score in results:
        for line in (*score.false_alarms, *score.faults):
            print(f"{sample.model.name}: {line}")


def print_missed(results, *, alone):
    for sample, score in results:
        found = score.alone if alone else score.with_driver
        for number, mutant in enumerate(sample.mutants):
            if not found[number]:
                print(f"\n{sample.model.name}:{mutant.line}: {mutant.kind}: {mutant.edit}")
                print(f"    {mutant.error}\n    {_copy(sample.model, number, mutant, alone)}")


def print_reasons(results):
    _heading("Shapes lost", "Model", "Reason")
    counts = Counter((e.model.name, reason) for e, s in results for reason in s.reasons)
    for (name, reason), count in counts.most_common():
        print_row(str(count), name, reason)


def _copy(model, number, mutant, alone):
    text = mutant.text if alone else scratch.with_driver_appended(model, mutant.text)
    folder = scratch.cache() / "missed" / f"{model.name}-{number}"
    return scratch.lay_out(model, folder, text) / model.path


def _heading(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def _cells(scores):
    def joined(field):
        return [each for score in scores for each in getattr(score, field)]

    recalls = _share(joined("with_driver")), _share(joined("alone"))
    return *recalls, str(len(joined("false_alarms"))), _share(joined("known"))


def _share(hits):
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "-"
