"""Which of a module's text the shape rules rely on, told without parsing it."""

import re
import zlib
from collections.abc import Iterator

_ARRAY_WORDS = (b"jax", b"numpy", b"flax", b"substrax.arrays", b"import arrays", b"dask", b"zarr")
_DEFINITION = re.compile(r"\s*(async\s+)?def\s")
_ENDS_A_SIGNATURE = re.compile(r":\s*(#.*)?$")
CHANGING_METHODS = "extend|insert|pop|popitem|remove|clear|sort|reverse|update|setdefault"
# What `flow.changes` and the rules for fields look for inside a function.
_REACHES_OUT = re.compile(
    rf"global|nonlocal|setattr|validator|del |\.(append|{CHANGING_METHODS})"
    r"|[.\]][\w\s,.:]{0,80}=|[-+*|:]="
)


def is_about_arrays(content: bytes) -> bool:
    return any(word in content for word in _ARRAY_WORDS)


def digest(content: bytes) -> str:
    """Changes with all that another module's shapes can depend on.

    The functions of a module that is not about arrays are never followed, so most edits to them
    leave the modules that import it fresh.
    """
    if is_about_arrays(content):
        return str(zlib.crc32(content))
    return str(zlib.crc32("\n".join(_outline(content.decode("latin-1"))).encode()))


def _outline(text: str) -> Iterator[str]:
    """Wherever this is unsure where a function's body lies, it keeps the lines."""
    header: int | None = None
    is_in_body = False
    for line in filter(str.strip, text.splitlines()):
        indent = len(line) - len(line.lstrip())
        if is_in_body and header is not None and indent > header:
            if _REACHES_OUT.search(line):
                yield line
            continue
        yield line
        if _DEFINITION.match(line):
            header = indent
        elif header is not None and indent <= header and not line.lstrip().startswith(")"):
            header = None
        is_in_body = header is not None and bool(_ENDS_A_SIGNATURE.search(line))
