"""The readers of a command line, and the objects in which they keep what they read."""
