"""One file for each error code. A rule reads what the interpreter recorded, and never syntax."""
