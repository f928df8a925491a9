"""Runs a model's driver under `jax.eval_shape`."""

import ast
import importlib
import sys
import warnings
from contextlib import nullcontext
from types import ModuleType
from unittest.mock import MagicMock

import jax
import numpy as np


class _Absent(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        # A model may inherit from it.
        return type(name, (), {}) if name[0].isupper() else MagicMock()


def prepare(model, folder):
    """Changes the interpreter for good, so give each model a process."""
    sys.path[:0] = [str(folder), *(str(each.folder) for each in model.dependencies)]
    sys.modules.update({name: _Absent(name) for name in model.absent.split()})
    warnings.simplefilter("ignore")
    importlib.import_module(model.module)


def run(model, code, **names):
    """With `code`, a text or a syntax tree, as the model's module."""
    module = sys.modules[model.module] = ModuleType(model.module)
    vars(module).update(names, __package__=model.module.rpartition(".")[0])
    exec(compile(code, model.module, "exec"), vars(module))
    driver = compile(model.driver, "driver", "exec")

    def drive():
        with jax.ensure_compile_time_eval() if model.needs_values else nullcontext():
            exec(driver, {"__name__": "driver"})

    jax.eval_shape(drive)


def error_of(model, text):
    try:
        run(model, text)
    except Exception as error:
        return error
    return None


def lines_run(model):
    lines = set()

    def trace(frame, _event, _argument):
        if frame.f_code.co_filename != model.module:
            return None
        lines.add(frame.f_lineno)
        return trace

    sys.settrace(trace)
    try:
        run(model, model.text)
    finally:
        sys.settrace(None)
    return lines


def array_lines(model):
    """The first lines of the assignments and returns that give an array, or a tuple of them."""
    lines, tree = set(), ast.parse(model.text)

    def seen(line, value):
        items = value if type(value) is tuple and value else [value]
        if all(isinstance(each, jax.Array | np.ndarray) for each in items):
            lines.add(line)
        return value

    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return) and node.value:
            arguments = [ast.Constant(node.lineno), node.value]
            node.value = ast.Call(ast.Name("_seen", ast.Load()), arguments, [])
    run(model, ast.fix_missing_locations(tree), _seen=seen)
    return sorted(lines)
