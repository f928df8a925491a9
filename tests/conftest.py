import os

# Set before jax is imported, so that arrays can be sharded.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
# Compiling takes most of the time of a small program.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
