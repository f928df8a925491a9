"""NumPy's arrays, subclasses included."""

import numpy as np

from substrax.arrays._interface import Interface


class NumpyInterface(Interface):
    return_type = np.ndarray
