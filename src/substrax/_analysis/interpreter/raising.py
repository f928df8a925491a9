"""An `assert` that fails, or a `raise` that is reached, on values that are all known."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.launches import ConfigSource
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Constant, Dict, Name, Value
from substrax._analysis.interpreter import failures, settings
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.interpreter.functions import Function

_LONGEST, _MOST_SHOWN = 120, 4
_PLACEHOLDERS = (Constant("???"), sizes.exactly(-1))


class _Read(NamedTuple):
    """A variable, attribute or item that a test reads."""

    node: ast.expr
    value: Value

    @property
    def name(self) -> str:
        match self.node:
            case ast.Attribute(ast.expr() as holder, "value"):
                return _Read(holder, self.value).name
            case ast.Subscript(slice=ast.Constant(key)):
                return str(key)
            case node:
                return getattr(node, "attr", None) or getattr(node, "id", "")

    @property
    def shown(self) -> str | None:
        text = _shown(self.value)
        return text and f"{ast.unparse(self.node)} = {text}"


def _shown(value: Value) -> str | None:
    if isinstance(value, Constant):
        return repr(value.value)
    if isinstance(value, Size):
        return None if value.number is None else str(value.number)
    items = values.fixed_items(value)
    parts = [_shown(each) for each in items or ()]
    if items is None or None in parts or len(parts) > 8:
        return None
    return f"[{', '.join(filter(None, parts))}]"


def _operands(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        yield node
        return
    for child in ast.iter_child_nodes(node):
        is_called = isinstance(node, ast.Call) and child is node.func
        if not is_called:
            yield from _operands(child)
        elif isinstance(child, ast.Attribute):
            yield from _operands(child.value)


def _quietly(frame: Frame, node: ast.expr) -> Value:
    count = len(frame.run.events)
    with frame.state.trial(), frame.run.inside(Quiet.EVERYTHING):
        value = frame.evaluate(node)
    del frame.run.events[count:]
    return value


def _reads(frame: Frame, test: ast.expr) -> list[_Read]:
    found = (_Read(each, _quietly(frame, each)) for each in _operands(test))
    return [each for each in found if not isinstance(each.value, Name | values.Invocable)]


def _is_a_placeholder(value: Value) -> bool:
    """Whether it is empty, as `None` and 0 are, or else -1 or `???`."""
    return values.truth(value) is False or value in _PLACEHOLDERS


def _singles_out(test: ast.expr, *, holds: bool) -> bool:
    """Whether it raises for one written value alone, as for `"YOUR_KEY"`."""
    match test:
        case ast.Compare(ast.Name() | ast.Attribute() | ast.Subscript(), [op], [ast.Constant()]):
            return isinstance(op, ast.Eq if holds else ast.NotEq)
        case _:
            return False


def awaits_a_value(frame: Frame, test: ast.expr, *, holds: bool) -> bool:
    """Whether it refuses a default that a command line has yet to replace."""
    launch = frame.program.launch
    if launch and launch.is_whole:
        return False
    reads = _reads(frame, test)
    return _singles_out(test, holds=holds) or any(_is_a_placeholder(e.value) for e in reads)


def _is_given(frame: Frame, read: _Read) -> bool:
    """Whether the code in sight has given it, as it has not a module's constant."""
    names = (each.id for each in ast.walk(read.node) if isinstance(each, ast.Name))
    return any(map(frame.scope.holder, names))


def _is_an_argument(frame: Frame, read: _Read) -> bool:
    """Whether it is a parameter that holds a text or a number."""
    is_plain = values.text_of(read.value) is not None or sizes.number_of(read.value) is not None
    names = (
        [e.arg for e in frame.function.parameters] if isinstance(frame.function, Function) else []
    )
    return is_plain and isinstance(read.node, ast.Name) and read.node.id in names


def _is_known(value: Value) -> bool:
    return _shown(value) is not None or (isinstance(value, Dict) and value.content.is_complete)


def _is_sure(frame: Frame, test: ast.expr, reads: Sequence[_Read], *, holds: bool) -> bool:
    if any(each.name in frame.program.traced_counters for each in reads):
        return False
    if awaits_a_value(frame, test, holds=holds):
        return False
    if frame.program.launch:
        return bool(reads) or frame.program.launch.is_whole
    return all(_is_known(e.value) for e in reads) and any(_is_given(frame, e) for e in reads)


def _origin(frame: Frame, reads: Sequence[_Read]) -> Origin | None:
    found = (settings.origin_of(frame.program.launch, each.name, each.value) for each in reads)

    def nearness(origin: Origin) -> tuple[bool, bool]:
        return not origin.module.path, isinstance(origin.module, ConfigSource)

    return max(filter(None, found), key=nearness, default=None)


def _fix(frame: Frame, tests: Sequence[ast.expr], reads: Sequence[_Read]) -> str:
    """A name that is refused may be a slip for one that the tests accept."""
    otherwise = "Give it values that pass the test, or correct the test"
    given = next(filter(None, (values.text_of(each.value) for each in reads)), None)
    written = (e.value for test in tests for e in ast.walk(test) if isinstance(e, ast.Constant))
    accepted = {each for each in written if isinstance(each, str)} - {e.name for e in reads}
    for each in (each.value for each in reads):
        held = each.content.entries if isinstance(each, Dict) else values.fixed_items(each) or ()
        accepted |= {str(e.value) for e in held if isinstance(e, Constant)}
    return failures.nearest(given, accepted - {given}, otherwise) if given else otherwise


def _fail(frame: Frame, node: ast.stmt, what: str, tests: Sequence[tuple[ast.expr, bool]]) -> None:
    test, holds = tests[-1]
    reads = _reads(frame, test)
    if _is_sure(frame, test, reads, holds=holds):
        shown = list(dict.fromkeys(filter(None, (each.shown for each in reads))))[:_MOST_SHOWN]
        problem = f"{what}, as {' and '.join(shown)}" if shown else what
        names = {ast.dump(each.node) for each in reads}
        kin = [e for e, _ in tests if names & {ast.dump(each) for each in _operands(e)}]
        fix, origin = _fix(frame, kin, reads), _origin(frame, reads)
        failures.fail(frame.at(node), problem, fix, origin)
        if any(_is_an_argument(frame, each) for each in reads):
            frame.refusal = problem, fix, origin


def assertion(frame: Frame, node: ast.Assert) -> None:
    """It has failed."""
    if frame.is_certain:
        written = ast.unparse(node.test)
        what = f"The assertion {written}" if len(written) <= _LONGEST else "This assertion"
        is_bare = isinstance(node.test, ast.Constant)
        tests = frame.decided if is_bare else [(node.test, False)]
        if tests:
            _fail(frame, node, f"{what} fails", tests)


def statement(frame: Frame, node: ast.Raise) -> bool:
    """One that no test leads to is in code that is abstract, or is there only to raise."""
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    if raised is None or not frame.decided or not frame.is_certain:
        return False
    name = ast.unparse(raised)
    if name not in ("SystemExit", "StopIteration"):
        given = node.exc.args[:1] if isinstance(node.exc, ast.Call) else []
        text = values.text_of(_quietly(frame, given[0])) if given else None
        said = f"({text!r})" if text and len(text) <= _LONGEST else ""
        _fail(frame, node, f"This raises {name}{said}", frame.decided)
    return False
