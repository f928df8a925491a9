"""VS Code on the loopback address, with the built extension installed."""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tests.editors import programs
from tests.support.checkers import ROOT, write

_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.fontSize": 14,
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.stickyScroll.enabled": False,
    "files.autoSave": "off",
    "security.workspace.trust.startupPrompt": "always",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Default Light Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_OFFLINE = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]


class Running(NamedTuple):
    url: str
    password: str


def until(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return seen


def _installed(data, env):
    """The command that starts it."""
    program = [programs.folder() / "code-server", "--extensions-dir", data / "extensions"]
    stand_in = Path(__file__).with_name("python_extension")
    shutil.copytree(stand_in, data / "extensions/ms-python.python-0.0.1")
    write(data, {"User/settings.json": json.dumps(_SETTINGS)})
    vsix = ROOT / "dist/substrax.vsix"
    subprocess.run([*program, "--install-extension", vsix], env=env, check=True)
    return [*program, "--bind-addr", "127.0.0.1:0", *_OFFLINE]


@contextmanager
def running(home, *path):
    log, password = home / "log", secrets.token_hex()
    env = programs.environment(home, *path) | {"EXTENSIONS_GALLERY": "{}", "PASSWORD": password}
    # Extensions get a login shell's PATH, which /etc/profile may have reset.
    write(home, {".profile": f"PATH={shlex.quote(env['PATH'])}"})
    command = _installed(home / ".local/share/code-server", env)
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=env, stdout=output, stderr=output, start_new_session=True
        )
    try:
        address = until(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))
        yield Running(address[0], password)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()
