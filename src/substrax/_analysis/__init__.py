"""Finds mistakes in array code from its source alone, for the command and the mypy plugin."""
