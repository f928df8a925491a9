"""Flax's two module systems."""
