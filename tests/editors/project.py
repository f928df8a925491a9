"""What the editors are given to open."""

import json
import sys
from pathlib import Path

SCRIPTS = Path(sys.executable).parent

MODEL = """
    import jax
    import jax.numpy as jnp
    from flax import nnx


    class Classifier(nnx.Module):
        def __init__(self, rngs: nnx.Rngs):
            self.embed = nnx.Embed(1000, 64, rngs=rngs)
            self.up = nnx.Linear(64, 256, rngs=rngs)
            self.head = nnx.Linear(256, 10, rngs=rngs)

        def __call__(self, tokens):
            x = self.embed(tokens)
            hidden = jax.nn.gelu(self.up(x))
            pooled = hidden.mean(axis=1)
            return self.head(pooled)


    tokens = jnp.zeros((32, 128), jnp.int32)
    logits = Classifier(nnx.Rngs(0))(tokens)
    centred = logits - logits.max(axis=-1)
"""
FINDING = "cannot broadcast (32, 10) with (32,)"
HINT = ": (32, 128, 256)"


def notebook(*sources):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [cell | {"source": each} for each in sources]
    metadata = {"language_info": {"name": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


FILES = {
    "pyproject.toml": "",
    "model.py": MODEL,
    "cells.ipynb": notebook("import jax.numpy as jnp\nx = jnp.ones((3, 5))", "y = x + jnp.ones(4)"),
    # The server would fail if these were taken for the real ones.
    "argparse.py": "raise SystemExit('shadowed')",
    "substrax.py": "raise SystemExit('shadowed')",
}
