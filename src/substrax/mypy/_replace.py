"""Gives a `flax.struct.dataclass` the `replace` method that it has at run time.

No stub can, as a class decorator's signature has no way to add a member.
"""

from mypy.plugin import ClassDefContext
from mypy.typevars import fill_typevars

from substrax.mypy import _internals


def add_replace(ctx: ClassDefContext) -> bool:
    """False asks mypy to call again once the types of the fields are known."""
    if not _internals.make_dataclass(ctx):
        return False
    info = ctx.cls.info
    if "replace" not in info.names or info.names["replace"].plugin_generated:
        arguments = _internals.replace_arguments(ctx)
        _internals.add_unchecked_method(ctx, "replace", arguments, fill_typevars(info))
    return True
