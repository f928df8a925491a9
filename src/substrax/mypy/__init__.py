"""The mypy plugin. Turn it on with `plugins = ["substrax.mypy"]`."""

import zlib
from pathlib import Path

from mypy.plugin import Plugin

from substrax.mypy._dispatch import SubstraxPlugin

__all__ = ["plugin"]


def _digest_of_sources() -> str:
    package = Path(__file__).parent.parent
    sources = sorted([*package.glob("mypy/**/*.py"), *package.glob("_spec/*.py")])
    return str(zlib.crc32(b"".join(source.read_bytes() for source in sources)))


# mypy drops its cache when this file or this value changes, and looks at no other file of ours.
__version__ = _digest_of_sources()


def plugin(version: str) -> type[Plugin]:
    """The entry point that mypy calls, with its own version."""
    return SubstraxPlugin
