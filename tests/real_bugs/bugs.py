"""Bugs that public JAX projects fixed in their own history, and how they were chosen.

The history of each project was searched for commits that are not merges, change at most twelve
lines in one or two Python files or notebooks, one of which imports JAX or a library of it, and have
a subject that speaks of a fix, or of shapes, dtypes, keys, tracing, gradients, indices, precision,
compiling, configs, state, sharding or checkpoints. A seeded draw took at most twelve from a
project, those that speak of both first. None of the projects is in `tests.real_code`'s held-out
set, but some are in its research set, at a later commit.

A model read each of these 332 diffs, and kept the fixes of a mistake in model, training or array
code. It left out changes of algorithm or hyperparameters, docs, refactors, imports, messages, file
paths, and repeats of a fix. No checker was run on a commit before the choice, and whether one could
find a bug played no part. Lines, kinds and descriptions are model-labelled, and no bug was run.

`held_out_repositories` then set a third aside, to give the figure at first sight. No rule is tuned
on those, so leave `held-out.toml` unread.
"""

import random
import tomllib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.real_code.repository import Repository

SETS = ("tuning", "held-out")
_SEED = 0


class Bug(NamedTuple):
    repository: str
    fix: str
    parent: str
    """Recorded because a checkout has no history."""
    kind: str
    description: str
    lines: dict[str, list[int]]
    """For each file that the fix touches, the parent's lines that the bug is about, if any.

    Those of a notebook are counted through all of its code cells.
    """

    def checkouts(self):
        """The folders of the parent and of the fix."""
        return [Repository(self.repository, each).checkout() for each in (self.parent, self.fix)]

    def __str__(self):
        file, lines = next((file, lines) for file, lines in self.lines.items() if lines)
        return f"{self.repository}@{self.parent[:12]} {file}:{lines[0]}"


def bugs_in(title):
    text = Path(__file__).with_name(f"{title}.toml").read_text(encoding="utf-8")
    return [Bug(**each) for each in tomllib.loads(text)["bug"]]


def held_out_repositories(bugs):
    """Whole repositories, in a seeded order, until they hold a third of the bugs."""
    counts = Counter(each.repository for each in bugs)
    names, taken = sorted(counts), set()
    random.Random(_SEED).shuffle(names)
    while 3 * sum(counts[each] for each in taken) < len(bugs):
        taken.add(names.pop())
    return taken
