"""Paths, and the config files that a launch reads through them."""
