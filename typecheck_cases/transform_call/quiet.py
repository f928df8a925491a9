"""Programs that look wrong and are right."""

import dataclasses
from functools import partial

import jax
import jax.numpy as jnp
from jax import lax


def quiet_python_zero_carry():
    return lax.fori_loop(0, 3, lambda i, total: total + jnp.ones(3)[i], 0)


@jax.tree_util.register_pytree_node_class
class Interval:
    def __init__(self, low, name):
        self.low, self.name = low, name

    def tree_flatten(self):
        return (self.low,), self.name

    @classmethod
    def tree_unflatten(cls, name, children):
        return cls(*children, name)

    @jax.jit
    def doubled(self):
        return 2 * self.low


def quiet_registered_class():
    return Interval(jnp.ones(2), "unit").doubled()


def quiet_partial_as_tree():
    return jax.jit(lambda f, x: f(x))(jax.tree_util.Partial(jnp.tanh), jnp.ones(2))


def affine(params, batch):
    return batch["x"] * params["w"] + batch["shift"]


def quiet_prefix_axes():
    batch = {"x": jnp.ones(4), "shift": 1.0}
    return jax.vmap(affine, in_axes=(None, {"x": 0, "shift": None}))({"w": 2.0}, batch)


def quiet_prefix_tree():
    rates = {"encoder": 0.1, "head": 1.0}
    grads = {"encoder": {"w": jnp.ones(2)}, "head": {"w": jnp.ones(2)}}
    return jax.tree.map(lambda rate, part: jax.tree.map(lambda g: rate * g, part), rates, grads)


@partial(jax.jit, static_argnames="mode")
def pad(x, **options):
    return jnp.pad(x, 1, **options)


def quiet_static_through_keywords():
    return pad(jnp.ones(2), mode="edge")


def quiet_gradient_by_second():
    return jax.grad(lambda tokens, table: table[tokens].sum(), argnums=1)(jnp.arange(2), jnp.ones(3))


def quiet_keys_in_another_order():
    state = {"a": jnp.ones(2), "b": None}
    return lax.cond(True, lambda s: {"b": None, "a": -s["a"]}, lambda s: s, state)


def quiet_weak_array_carry():
    return lax.scan(lambda total, x: (total + x, None), jnp.array(0), jnp.ones(4))


def rewarded(total, paid) -> tuple[int, bool]:
    return jax.tree.unflatten(jax.tree.structure((0, 0)), [total + 0.5, paid])


def quiet_a_traced_result_declared_an_integer():
    return lax.scan(rewarded, jnp.float32(0), jnp.ones(3))


class Registering:
    def __init__(self, value):
        self.value = value

    @classmethod
    def register(cls):
        jax.tree_util.register_pytree_node(cls, lambda e: ([e.value], None), lambda _, e: cls(*e))


class ByItself(Registering):
    pass


class InALoop(Registering):
    pass


ByItself.register()
for each in (InALoop,):
    each.register()


def quiet_classes_that_are_registered_later():
    return jax.jit(lambda a, b: a.value + b.value)(ByItself(jnp.ones(2)), InALoop(jnp.ones(2)))


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Pair:
    first: jax.Array


def declared_a_pair(x) -> Pair:
    return jax.tree.unflatten(jax.tree.structure(0), [x])


def quiet_a_structure_that_is_only_declared():
    return lax.cond(True, declared_a_pair, lambda x: x, jnp.ones(2))


def quiet_a_description_is_hashable():
    zeros = jax.jit(lambda like: jnp.zeros(like.shape), static_argnums=0)
    return zeros(jax.ShapeDtypeStruct((3,), jnp.float32))


def quiet_axes_for_a_parameter_with_a_default():
    def scaled(x, scale=2.0):
        return x * scale

    compiled = jax.jit(jax.vmap(scaled, in_axes=(0, None)))
    return compiled(jnp.ones(3), 3.0)
