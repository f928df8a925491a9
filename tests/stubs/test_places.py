"""Writing and removing stubs touches nothing but what was written."""

import json
import os
import sys
from pathlib import Path

import pytest

from substrax._stubs.installed import Installed
from substrax._stubs.places import Environment, Folder
from substrax._stubs.tree import HEADER, MANIFEST, StubsError
from tests.support import checkers

HERE = Installed(sys.path, {})
FILES = {"jax-stubs/py.typed": "partial\n", "jax-stubs/_src/api.pyi": f"{HEADER} jax\n"}
NEWER = {"jax-stubs/py.typed": "partial\n", "jax-stubs/_src/config.pyi": "x: int\n"}


def state(folder):
    return {
        path: path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.fixture
def typings(tmp_path, monkeypatch):
    (tmp_path / "project/typings").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    return Folder(Path("typings"), HERE)


@pytest.fixture
def site(tmp_path):
    """An environment, with its site-packages."""
    environment = Environment(tmp_path / "site", HERE)
    (tmp_path / "site").mkdir()
    return environment, tmp_path / "site"


def assert_refused(place, everything, says):
    before = state(everything)
    with pytest.raises(StubsError, match=says):
        place.write(FILES)
    assert state(everything) == before


@pytest.mark.parametrize(
    "name", ["jax-stubs/NOTES.md", "jax-stubs/_src/a.py", ".substrax-stubs/new/a", "optax-stubs/a"]
)
def test_a_users_file_outlives_building_and_removing(typings, name):
    checkers.write(typings.folder, {name: "mine"})
    (typings.folder / "jax-stubs/empty").mkdir(parents=True)
    before = state(typings.folder)
    typings.write(FILES)
    typings.write(NEWER)
    assert not (typings.folder / "jax-stubs/_src/api.pyi").exists()
    assert typings.remove()
    assert state(typings.folder) == before


@pytest.mark.parametrize("name", [*FILES, MANIFEST, "jax-stubs", "jax-stubs/_src"])
def test_a_users_file_in_the_way_stops_it(typings, tmp_path, name):
    checkers.write(typings.folder, {name: "[]"})
    assert_refused(typings, tmp_path, f"{name} is not as substrax wrote it")
    assert not typings.remove() and (typings.folder / name).read_text() == "[]"


def test_an_edited_stub_is_the_users(typings, tmp_path):
    typings.write(FILES)
    edited = typings.folder / "jax-stubs/_src/api.pyi"
    edited.write_text(f"{edited.read_text()}mine: int\n")
    assert_refused(typings, tmp_path, "api.pyi is not as substrax wrote it")
    assert typings.remove() and "mine" in edited.read_text()


@pytest.mark.parametrize("name", ["", "jax-stubs", "jax-stubs/_src", *FILES, MANIFEST])
def test_a_link_is_not_followed_even_to_our_own_files(typings, tmp_path, name):
    typings.write(FILES)
    (tmp_path / "elsewhere").mkdir()
    link = typings.folder / name
    link.symlink_to(link.rename(tmp_path / "elsewhere/moved"))
    assert_refused(typings, tmp_path, "is a link")
    before = state(tmp_path / "elsewhere")
    if name:
        typings.remove()
    else:
        with pytest.raises(StubsError, match="is a link"):
            typings.remove()
    assert state(tmp_path / "elsewhere") == before and link.is_symlink()


def test_a_link_on_the_way_to_the_folder_is_not_followed(typings, tmp_path):
    Path("build").symlink_to(tmp_path)
    assert_refused(Folder(Path("build/typings"), HERE), tmp_path, "build is a link")


def test_a_fifo_for_a_manifest_is_not_read(typings, tmp_path):
    os.mkfifo(typings.folder / MANIFEST)
    assert typings.manifest() is None
    assert_refused(typings, tmp_path, MANIFEST)


@pytest.mark.parametrize("name", ["../a.py", "mine.pyi", "jax-stubs/../a", "jax-stubs/mine.pyi"])
def test_a_manifest_cannot_claim_a_users_file(typings, name):
    manifest = json.dumps({"versions": {}, "recipe": 0, "files": [name]})
    checkers.write(typings.folder, {"jax-stubs/mine.pyi": "mine", name: "mine", MANIFEST: manifest})
    typings.remove()
    assert (typings.folder / name).read_text() == "mine"


def test_stubs_that_are_listed_without_digests_are_replaced(typings):
    files = FILES | {"jaxlib-stubs/mlir/ir.pyi": "copied: int\n"}
    manifest = json.dumps({"versions": {}, "recipe": 0, "files": [*files]})
    checkers.write(typings.folder, files | {MANIFEST: manifest})
    assert "other versions" in typings.staleness()
    typings.write(NEWER)
    assert typings.staleness() is None
    assert typings.remove() and state(typings.folder) == {}


def test_a_failed_write_puts_the_earlier_stubs_back(typings):
    typings.write(FILES)
    before = state(typings.folder)
    with pytest.raises(OSError):
        typings.write(NEWER | {"jax-stubs/_src/config.pyi/under_a_file.pyi": ""})
    assert state(typings.folder) == before


def test_a_users_files_in_the_environments_folders_stay(site):
    environment, packages = site
    checkers.write(packages, {f"substrax-stubs.{n}/jax-stubs/NOTES.md": "mine" for n in (0, 1)})
    before = state(packages)
    for files in (FILES, NEWER, FILES):
        environment.write(files)
    assert environment.staleness() is None
    assert environment.remove() and state(packages) == before


def test_a_pointer_that_we_did_not_write_stays_with_what_it_names(site):
    environment, packages = site
    checkers.write(packages, {"substrax-stubs.pth": "numpy\n", "numpy/__init__.py": "x = 1"})
    before = state(packages)
    assert_refused(environment, packages, "substrax-stubs.pth is not as")
    assert not environment.remove() and state(packages) == before


@pytest.mark.parametrize("name", ["substrax-stubs.1", "substrax-stubs.pth"])
def test_a_link_in_the_environment_is_not_followed(site, tmp_path, name):
    environment, packages = site
    Folder(tmp_path / "elsewhere", HERE).write(FILES)
    (packages / name).symlink_to(tmp_path / "elsewhere")
    before = state(tmp_path)
    assert_refused(environment, tmp_path, "is a link")
    assert not environment.remove() and state(tmp_path) == before
