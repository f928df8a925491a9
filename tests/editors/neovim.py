"""The manual's Neovim lines, in Neovim."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.editors import programs, project
from tests.support.checkers import ROOT, write
from tests.support.manual import blocks


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("project")
    [lines] = blocks(ROOT / "docs/editor.md", "lua")
    write(home, {".config/nvim/init.lua": lines})
    write(folder, project.FILES)
    script = Path(__file__).with_suffix(".lua")
    use = f"autocmd VimEnter * ++nested lua dofile([[{script}]])"
    result = subprocess.run(
        [programs.folder() / "nvim", "--headless", "model.py", "-c", use],
        cwd=folder,
        env=programs.environment(home, project.SCRIPTS),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=True,
    )
    found = json.loads(result.stdout)
    assert "error" not in found, result
    return found


def test_a_finding(seen):
    [finding] = seen["findings"]
    assert (finding["line"], finding["code"]) == (21, "array-shape")
    assert project.FINDING in finding["message"]


def test_a_hover(seen):
    assert "pooled: (32, 256) float32" in seen["hover"]


def test_a_hint(seen):
    assert project.HINT in seen["hints"]


def test_an_unsaved_mend_clears_the_finding(seen):
    assert seen["mended"]
