import sys

# `python -m` puts the working folder first, where a project's `random.py` would be run as Python's.
if not sys.flags.safe_path:
    del sys.path[0]

from substrax.cli import main

raise SystemExit(main())
