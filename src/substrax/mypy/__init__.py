"""The mypy plugin. Turn it on with `plugins = ["substrax.mypy"]`."""

from typing import TYPE_CHECKING

from substrax._analysis.project.checksums import version as _version

if TYPE_CHECKING:
    from mypy.plugin import Plugin

__all__ = ["plugin"]


def plugin(version: str) -> "type[Plugin]":
    """The entry point that mypy calls, with its own version."""
    _refuse_an_old_mypy(version)
    from substrax.mypy._dispatch import SubstraxPlugin  # `_ahead` runs without mypy.

    return SubstraxPlugin


def _refuse_an_old_mypy(version: str) -> None:
    """Installing leaves a project's older mypy as it is."""
    if tuple(map(int, version.partition("+")[0].split(".")[:2])) < (2, 4):
        raise SystemExit(
            f"substrax needs mypy 2.4 or later, and this is {version}. Run `pip install -U mypy`"
        )


def __getattr__(name: str) -> str:
    """mypy drops its cache, and `dmypy run` restarts, when this file or `__version__` changes."""
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from substrax.mypy._silencing import has_daemon_missed_a_change

    return _version("mypy") + "+" * has_daemon_missed_a_change()
