"""A script for another environment: it reads programs as JSON, and prints those that run."""

import contextlib
import json
import sys
import types
import warnings


def runs(program):
    # A dataclass looks its module up.
    module = sys.modules["program"] = types.ModuleType("program")
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
            warnings.filterwarnings("error", "A JAX array is being set as static")
            exec(program, vars(module))
    except Exception:
        return False
    return True


if __name__ == "__main__":
    print(json.dumps([each for each in json.load(sys.stdin) if runs(each)]))
