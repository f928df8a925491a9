"""An option that the parser refuses, beside one that it takes."""

import argparse

import jax.numpy as jnp

parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=64)
right = jnp.ones(parser.parse_args(["--width", "128"]).width)
wrong = parser.parse_args(["--widht", "128"])  # finds: config-value
