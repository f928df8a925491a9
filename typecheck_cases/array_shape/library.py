from dataclasses import dataclass

import numpy as np

from substrax.arrays import Float, Integer, JaxArray, NDArray, Shape

Image = NDArray[Shape["*", "*", 3], np.uint8]


@dataclass(frozen=True)
class Batch:
    features: JaxArray[Shape["batch", 4], Float]
    labels: JaxArray[Shape["batch"], Integer]


def gray(image: Image) -> NDArray[Shape["*", "*"], np.float64]:
    return image.mean(axis=-1)
