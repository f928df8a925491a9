"""Draws a model's mutants, and keeps those that raise."""

import ast
import random
import tempfile
from collections import defaultdict
from pathlib import Path

from jax import errors

from tests.benchmarks.mutants import running
from tests.benchmarks.mutants.edits import applied, edits_of
from tests.benchmarks.mutants.scratch import lay_out

MOST = 18
TRIES_AT_A_PLACE = 2
# A badly made edit raises the first two, and tracing the others, where a real run might pass.
NOT_THE_MODELS = (
    NameError,
    SyntaxError,
    errors.ConcretizationTypeError,
    errors.TracerArrayConversionError,
    errors.TracerIntegerConversionError,
)


def draw(model, seed):
    """The kinds take turns, so that the commonest does not crowd out the others."""
    with tempfile.TemporaryDirectory() as temporary:
        running.prepare(model, lay_out(model, Path(temporary)))
        places = _places(model, random.Random(f"{model.name} {seed}"))
        turns, mutants = [_raising(model, each) for each in places], []
        while turns and len(mutants) < MOST:
            kind = turns.pop(0)
            if mutant := next(kind, None):
                mutants.append(mutant)
                turns.append(kind)
        return {"array_lines": running.array_lines(model), "mutants": mutants}


def _places(model, chance):
    """For each kind, the edits at each place that the driver reaches, all shuffled."""
    reached, kinds = running.lines_run(model), defaultdict(lambda: defaultdict(list))
    edits = list(edits_of(model.text))
    for edit in chance.sample(edits, len(edits)):
        if reached.intersection(range(edit.node.lineno, edit.node.end_lineno + 1)):
            kinds[edit.kind][edit.node].append(edit)
    return [chance.sample(list(each.values()), len(each)) for each in kinds.values()]


def _raising(model, places):
    for edits in places:
        judged = (_judged(model, edit) for edit in edits[:TRIES_AT_A_PLACE])
        if mutant := next(filter(None, judged), None):
            yield mutant


def _judged(model, edit):
    text = applied(model.text, edit)
    error = running.error_of(model, text)
    if error is None or isinstance(error, NOT_THE_MODELS):
        return None
    return {
        "kind": edit.kind,
        "line": edit.node.lineno,
        "edit": f"{ast.unparse(edit.node)}  =>  {ast.unparse(edit.replacement)}",
        "error": f"{type(error).__name__}: {' '.join(str(error).split())[:240]}",
        "text": text,
    }
