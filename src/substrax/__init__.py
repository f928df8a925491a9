"""A typing toolkit for JAX and Flax NNX training code.

Nothing is imported here, so each submodule loads only the libraries that it needs.
"""

__all__: list[str] = []
