"""Finds, reads and parses a project's modules, and tells what their names refer to."""
