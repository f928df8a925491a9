"""It runs none of the user's code, and leaves nothing behind."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from tests.server.test_findings import RECORD
from tests.support import checkers
from tests.support.editor import editing

TRAP = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n"


def children_of(pid):
    found = []
    for each in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{pid}\n" in each.read_text():
                found.append(int(each.parent.name))
    return found


async def by_request(client):
    await client.shutdown_session()


async def by_closing_stdin(client):
    client._server.stdin.close()


async def by_signal(client):
    client._server.send_signal(signal.SIGTERM)


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="it reads /proc")
@pytest.mark.parametrize(
    ("end", "status"), [(by_request, 0), (by_closing_stdin, 1), (by_signal, 143)]
)
async def test_it_starts_no_process_and_ends_when_told(tmp_path, end, status):
    checkers.write(tmp_path, {"a.py": f"import jax\n{RECORD}"})
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        await editor.found("a.py", until=bool)
        assert await editor.hover("a.py", 0, 0) is None
        assert editor.client._server.pid in children_of(os.getpid())
        assert not children_of(editor.client._server.pid)
        await end(editor.client)
        assert await editor.client._server.wait() == status


async def test_no_module_of_the_project_is_imported(tmp_path):
    shadows = dict.fromkeys(("json.py", "random.py", "sitecustomize.py", "plugin.py"), TRAP)
    config = "[mypy]\nplugins = plugin.py\n"
    checkers.write(
        tmp_path, {"a.py": f"{RECORD}import plugin\n{TRAP}", "mypy.ini": config} | shadows
    )
    async with editing(tmp_path) as editor:
        editor.open("a.py")
        await editor.found("a.py", until=bool)
    assert not (tmp_path / "ran").exists()
