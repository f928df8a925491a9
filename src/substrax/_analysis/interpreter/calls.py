"""Hands a call to the row, the function or the class that it is for."""

import ast
import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from substrax._analysis import catalogue
from substrax._analysis.annotations import forms
from substrax._analysis.domain import identities, joins, learning, provenance, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.hazards import Alternatives, Dropped, Update
from substrax._analysis.domain.launches import NotFollowed
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    UNSET,
    Array,
    Items,
    List,
    Name,
    Object,
    OneOf,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import (
    branching,
    classes,
    creation,
    facts,
    failures,
    following,
    reflection,
    variables,
)
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Detail, Frame, Place
from substrax._analysis.interpreter.functions import Function, Unfollowed
from substrax._analysis.libraries import applying, refusing, table
from substrax._analysis.libraries.arrays.elementwise import ACTIVATIONS
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.python import readers, sequences
from substrax._analysis.libraries.rows import METHOD
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project import magics, overwriting


def spread(frame: Frame, nodes: Sequence[ast.expr]) -> Items:
    """The items of a display or of a call, with `*` applied."""
    if not any(isinstance(node, ast.Starred) for node in nodes):
        return joins.tuple_of([frame.evaluate(node) for node in nodes])
    return sequences.concatenated(
        [
            sequences.iterated(frame.evaluate(node.value))
            if isinstance(node, ast.Starred)
            else Items((frame.evaluate(node),))
            for node in nodes
        ]
    )


def _keywords(frame: Frame, nodes: Sequence[ast.keyword]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for node in nodes:
        value = frame.evaluate(node.value)
        if node.arg is not None:
            found[node.arg] = value
            continue
        known = values.entries_of(value)
        if known and isinstance(value, Object):  # A config may refuse to give one of its values.
            here = frame.at(node.value)
            here.call('"**"').to(here.attribute(value, "items"))
        for key, each in known.entries.items() if known else ():
            found[str(getattr(key, "value", UNKNOWN_KEYWORDS))] = each
        if known is None or not known.is_complete:
            found[UNKNOWN_KEYWORDS] = UNKNOWN
    return found


def _written_name(node: ast.expr) -> str:
    """`b` for `a.b[0]` and for `a.b()`."""
    while isinstance(node, ast.Subscript | ast.Call):
        node = node.value if isinstance(node, ast.Subscript) else node.func
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "a call")


def _callee(frame: Frame, node: ast.expr) -> tuple[Value, Value]:
    """The function, and the unknown object whose method it is."""
    if not isinstance(node, ast.Attribute):
        return frame.evaluate(node), UNKNOWN
    owner = frame.evaluate(node.value)
    here = frame.at(node)
    failures.check_attribute(here, owner, node.attr)
    if isinstance(owner, List) and node.attr == "append":
        variables.note_counted(frame, node.value)
    known = (hook.method(owner, node.attr) for hook in table.hooks(here))
    function = next(filter(None, known), None) or here.attribute(owner, node.attr)
    if frame.program.detail is Detail.USES and isinstance(function, Object):
        facts.note_use(frame, node, function)
    return function, owner if isinstance(owner, Unknown) and type(function) is Unknown else UNKNOWN


def evaluate(frame: Frame, node: ast.Call, *, is_statement: bool = False) -> Value:
    function, owner = _callee(frame, node.func)
    series, keywords = spread(frame, node.args), _keywords(frame, node.keywords)
    is_foreign = isinstance(function, Name) and not is_modelled(function.name)
    name = function.name if isinstance(function, Name) and is_foreign else _written_name(node)
    here = frame.at(node)
    is_a_magic = f"{getattr(node.func, 'id', '')}()" == magics.UNKNOWN
    what = "a magic" if is_a_magic else f'"{name.removeprefix("builtins.")}"'
    call = Call(series.items, keywords, here.origin(what), here)
    if is_statement and (is_foreign or isinstance(function, Unknown)):
        _allow_for_a_guard(here, call)
    is_refused = isinstance(function, Name) and _announce(here, function.name, call, node)
    escape(frame.state, (owner, series.each))
    start = frame.state.mark()
    result = invoke(here, function, call)
    if isinstance(node.func, ast.Attribute):
        for hook in table.hooks(here):
            hook.after_method(node.func.attr, call, result, start)
    if is_refused and isinstance(result, Array):  # Each use of it would be reported again.
        result = replace(result, trace=None)
    if is_statement:
        _note_a_dropped_update(here, function, call)
    elif _is_a_layer(function) and node in overwriting.calls_in(
        getattr(frame.function, "node", None)
    ):
        here.record(Dropped(Update.FEATURES, call.origin.what))
    if isinstance(result, Unknown) and result.reason is None and isinstance(owner, Unknown):
        result = Unknown(owner.reason, may_be=owner.may_be)
    if (
        type(result) is Unknown
        and result.identity is None
        and (is_foreign or type(function) is Unknown)
    ):
        result = _of_an_unknown_call(name, function, owner, call, result)
    result = identities.identified(result, call.origin)
    if isinstance(result, Unknown) and isinstance(function, Name) and _gives_arrays(function.name):
        facts.count_an_operation(frame, node, result)
    return result


def _of_an_unknown_call(
    name: str, function: Value, owner: Value, call: Call, result: Value
) -> Value:
    """It depends on all that it is given. A method that arrays have depends on nothing else."""
    row = table.row(f"{METHOD}.{name}") if call.host.traces and owner is not UNKNOWN else None
    if row and row.computes:
        return recording.by_an_array_method(name, call.after(owner), result)
    return recording.noted("", call.after(function, owner), result, values.Passing.OPEN)


