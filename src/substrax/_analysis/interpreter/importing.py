"""In a launch, the top level of each of the project's modules is run once, as it is imported."""

import ast
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from substrax._analysis.domain.paths import Entered, Path
from substrax._analysis.domain.values import Constant, Name, Value
from substrax._analysis.interpreter import namespaces, variables
from substrax._analysis.interpreter.frame import Frame, Place, Unreachable
from substrax._analysis.project import scopes
from substrax._analysis.project.queries import with_parents
from substrax._analysis.project.source import Source

_ACTIVE: WeakKeyDictionary[Source, list[ast.stmt]] = WeakKeyDictionary()


def begin(frame: Frame, name: str) -> None:
    """Makes a frame's scope that of its module, for the rest of the launch."""
    scope, state = frame.scope, frame.state
    scope.is_private, scope.born = False, -1
    frame.program.launched[frame.source] = scope
    state.discover(scope, "__name__", Constant(name))
    state.discover(scope, "__file__", Constant(frame.source.path))


def _is_inert(statement: ast.stmt, names: dict[str, list[ast.stmt]]) -> bool:
    """Whether it is a definition that can wait until its name is read."""
    if not isinstance(statement, scopes.DEFINITIONS) or statement.decorator_list:
        return False
    return len(names[statement.name]) == 1


def _active(source: Source) -> Sequence[ast.stmt]:
    if source not in _ACTIVE:
        names = scopes.bindings_in(source.body)
        _ACTIVE[source] = [each for each in source.body if not _is_inert(each, names)]
    return _ACTIVE[source]


def allow_for_hooks(frame: Frame) -> None:
    """What a class runs for each of its subclasses is not followed, and may fill a registry."""
    if "__init_subclass__" in frame.source.text or "metaclass" in frame.source.text:
        variables.forget_globals_of(frame, frame.source, frame.scope)


def run(here: Place, source: Source) -> None:
    frame, name = here.program.modules.top_level(source), source.name
    here.program.poll()
    entered = Entered(f"import {name}", here.frame.site(here.node))
    frame.run, frame.path = here.run, Path((*here.path.calls, entered), here.path.guards)
    begin(frame, name)
    with here.state.lasting():
        goes_on = frame.execute(_active(frame.source))
        allow_for_hooks(frame)
    if not goes_on:
        raise Unreachable


def load(here: Place, module: str) -> None:
    """Runs a module, after the packages that hold it."""
    program = here.program
    for name in with_parents(module):
        source = program.modules.source(name)
        if source is None:
            program.outside_imports |= set() if "." in name else {name}
            return
        if all(source.path != each.path for each in program.launched):
            run(here, source)


def _modules_of(frame: Frame, node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    home = frame.source.imported_module(node)
    return [home, *(f"{home}.{each.name}" for each in node.names if each.name != "*")]


def _is_bound_now(frame: Frame, node: ast.Import | ast.ImportFrom, name: str) -> bool:
    """A module or a class gives what is imported once when it is asked, and need not load it."""
    if not frame.namespace or not frame.namespace.binding(name):
        return True
    if not frame.program.launch:
        return False
    # Another statement may set it, in this module or in the one that it comes from.
    if len(frame.namespace.bindings[name]) > 1 or isinstance(node, ast.Import):
        return len(frame.namespace.bindings[name]) > 1
    home = frame.program.modules.source(frame.source.imported_module(node))
    scope = frame.program.launched.get(home) if home else None
    return scope is not None and namespaces.alias_of(node, name).name in scope.slots


def statement(frame: Frame, node: ast.Import | ast.ImportFrom) -> bool:
    for module in _modules_of(frame, node) if frame.program.launch else ():
        load(frame.at(node), module)
    for name in scopes.bindings_in([node]).keys() - {"*"}:
        if _is_bound_now(frame, node, name):
            variables.write(frame, name, namespaces.imported(frame, node, name))
    return True


def store(here: Place, module: Name, name: str, value: Value) -> bool:
    """`module.name = value`. False if the launch has not run that module."""
    source = here.program.launch and here.program.modules.source(module.name)
    scope = here.program.launched.get(source) if source else None
    if scope is not None:
        here.state.write(scope, name, value)
    return scope is not None
