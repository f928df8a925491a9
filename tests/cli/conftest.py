import gc
import json
import signal

import pytest

from substrax import cli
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


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs in this process, which is quicker. Gives the status and both streams."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def command(*arguments):
        try:
            status = cli.main(arguments)
        except SystemExit as error:
            status = error.code
        return status, *capsys.readouterr()

    handler, thresholds = signal.getsignal(signal.SIGTERM), gc.get_threshold()
    yield command
    signal.signal(signal.SIGTERM, handler)
    gc.set_threshold(*thresholds)
