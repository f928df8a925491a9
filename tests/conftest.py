import os

# Set before jax is imported, so that arrays can be sharded.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
