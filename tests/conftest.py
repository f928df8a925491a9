import os

# Set before jax is imported, so that arrays can be sharded.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
# Compiling takes most of the time of a small program.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
# The command would take an environment that is active in the shell for each test's project.
for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
    os.environ.pop(name, None)
