"""The array functions and methods that NumPy and `jax.numpy` share, and their kin in `jax`."""
