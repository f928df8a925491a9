"""The mypy plugin. Turn it on with `plugins = ["substrax.mypy"]`."""

from mypy.plugin import Plugin

from substrax._analysis.project import cache
from substrax.mypy._dispatch import SubstraxPlugin

__all__ = ["plugin"]

# mypy drops its cache when this file or this value changes, and looks at no other file of ours.
__version__ = cache.version("mypy")


def plugin(version: str) -> type[Plugin]:
    """The entry point that mypy calls, with its own version."""
    return SubstraxPlugin
