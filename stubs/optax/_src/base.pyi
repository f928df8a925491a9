from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from jax import Array

# Upstream's union leaves out modules and dataclasses, and cannot be indexed or passed on.
ArrayTree: TypeAlias = Any

# A schedule may be written for an int or for an array, and may return either kind of number.
Schedule: TypeAlias = Callable[[Any], Any]
ScalarOrSchedule: TypeAlias = float | np.floating[Any] | Array | Schedule
