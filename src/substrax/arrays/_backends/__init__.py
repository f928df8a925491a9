"""One module for each kind of array. None imports its library until that kind arrives."""

import sys


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Without importing: no instance of a class can exist before its module is loaded."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)
