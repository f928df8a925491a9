"""Completes a corrected signature with the parameters that only upstream lists."""

import ast
import copy
from dataclasses import dataclass
from typing import Literal

from substrax._stubs.syntax import Function


class Changed(Exception):
    """Upstream no longer has the form that a correction was written for."""


@dataclass
class _Parameter:
    arg: ast.arg
    kind: Literal["positional", "either", "keyword"]
    default: ast.expr | None


def _listed(arguments: ast.arguments) -> list[_Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + [*arguments.defaults]
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return [
        _Parameter(arg, "positional" if arg in arguments.posonlyargs else "either", default)
        for arg, default in zip(positional, defaults, strict=True)
    ] + [_Parameter(arg, "keyword", default) for arg, default in keywords]


def _check_positions(ours: list[_Parameter], theirs: list[_Parameter], *, variadic: bool) -> None:
    mine, upstream = ([p.arg.arg for p in each if p.kind != "keyword"] for each in (ours, theirs))
    if mine[: len(upstream)] != upstream[: len(mine)] or (
        len(mine) > len(upstream) and not variadic
    ):
        raise Changed(f"its parameters are now ({', '.join(upstream)})")


def complete(correction: Function, upstream: Function) -> bool:
    """A parameter that we leave out, or give no type, is as upstream has it.

    False for an overload that is about an option which this version does not have.
    """
    ours, theirs = _listed(correction.args), _listed(copy.deepcopy(upstream.args))
    _check_positions(ours, theirs, variadic=upstream.args.vararg is not None)
    by_name = {each.arg.arg: each for each in theirs}
    merged: list[_Parameter] = []
    for parameter in ours:
        original = by_name.pop(parameter.arg.arg, None)
        if original is None and parameter.kind == "keyword":
            if parameter.default is None:
                return False
            continue
        if original is not None:
            parameter.arg.annotation = parameter.arg.annotation or original.arg.annotation
            parameter.default = parameter.default and (original.default or parameter.default)
        merged.append(parameter)
    closed = bool(correction.args.kwonlyargs or correction.args.vararg)
    for rest in by_name.values():
        if rest.kind != "positional":
            merged.append(_Parameter(rest.arg, "keyword" if closed else rest.kind, rest.default))
        elif rest.default is None:
            raise Changed(f'it has a new parameter "{rest.arg.arg}"')
    _store(correction.args, merged)
    _complete_variadics(correction, upstream)
    correction.returns = correction.returns or upstream.returns
    return True


def _complete_variadics(correction: Function, upstream: Function) -> None:
    for slot in ("vararg", "kwarg"):
        mine, original_slot = getattr(correction.args, slot), getattr(upstream.args, slot)
        if mine is not None and original_slot is None:
            raise Changed(f'it has no parameter "{mine.arg}"')
        if mine is not None:
            mine.annotation = mine.annotation or original_slot.annotation
    correction.args.kwarg = correction.args.kwarg or upstream.args.kwarg


def _store(arguments: ast.arguments, parameters: list[_Parameter]) -> None:
    keywords = [each for each in parameters if each.kind == "keyword"]
    arguments.posonlyargs = [each.arg for each in parameters if each.kind == "positional"]
    arguments.args = [each.arg for each in parameters if each.kind == "either"]
    arguments.defaults = [
        each.default for each in parameters if each.kind != "keyword" and each.default
    ]
    arguments.kwonlyargs = [each.arg for each in keywords]
    arguments.kw_defaults = [each.default for each in keywords]
