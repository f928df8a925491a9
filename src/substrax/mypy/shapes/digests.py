"""Which of a module's text the shape rules rely on, told without parsing it."""

import re
import zlib
from collections.abc import Iterator

_ARRAY_WORDS = (b"jax", b"numpy", b"flax", b"substrax.arrays", b"import arrays", b"dask", b"zarr")
_DEFINITION = re.compile(rb"\s*(async\s+)?def\s")
_ENDS_A_SIGNATURE = re.compile(rb":\s*(#.*)?$")
# What `flow.source.Changes` and the rules for fields look for inside a function.
_REACHES_OUT = re.compile(
    rb"global|nonlocal|setattr|validator|del |"
    rb"\.(append|extend|insert|pop|remove|clear|sort|reverse|update|setdefault)|[.\]][\w\s,.:]*=|[-+*|]="
)


def is_about_arrays(content: bytes) -> bool:
    return any(word in content for word in _ARRAY_WORDS)


def digest(content: bytes) -> str:
    """Changes with all that another module's shapes can depend on.

    The functions of a module that is not about arrays are never followed, so most edits to them
    leave the modules that import it fresh.
    """
    relied_on = content if is_about_arrays(content) else b"\n".join(_outline(content))
    return str(zlib.crc32(relied_on))


def _outline(content: bytes) -> Iterator[bytes]:
    function_indent: int | None = None
    is_in_body = False
    for line in filter(bytes.strip, content.splitlines()):
        indent = len(line) - len(line.lstrip())
        if is_in_body and function_indent is not None and indent > function_indent:
            if _REACHES_OUT.search(line):
                yield line
            continue
        yield line
        if _DEFINITION.match(line):
            function_indent = indent
        elif is_in_body:
            function_indent = None
        is_in_body = function_indent is not None and bool(_ENDS_A_SIGNATURE.search(line))
