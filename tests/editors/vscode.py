"""The built extension, in code-server."""

import os
import sys
import venv

import pytest
from playwright.sync_api import expect

from tests.editors import code_server, project
from tests.editors.window import Window, browser
from tests.support.checkers import write

SELECTED = {"python.selected": sys.executable}


@pytest.fixture(scope="module")
def on_path(tmp_path_factory):
    return tmp_path_factory.mktemp("bin")


@pytest.fixture(scope="module")
def server(tmp_path_factory, on_path):
    with code_server.running(tmp_path_factory.mktemp("home"), on_path) as running:
        yield running


@pytest.fixture(scope="module")
def chromium():
    with browser() as launched:
        yield launched


@pytest.fixture
def window(chromium, tmp_path):
    write(tmp_path / "project", project.FILES)
    page = chromium.new_page(viewport={"width": 1180, "height": 800}, device_scale_factor=1.25)
    page.set_default_timeout(60_000)
    yield Window(page, tmp_path / "project")
    page.screenshot(path=tmp_path / "last.png")
    page.close()


def photograph(window, path):
    window.page.keyboard.press("Escape")
    window.page.keyboard.press("Control+b")
    window.go_to(21, 12)
    window.page.keyboard.press("F8")
    finding = window.page.locator(".marker-widget")
    expect(finding).to_contain_text(project.FINDING)
    window.page.wait_for_timeout(1000)
    first = window.text.locator(".view-line", has_text="(nnx.Module)").bounding_box()
    last, top = finding.bounding_box(), first["y"] - 10
    clip = last | {"y": top, "height": last["y"] + last["height"] - top}
    window.page.screenshot(path=path, clip=clip)


def test_a_finding_a_hint_and_a_hover(server, window):
    window.configure(SELECTED)
    window.open(server, "model.py")
    expect(window.squiggles).to_have_count(1)
    expect(window.text).to_contain_text(project.HINT)
    expect(window.hover_at(15, 10)).to_contain_text("pooled: (32, 256) float32")
    expect(window.hover_at(21, 12)).to_contain_text(project.FINDING)
    if path := os.environ.get("SCREENSHOT"):
        photograph(window, path)
    window.configure(SELECTED | {"substrax.inlayHints": False})
    expect(window.text).not_to_contain_text(project.HINT)


def test_a_quick_fix_after_a_restart(server, window):
    window.configure({"substrax.command": [str(project.SCRIPTS / "substrax")]})
    window.open(server, "model.py")
    expect(window.squiggles).to_have_count(1)
    window.run("substrax: Restart Server")
    expect(window.squiggles).to_have_count(0)
    expect(window.squiggles).to_have_count(1)
    window.go_to(21, 12)
    window.page.keyboard.press("Control+.")
    expect(window.page.locator(".action-widget").first).to_contain_text("array-shape")
    window.page.keyboard.press("Enter")
    expect(window.text).to_contain_text("# substrax: ignore[array-shape]")
    expect(window.squiggles).to_have_count(0)


def test_notebook_cells(server, window):
    window.configure({"substrax.interpreter": sys.executable})
    window.open(server, "cells.ipynb")
    expect(window.page.locator(".notebookOverlay")).to_contain_text("x: (3, 5)")
    expect(window.squiggles).to_have_count(1)


def test_it_says_how_to_install_and_follows_the_selection(server, window, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    window.configure({"python.selected": str(tmp_path / "bare/bin/python")})
    window.open(server, "model.py")
    expect(window.messages).to_contain_text('substrax was not found. Run "uv tool install ." or')
    expect(window.messages).to_contain_text("bare/bin/python: substrax is not installed")
    window.configure(SELECTED)
    expect(window.squiggles).to_have_count(1)


def test_another_package_of_that_name_is_not_run(server, window, tmp_path):
    venv.create(tmp_path / "other", symlinks=True)
    [packages] = tmp_path.glob("other/lib/*/site-packages")
    write(packages, {"substrax/__init__.py": "raise SystemExit('imported')"})
    window.configure({"substrax.interpreter": "${workspaceFolder}/../other/bin/python"})
    window.open(server, "model.py")
    expect(window.messages).to_contain_text("its substrax has no server")


def test_path_is_tried_last(server, window, on_path, request):
    (on_path / "substrax").symlink_to(project.SCRIPTS / "substrax")
    request.addfinalizer((on_path / "substrax").unlink)
    window.open(server, "model.py")
    expect(window.squiggles).to_have_count(1)


def test_the_one_on_path_reads_the_selected_environment(server, window, on_path, tmp_path, request):
    (on_path / "substrax").symlink_to(project.SCRIPTS / "substrax")
    request.addfinalizer((on_path / "substrax").unlink)
    venv.create(tmp_path / "chosen", symlinks=True)
    [packages] = tmp_path.glob("chosen/lib/*/site-packages")
    write(packages, {"sizes/__init__.py": "N = 2"})
    program = "import numpy as np\nfrom sizes import N\nnp.ones(N) + np.ones(3)"
    write(window.folder, {"sized.py": program})
    window.configure({"python.selected": str(tmp_path / "chosen/bin/python")})
    window.open(server, "sized.py")
    expect(window.squiggles).to_have_count(1)


def test_nothing_runs_until_the_workspace_is_trusted(server, window):
    write(window.folder, {"python": f'#!/bin/sh\ntouch ran\nexec "{sys.executable}" "$@"\n'})
    (window.folder / "python").chmod(0o755)
    window.configure({"substrax.interpreter": "./python"})
    window.open(server, "model.py", trusted=False)
    window.page.wait_for_timeout(10_000)
    assert not (window.folder / "ran").exists()
    assert not window.squiggles.count()
    window.run("Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).click()
    code_server.until((window.folder / "ran").exists)
