"""On generated configs and command lines, the analysis says what the real reader does."""

import random
from collections import Counter

import pytest

from tests.support import config_trees
from tests.support.config_files import Project


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (config_trees.omegaconf_case, 80),
        (config_trees.structured_case, 50),
        (config_trees.hydra_case, 40),
        (config_trees.record_case, 50),
    ],
)
def test_what_runs_is_known_and_what_raises_is_found(tmp_path, make, count):
    verdicts = Counter()
    for seed in range(count):
        script, files, arguments = make(random.Random(seed))
        verdicts[Project(tmp_path / str(seed), script, files).judged(*arguments)] += 1
    assert verdicts["known"] > 3 * verdicts["vague"], verdicts
    assert verdicts["found"] > 3 * verdicts["missed"], verdicts
