from flax import nnx
from jaxtyping import Array, Float


class Net(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.conv = nnx.Conv(1, 32, (3, 3), rngs=rngs)
        self.head = nnx.Linear(7 * 7 * 32, 10, rngs=rngs)

    def __call__(self, x: Float[Array, "batch 28 28 1"]) -> Float[Array, "batch 10"]:
        x = nnx.avg_pool(self.conv(x), (2, 2), strides=(2, 2))
        return self.head(x.reshape(x.shape[0], -1))
