"""A public GitHub repository at one commit, and its checkout."""

import os
import subprocess
from typing import NamedTuple

from tests.real_code.home import home, staged

GITHUB = "https://github.com"
# A repository that is gone must fail, not ask for a password. Files in LFS are data, not code.
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}


class Repository(NamedTuple):
    name: str
    """As GitHub spells it: `owner/name`."""
    commit: str
    """In full, as a server gives out no commit by a part of its hash."""

    @property
    def folder(self):
        return home() / f"{self.name.replace('/', '+')}-{self.commit[:12]}"

    def checkout(self):
        """Its folder, which is fetched if it is missing."""
        if not self.folder.exists():
            with staged(self.folder) as target:
                target.mkdir()
                self._git(target, "init")
                self._git(target, "fetch", "--depth=1", f"{GITHUB}/{self.name}", self.commit)
                self._git(target, "checkout", "--detach", self.commit)
        return self.folder

    def _git(self, folder, *arguments):
        result = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=os.environ | _UNATTENDED,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if result.returncode:
            raise SystemExit(
                f"Could not get {self.name} at {self.commit}: {result.stderr.strip()}\n"
                f"Try again, or put a checkout of that commit in {self.folder}"
            )
