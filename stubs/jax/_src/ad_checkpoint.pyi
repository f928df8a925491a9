from collections.abc import Callable
from typing import Any

from jax._src.api import _Lambda

def checkpoint[F: Callable[..., Any]](fun: _Lambda | F) -> F: ...
