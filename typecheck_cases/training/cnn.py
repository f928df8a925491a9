"""A CNN with batch norm, augmentation and metrics."""

from functools import partial
from typing import TypedDict

import jax
import jax.numpy as jnp
import optax
from flax import nnx


class Batch(TypedDict):
    image: jax.Array
    label: jax.Array


class Cnn(nnx.Module):
    def __init__(self, classes: int, *, rngs: nnx.Rngs) -> None:
        self.conv = nnx.Conv(1, 4, kernel_size=(3, 3), rngs=rngs)
        self.norm = nnx.BatchNorm(4, rngs=rngs)
        self.pool = partial(nnx.avg_pool, window_shape=(2, 2), strides=(2, 2))
        self.head = nnx.Linear(4 * 2 * 2, classes, kernel_init=nnx.initializers.lecun_normal(), rngs=rngs)

    def __call__(self, images: jax.Array) -> jax.Array:
        x = self.pool(nnx.relu(self.norm(self.conv(images))))
        x = nnx.max_pool(x, window_shape=(2, 2), strides=(2, 2))
        return self.head(x.reshape(x.shape[0], -1))


@partial(jax.jit, static_argnames="size")
def augment(key: jax.Array, images: jax.Array, size: int) -> jax.Array:
    padded = jnp.pad(images, ((0, 0), (1, 1), (1, 1), (0, 0)), mode="reflect")
    resized = jax.image.resize(padded, (images.shape[0], size, size, 1), method="bilinear")
    return jax.lax.cond(jax.random.bernoulli(key), lambda x: x[:, :, ::-1], lambda x: x, resized)


def loss_fn(model: Cnn, batch: Batch) -> tuple[jax.Array, jax.Array]:
    logits = model(batch["image"])
    loss = optax.softmax_cross_entropy_with_integer_labels(logits=logits, labels=batch["label"])
    return loss.mean(), logits


@nnx.jit
def train_step(model: Cnn, optimizer: nnx.Optimizer[Cnn], metrics: nnx.MultiMetric, batch: Batch) -> None:
    (loss, logits), grads = nnx.value_and_grad(loss_fn, has_aux=True)(model, batch)
    metrics.update(loss=loss, logits=logits, labels=batch["label"])
    optimizer.update(model, grads)


@partial(nnx.jit, static_argnums=2)
def predict(model: Cnn, images: jax.Array, temperature: float) -> jax.Array:
    return jax.nn.softmax(model(images) / temperature).argmax(axis=-1)


def main() -> None:
    model = Cnn(3, rngs=nnx.Rngs(params=0))
    optimizer = nnx.Optimizer(model, optax.sgd(0.05, momentum=0.9), wrt=nnx.Param)
    metrics = nnx.MultiMetric(accuracy=nnx.metrics.Accuracy(), loss=nnx.metrics.Average("loss"))
    history: dict[str, list[float]] = {"accuracy": [], "loss": []}
    key = jax.random.key(0)
    for step in range(2):
        image_key, label_key, flip_key = jax.random.split(jax.random.fold_in(key, step), 3)
        images = augment(flip_key, jax.random.uniform(image_key, (4, 8, 8, 1)), size=8)
        labels = jax.random.randint(label_key, (4,), 0, 3)
        train_step(model, optimizer, metrics, {"image": images, "label": labels})
        for name, value in metrics.compute().items():
            history[name].append(float(value))
        metrics.reset()
    model.eval()
    count = sum(leaf.size for leaf in jax.tree.leaves(nnx.state(model, nnx.Param)))
    print(count, history, predict(model, jnp.ones((1, 8, 8, 1)), 1.0).tolist())


if __name__ == "__main__":
    main()
