"""Gives a file new content, and keeps its owner, group, mode and links."""

import errno
import os
import shutil
import stat
import uuid
from functools import partial
from pathlib import Path

_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def replace(path: Path, content: bytes) -> None:
    """After any failure the old content is whole."""
    try:
        old = _writable(path)
        # Replacing a link itself would cut it from the file that it shares.
        _by_draft(path.resolve(), content, old)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _writable(path: Path) -> os.stat_result | None:
    """What is there now. Renaming asks only the folder's leave, so the file's is asked here."""
    try:
        old = path.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(old.st_mode):
        raise OSError(errno.EISDIR, "This is a folder. Name a file in it")
    if not stat.S_ISREG(old.st_mode):
        cause = "A FIFO, socket or device cannot keep a record. Save it to a regular file"
        raise OSError(errno.EINVAL, cause)
    # The system lets root write to any file.
    if not old.st_mode & _ANY_WRITER:
        raise OSError(errno.EACCES, "The file is read-only. Make it writable, or save to another")
    os.close(os.open(path, os.O_WRONLY))
    return old


def _by_draft(target: Path, content: bytes, old: os.stat_result | None) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    # Nobody may open the draft of a private file before it has that file's mode.
    opener = partial(os.open, mode=0o666 if old is None else 0o600)
    try:
        with open(draft, "xb", opener=opener) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old is None or _made_like(draft, target, old):
            draft.replace(target)
        else:
            _overwrite(target, content)
    finally:
        draft.unlink(missing_ok=True)


def _made_like(draft: Path, target: Path, old: os.stat_result) -> bool:
    """Whether the draft can take the target's place, with nothing but the content changed."""
    if old.st_nlink > 1:
        return False
    new = draft.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except OSError:  # Only root may give a file away.
            return False
    shutil.copystat(target, draft)  # With its extended attributes, which hold its access list.
    os.utime(draft)
    return True


def _overwrite(target: Path, content: bytes) -> None:
    """This takes several steps. If the process is killed among them, the whole draft remains."""
    old = target.read_bytes()
    try:
        _write_over(target, content)
    except BaseException:
        _write_over(target, old)
        raise


def _write_over(target: Path, content: bytes) -> None:
    # Truncating first would give away the room that the old content needs.
    with target.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())
