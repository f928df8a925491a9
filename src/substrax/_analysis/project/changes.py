"""What code anywhere in a module may change behind the back of the code that reads it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from substrax._analysis.project import effects, scopes
from substrax._analysis.project.effects import ANY_ATTRIBUTE as ANY_ATTRIBUTE
from substrax._analysis.project.effects import ITEM, path_of
from substrax._analysis.project.source import Source, statements_in

_CHANGING_METHODS = effects.LIST_METHODS | effects.DICT_METHODS | {"resize", "set_value"}
_INITIALISERS = frozenset({"__init__", "__post_init__", "setup"})


@dataclass
class ClassChanges:
    """What its methods do to `self` once it is constructed."""

    rebound: set[str] = field(default_factory=set[str])
    mutated: set[str] = field(default_factory=set[str])
    initialised: set[str] = field(default_factory=set[str])
    """Those that are set as it is constructed."""
    annotations: dict[str, ast.expr] = field(default_factory=dict[str, ast.expr])
    """Those written as `self.name: annotation`."""


@dataclass
class Changes:
    rebound: set[str] = field(default_factory=set[str])
    """The module's variables that a function sets."""
    mutated: set[str] = field(default_factory=set[str])
    """The module's variables whose contents are changed."""
    mutated_by_functions: set[str] = field(default_factory=set[str])
    touched: set[str] = field(default_factory=set[str])
    """The attributes whose contents are changed."""
    attributes: set[str] = field(default_factory=set[str])
    """Those that are set on anything but `self`."""
    handed_over: set[str] = field(default_factory=set[str])
    """The names on which a call or a loop may have an effect, as registering a class is."""
    classes: dict[ast.ClassDef, ClassChanges] = field(
        default_factory=lambda: defaultdict(ClassChanges)
    )


@dataclass(frozen=True)
class _Place:
    imports: Mapping[str, str]
    """What each name of the module stands for. Empty for one that it defines."""
    hidden: frozenset[str] = frozenset()
    """The names that are local here."""
    cls: ClassChanges | None = None
    receiver: str | None = None
    is_constructing: bool = False
    is_top: bool = False


def _changed_by(statement: ast.stmt, place: _Place) -> Iterator[list[str]]:
    """The path to each attribute or item that a statement sets."""
    for path, action in effects.of_statement(statement):
        yield [*path, ITEM] if action == effects.AUGMENTED and len(path) == 1 else path
    call = getattr(statement, "value", None)
    if not isinstance(call, ast.Call):
        return
    name = _resolved(call.func, place)
    # A statement of a module that drops its result is there for what it does to what it names.
    is_for_effect = place.is_top and type(statement) is ast.Expr and name != "builtins.print"
    for path, action in effects.of_call(call, name):
        if action == effects.ASSIGNED:
            yield path
        elif action in _CHANGING_METHODS or (is_for_effect and action != effects.PASSED):
            yield [*path, ITEM]
    if is_for_effect:
        yield from ([each.id, ITEM] for each in call.args if isinstance(each, ast.Name))


def _resolved(callee: ast.expr, place: _Place) -> str:
    first, *rest = path_of(callee) or [""]
    home = "" if first in place.hidden else place.imports.get(first, f"builtins.{first}")
    return home and ".".join([home, *rest])


def _imports(source: Source) -> dict[str, str]:
    found = dict.fromkeys(scopes.bindings_in(source.body), "")
    for statement in statements_in(source.body):
        if isinstance(statement, ast.ImportFrom):
            module = source.imported_module(statement)
            found |= {e.asname or e.name: f"{module}.{e.name}" for e in statement.names}
        elif isinstance(statement, ast.Import):
            for each in statement.names:
                top = each.name.partition(".")[0]
                found[each.asname or top] = each.name if each.asname else top
    return found


def _note(changes: Changes, path: list[str], place: _Place) -> None:
    if len(path) < 2:
        return
    changes.touched.update(path[1:-1])
    if place.cls and path[0] == place.receiver:
        if place.is_constructing:
            place.cls.initialised.add(path[1])
        else:
            is_replaced = len(path) == 2 or path[2:] in (["value"], ["shape"])
            (place.cls.rebound if is_replaced else place.cls.mutated).add(path[1])
        if len(path) == 2:
            return
    elif path[0] not in place.hidden:
        changes.mutated.add(path[0])
        changes.mutated_by_functions.update([] if place.is_top else path[:1])
    changes.attributes.add(path[-1])


def _constructing_methods(cls: ast.ClassDef) -> set[str]:
    """The initialisers, and the methods that they call for their effect."""
    found = set(_INITIALISERS)
    for method in cls.body:
        if isinstance(method, ast.FunctionDef) and method.name in _INITIALISERS:
            calls = (each.value for each in statements_in(method.body) if type(each) is ast.Expr)
            paths = (path_of(each.func) for each in calls if isinstance(each, ast.Call))
            own = [each.arg for each in method.args.args[:1]]
            found.update(path[1] for path in paths if len(path) == 2 and path[:1] == own)
    return found


def _survey(changes: Changes, body: Sequence[ast.stmt], place: _Place) -> None:
    for statement in statements_in(body):
        if isinstance(statement, ast.ClassDef):
            _survey_class(changes, statement, place)
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            inner = _Place(place.imports, _hidden(statement, place), place.cls, place.receiver)
            _survey(changes, statement.body, inner)
        elif isinstance(statement, ast.Global):
            changes.rebound.update(statement.names)
        else:
            for path in _changed_by(statement, place):
                _note(changes, path, place)
            handed = _handed_over(statement, place)
            changes.handed_over.update(name for each in handed for name in path_of(each)[-1:])
        if place.cls and isinstance(statement, ast.AnnAssign):
            path = path_of(statement.target)
            if len(path) == 2 and path[0] == place.receiver:
                place.cls.annotations.setdefault(path[1], statement.annotation)


def _handed_over(statement: ast.stmt, place: _Place) -> Sequence[ast.expr]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(receiver), args, keywords)):
            return (receiver, *args, *(each.value for each in keywords))
        case ast.Expr(ast.Call(_, args, keywords)):
            return (*args, *(each.value for each in keywords))
        case ast.Assign(value=ast.Call(_, args)) if place.is_top:
            return args
        case ast.For(iter=ast.Tuple(items) | ast.List(items)):
            return items
        case _:
            return ()


def _hidden(function: ast.FunctionDef | ast.AsyncFunctionDef, place: _Place) -> frozenset[str]:
    parameters = (each.arg for each in scopes.parameters_of(function))
    return place.hidden.union(parameters, scopes.bindings_in(function.body))


def _survey_class(changes: Changes, cls: ast.ClassDef, place: _Place) -> None:
    constructing = _constructing_methods(cls)
    for each in statements_in(cls.body):
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef):
            receiver = next((e.arg for e in scopes.parameters_of(each)), None)
            own = _Place(
                place.imports,
                _hidden(each, place),
                changes.classes[cls],
                receiver,
                each.name in constructing,
            )
            _survey(changes, each.body, own)
        elif isinstance(each, ast.ClassDef):
            _survey_class(changes, each, place)


_SURVEYED: WeakKeyDictionary[Source, Changes] = WeakKeyDictionary()


def changes_in(source: Source) -> Changes:
    if source not in _SURVEYED:
        changes = _SURVEYED[source] = Changes()
        _survey(changes, source.body, _Place(_imports(source), is_top=True))
    return _SURVEYED[source]
