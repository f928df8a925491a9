"""A version for caches that follows substrax's own source. Every run loads it, so it is light."""

import os
import sys
import zlib
from functools import cache

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def version(*fronts: str) -> str:
    """Changes with Python, the analysis, and the other folders of substrax that are named."""
    folders = (os.path.join(_PACKAGE, each) for each in ("_analysis", "_spec", *fronts))
    return str(zlib.crc32(repr([sys.version_info[:2], *map(_checksum, folders)]).encode()))


@cache
def _checksum(folder: str) -> int:
    checksum = 0
    for name in sorted(os.listdir(folder)):
        path = f"{folder}{os.sep}{name}"
        if name.endswith(".py") and name[:-3].isidentifier():
            with open(path, "rb", buffering=0) as file:
                checksum = zlib.crc32(file.read(), checksum)
        elif name != "__pycache__" and os.path.isdir(path):
            checksum = zlib.crc32(_checksum(path).to_bytes(4), checksum)
    return checksum
