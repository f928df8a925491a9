"""One module for each kind of array. None imports its library until that kind arrives."""

import importlib
import sys
from typing import Any

from substrax._spec.array_field import ArrayError


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Without importing: no instance of a class can exist before its module is loaded."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def library(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        message = f'This array needs {module}. Install the extra "{extra}": substrax[{extra}]'
        raise ArrayError("array_backend", f"{message} ({error})") from None