def _gives_arrays(name: str) -> bool:
    row = table.row(name)
    return row is not None and row.computes and catalogue.has_arrays(name)


def _announce(here: Place, name: str, call: Call, node: ast.Call) -> bool:
    """Tells the libraries of a call that is written in the code. Returns whether one refuses it."""
    row = table.row(name)
    if row and row.chooses and not any(type(each) is ast.Starred for each in node.args):
        here.record(Alternatives(tuple(map(here.frame.site, node.args[1:]))))
    return any(hook.refuses(name, call) for hook in table.hooks(here))


def _note_a_dropped_update(here: Place, function: Value, call: Call) -> None:
    update = function.update if isinstance(function, Operation) else None
    if isinstance(function, Name):
        row = table.row(function.name)
        update = (
            Update.FIELDS if function.name == "dataclasses.replace" else row.update if row else None
        )
    if update and not here.frame.source.displays(here.node.end_lineno or 0):
        here.record(Dropped(update, call.origin.what))


def _is_a_layer(function: Value) -> bool:
    """One of a library's, or an activation."""
    if isinstance(function, Name):
        return function.name.rpartition(".")[0] in ACTIVATIONS and _gives_arrays(function.name)
    cls = function.cls if isinstance(function, Object) else None
    return isinstance(cls, LibraryClass) and cls.has(Trait.MODEL)


def _sizes_in(value: Value) -> list[Size]:
    value = joins.present(value)
    series = values.items_of(value)
    parts = value.dims if isinstance(value, Array) else series.items if series else (value,)
    return [each for each in parts if isinstance(each, Size)]


def _allow_for_a_guard(here: Place, call: Call) -> None:
    """Takes its sizes as tested, as unread code that is called for no result may refuse some."""
    given = [e for each in call.everything for e in _arrays_or_itself(each)]
    groups = [sizes for sizes in map(_sizes_in, given[:6]) if sizes]
    for first, second in itertools.combinations(groups, 2):
        for a, b in itertools.product(first[:6], second[:6]):
            if a != b:
                learning.note_test(here.state, a, b)


def _arrays_or_itself(value: Value) -> Sequence[Value]:
    items = values.fixed_items(value) or ()
    return items if any(isinstance(each, Array) for each in items) else (value,)


def is_modelled(name: str) -> bool:
    return table.row(name) is not None or name in forms.CALLS or name in reflection.FUNCTIONS


def invoke(here: Place, function: Value, call: Call) -> Value:
    try:
        result = _invoke(here, function, call)
    except Unsure:
        result = None
    except Mismatch as mismatch:
        held = function.holds if isinstance(function, Operation) else ()
        raise provenance.blamed(mismatch, (*held, *call.everything)) from None
    if result is not None:
        return result
    handed = [each for each in call.everything if isinstance(each, Function)]
    if not handed and (reader := readers.of(function)):
        return readers.result(reader, call)
    if here.program.launch and isinstance(function, Name | Unknown):
        for each in (each for each in handed if each.name != "lambda"):
            here.record(NotFollowed(each.title, f"is handed to {call.origin.what}"))
    failures.note_handed(here.frame, call.everything)
    escape(here.state, (function, *call.everything))
    classes.note_altered(call.everything)
    if handed or type(function) is Unknown:
        variables.forget_globals(here.frame)
    return UNKNOWN


def _invoke(here: Place, function: Value, call: Call) -> Value | None:
    if isinstance(function, Name):
        return _invoke_by_name(here, function.name, call)
    if isinstance(function, Operation):
        return function.run(call)
    if isinstance(function, Function):
        return following.call(here, function, call)
    if isinstance(function, Unfollowed):
        return following.call(here, function.function, call, is_followed=False)
    if isinstance(function, Class):
        return creation.construct(here, function, call)
    if isinstance(function, Object):
        method = here.attribute(function, "__call__")
        return None if isinstance(method, Object) else invoke(here, method, call)
    return _invoke_one_of(here, function, call) if isinstance(function, OneOf) else None


def _invoke_by_name(here: Place, name: str, call: Call) -> Value | None:
    for hook in table.hooks(here):
        hook.on_call(name, call)
    if refusing.is_refused(name, call, table.checks(here, name)):
        return None
    if table.row(name):
        return applying.apply(name, call)
    if name in reflection.FUNCTIONS:
        return reflection.FUNCTIONS[name](here, call)
    if name in forms.CALLS:
        return forms.CALLS[name](call)
    definition = here.program.modules.definition(name)
    return None if definition in (None, Name(name)) else _invoke(here, definition or UNKNOWN, call)


def _invoke_one_of(here: Place, function: OneOf, call: Call) -> Value:
    """Calls each of several functions. The call is wrong only if it fits none."""
    options = [each for each in function.options if each not in (PYTHON_NONE, UNSET)]
    if len(options) == 1:
        return invoke(here, options[0], call)
    mismatches: list[Mismatch] = []
    start, lists = here.state.mark(), list[List]()

    def attempt(option: Value) -> Value:
        try:
            made = invoke(here, option, call)
            if isinstance(made, List) and made.born > start.time:
                lists.append(made)
            return made
        except Mismatch as mismatch:
            mismatches.append(mismatch)
            return UNKNOWN

    with here.inside(Quiet.EVERYTHING):
        result = branching.any_of(here.frame, [partial(attempt, each) for each in options])
    if len(mismatches) == len(options):
        raise mismatches[0]
    is_one_list = len(lists) == len(options) and all(joins.alike(lists[0], e) for e in lists)
    return max(lists, key=lambda each: each.is_data) if is_one_list else result
