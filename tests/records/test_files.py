import json
import math
import os
import stat
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import ValidationError

from substrax.records import _files, load_record, save_record
from substrax.typing import JsonValue


@dataclass(frozen=True)
class Run:
    name: str
    loss: float = 0.0
    notes: JsonValue = None


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run é.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_read_as_editors_save_them(path, encoding, newline):
    path.write_text('{\n\t"name": "café"\n}\n', encoding=encoding, newline=newline)
    assert load_record(Run, str(path)) == Run("café")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b'{\n"name": "a"\n"loss": 1}', "line 3 column 1"),
        (b"", "line 1 column 1"),
        (b'{"name": "a", "notes": {"k": 1, "k": 2}}', r"notes\.k.*appears 2 times"),
        (b'{\n"name": "caf\xe9"}', "line 2 is not UTF-8"),
        (b'{"name": "a", "loss": 1e999}', "too large for a float"),
        (b'{"name": "a", "loss": ' + b"1" * 5000 + b"}", "digits"),
        (b'{"name": "\\ud800"}', "string_unicode"),
        (b'{"name": 1}', "string_type"),
        (b"[]", "should be an object"),
        (b'{"notes": ' + b"[" * 300 + b"]" * 300 + b"}", "250 levels"),
        (b"[" * 1_000_000, "250 levels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_reported_with_its_name(path, content, says):
    path.write_bytes(content)
    with pytest.raises(ValidationError, match=rf"(?s)Run in .*run é\.json.*{says}"):
        load_record(Run, path)


def test_a_decimal_keeps_the_digits_that_a_float_drops(path, holding):
    digits = "0.12345678901234567890123"
    path.write_text(f'{{"value": [{digits}, {digits}, {digits}]}}')
    exact, rounded, free = load_record(holding(tuple[Decimal, float, JsonValue]), path).value
    assert exact == Decimal(digits)
    assert type(rounded) is type(free) is float


def test_a_file_past_the_size_limit_is_not_read(path):
    with path.open("wb") as file:
        file.truncate(_files.MAX_FILE_BYTES + 1)
    with pytest.raises(ValidationError, match="128 MiB"):
        load_record(Run, path)


def test_a_saved_file_is_readable_and_keeps_nan(path):
    save_record(Run("é", math.nan), path)
    assert path.read_text("utf-8") == '{\n  "name": "é",\n  "loss": NaN,\n  "notes": null\n}\n'
    assert math.isnan(load_record(Run, path).loss)


def test_saving_keeps_links_and_permissions(path, tmp_path):
    save_record(Run("old"), path)
    path.chmod(0o640)
    link = tmp_path / "latest.json"
    link.symlink_to(path)
    save_record(Run("new"), link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert load_record(Run, path) == Run("new")


def test_a_refused_record_leaves_the_old_file(path):
    save_record(Run("old"), path)
    with pytest.raises(ValidationError):
        save_record(Run(None), path)
    assert load_record(Run, path) == Run("old")


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere/run\.json"):
        save_record(Run("a"), tmp_path / "nowhere" / "run.json")


_SAVE_PAST_A_LIMIT = """
import resource, signal, sys
from dataclasses import make_dataclass
from substrax.records import save_record
record = make_dataclass("Run", [("name", str)], frozen=True)("x" * 100_000)
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
save_record(record, sys.argv[1])
"""


@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["fails", "is killed"])
def test_a_write_that_stops_half_way_leaves_the_old_file(path, handler):
    save_record(Run("old"), path)
    command = [sys.executable, "-B", "-c", _SAVE_PAST_A_LIMIT, path, handler]
    result = subprocess.run(command, capture_output=True, check=False)
    assert result.returncode < 0 if handler == "SIG_DFL" else b"File too large" in result.stderr
    assert json.loads(path.read_bytes())["name"] == "old"
    assert handler == "SIG_DFL" or os.listdir(path.parent) == [path.name]  # noqa: PTH208


as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root makes devices and changes owners")


@pytest.mark.parametrize("mode", [0o444, 0o400, 0o555], ids=oct)
def test_a_read_only_file_is_refused(path, tmp_path, mode):
    save_record(Run("old"), path)
    path.chmod(mode)
    (tmp_path / "latest.json").symlink_to(path)
    for name in (path, tmp_path / "latest.json"):
        with pytest.raises(PermissionError, match=f"read-only.*{name.name}"):
            save_record(Run("new"), name)
    assert load_record(Run, path) == Run("old")


def _device(path):
    os.mknod(path, stat.S_IFCHR | 0o666, 0)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (os.mkfifo, "regular file"),
        (lambda path: os.mknod(path, stat.S_IFSOCK | 0o666), "regular file"),
        pytest.param(_device, "regular file", marks=as_root),
        (os.mkdir, "folder"),
    ],
)
def test_what_is_no_regular_file_is_refused_and_stays(path, tmp_path, make, says):
    make(path)
    before = path.stat()
    (tmp_path / "latest.json").symlink_to(path)
    for name in (path, tmp_path / "latest.json"):
        with pytest.raises(OSError, match=says):
            save_record(Run("new"), name)
    assert path.stat() == before


@pytest.mark.parametrize("name", ["", "longer than it was"])
def test_saving_keeps_hard_links(path, tmp_path, name):
    save_record(Run("old"), path)
    (tmp_path / "twin.json").hardlink_to(path)
    save_record(Run(name), path)
    assert [load_record(Run, each) for each in tmp_path.iterdir()] == [Run(name)] * 2


def test_a_write_that_fails_leaves_hard_links_whole(path, tmp_path):
    save_record(Run("old"), path)
    (tmp_path / "twin.json").hardlink_to(path)
    command = [sys.executable, "-B", "-c", _SAVE_PAST_A_LIMIT, path, "SIG_IGN"]
    assert b"File too large" in subprocess.run(command, capture_output=True, check=False).stderr
    assert [load_record(Run, each) for each in tmp_path.iterdir()] == [Run("old")] * 2


def test_a_saved_file_has_the_usual_mode_and_a_new_time(path, tmp_path):
    save_record(Run("old"), path)
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode
    os.utime(path, (1, 1))
    save_record(Run("new"), path)
    assert path.stat().st_mtime > 1


def _ownership(path):
    found = path.stat()
    return found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)


@as_root
def test_saving_keeps_owner_and_group(path):
    save_record(Run("old"), path)
    os.chown(path, 1234, 5678)
    path.chmod(0o2750)
    save_record(Run("new"), path)
    assert (_ownership(path), load_record(Run, path)) == ((1234, 5678, 0o2750), Run("new"))


_SAVE_AS_A_COLLEAGUE = """
import os, sys
from dataclasses import make_dataclass
from substrax.records import save_record
record = make_dataclass("Run", [("name", str)], frozen=True)("new")
os.setgroups([5678]); os.setgid(4321); os.setuid(4321)
save_record(record, sys.argv[1])
"""


@as_root
@pytest.mark.parametrize(("mode", "name"), [(0o664, "new"), (0o644, "old")])
def test_a_colleague_saves_only_with_leave_and_does_not_take_the_file(mode, name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.json")
        path.parent.chmod(0o777)
        save_record(Run("old"), path)
        os.chown(path, 1234, 5678)
        path.chmod(mode)
        command = [sys.executable, "-B", "-c", _SAVE_AS_A_COLLEAGUE, path]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert ("PermissionError" in result.stderr) == (name == "old"), result.stderr
        assert (_ownership(path), load_record(Run, path)) == ((1234, 5678, mode), Run(name))
