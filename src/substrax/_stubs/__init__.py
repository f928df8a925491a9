"""Builds stub packages from the installed libraries and our corrections to them."""
