"""Rows that say what a call of Python or of a library gives and does."""
