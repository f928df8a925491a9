import json


def notebook(*cells):
    """A cell that starts with `# ` is Markdown."""
    listed = [
        {"cell_type": "markdown" if e.startswith("# ") else "code", "source": e.splitlines(True)}
        for e in cells
    ]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": listed})
