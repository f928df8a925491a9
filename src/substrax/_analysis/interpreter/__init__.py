"""Runs a module's syntax on abstract values, and records what it learns at each node.

Evaluating, executing and calling need each other, so a frame reaches them through the one
`Semantics` that `checking` puts together, and no two files import each other.
"""
