"""Runs a module's syntax on abstract values. `program.findings_in` is the way in."""
