"""Getting a checkout, with a folder in the place of GitHub."""

import subprocess

import pytest

from tests.real_code import repository
from tests.real_code.repository import Repository
from tests.support import checkers


@pytest.fixture
def first_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(repository, "GITHUB", tmp_path.as_uri())
    origin = tmp_path / "someone/small"

    def git(*arguments):
        settings = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        return subprocess.check_output(["git", *settings, *arguments], cwd=origin, text=True)

    for text in ("first", "second"):
        checkers.write(origin, {"a.py": text})
        git("init")
        git("add", ".")
        git("commit", "--no-gpg-sign", "-m", text)
    return git("rev-parse", "HEAD~").strip()


def test_a_checkout_is_of_the_pinned_commit(first_commit):
    assert (Repository("someone/small", first_commit).checkout() / "a.py").read_text() == "first"


def test_a_failed_fetch_leaves_nothing_behind(first_commit):
    gone = Repository("someone/gone", first_commit)
    with pytest.raises(SystemExit, match="Could not get someone/gone"):
        gone.checkout()
    assert not any(gone.folder.parent.iterdir())
