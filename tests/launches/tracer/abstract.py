"""Makes jax trace every computation as usual, but compile and run only the tiny ones.

The others give zeros of the right shape, dtype and sharding. So what jax checks only as it
compiles or runs, such as the use of a donated buffer, is not judged.
"""

import math
import mmap

import jax
import numpy as np
import optax
from jax._src import mesh, pjit

_TINY = 16
_IS_OLD = jax.__version_info__ < (0, 5)


def trace_only():
    run, pmap = pjit._pjit_call_impl_python, jax.pmap

    def run_if_tiny(*arguments, jaxpr, **options):
        types = [*jaxpr.in_avals, *jaxpr.out_avals]
        if all(math.prod(each.shape) <= _TINY for each in types):
            return run(*arguments, jaxpr=jaxpr, **options)
        zeros = list(map(_zeros, jaxpr.out_avals))
        return (zeros, None) if _IS_OLD else (zeros, None, None, [])

    def pmap_under_jit(function, *arguments, **options):
        static = options.get("static_broadcasted_argnums", ())
        return jax.jit(pmap(function, *arguments, **options), static_argnums=static)

    pjit._pjit_call_impl_python, jax.pmap = run_if_tiny, pmap_under_jit


def _zeros(aval):
    if jax.dtypes.issubdtype(aval.dtype, jax.dtypes.prng_key):
        return jax.random.wrap_key_data(np.zeros((*aval.shape, 2), np.uint32))
    # Pages that are never written take no memory, and jax shares a buffer that is aligned.
    count = math.prod(aval.shape)
    pages = mmap.mmap(-1, max(1, count * aval.dtype.itemsize), flags=mmap.MAP_PRIVATE)
    array = jax.device_put(
        np.frombuffer(pages, aval.dtype, count).reshape(aval.shape), _place(aval)
    )
    if not aval.weak_type:
        return array
    weak = array.aval.update(weak_type=True)
    return type(array)(weak, array.sharding, array._arrays, array._committed, _skip_checks=True)


def _place(aval):
    if _IS_OLD or mesh.get_concrete_mesh().empty:
        return None
    return jax.NamedSharding(mesh.get_concrete_mesh(), aval.sharding.spec)


def count_optimized():
    """A list that gets the number of values in each call of an outermost optimizer's `init`."""
    counts, running, make = [], [], optax.GradientTransformation.__new__

    def counting(cls, init, update):
        def counted(parameters):
            if not running:
                counts.append(sum(math.prod(np.shape(e)) for e in jax.tree.leaves(parameters)))
            running.append(init)
            try:
                return init(parameters)
            finally:
                running.pop()

        return make(cls, counted, update)

    optax.GradientTransformation.__new__ = counting
    return counts
