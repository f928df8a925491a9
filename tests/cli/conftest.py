import json

import pytest

from tests.support import checkers


@pytest.fixture
def run(tmp_path):
    def run(files, *arguments, cwd=tmp_path, **options):
        checkers.write(tmp_path, files)
        return checkers.run("substrax", *arguments, cwd=cwd, **options)

    return run


@pytest.fixture
def flagged(run):
    def flagged(files, *arguments, **options):
        result = run(files, "check", "--format=json", *arguments, **options)
        assert (result.returncode, result.stderr) == (bool(result.stdout), "")
        return [json.loads(line)["file"] for line in result.stdout.splitlines()]

    return flagged
