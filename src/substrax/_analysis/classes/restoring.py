"""Follows which keys `set_state` reads."""

import ast
import re
from collections.abc import Iterator, Sequence

from substrax._analysis.classes.definitions import Function, receiver_of
from substrax._analysis.classes.layout import Layout, Path, super_method
from substrax._analysis.classes.names import Scope
from substrax._analysis.project.effects import assignments, attribute_of, nodes_in
from substrax._analysis.project.source import statements_in

_ONLY_LOOKS = ("builtins.isinstance", "builtins.len", "builtins.type", "builtins.bool")
_COPIES = ("builtins.dict", "copy.copy", "copy.deepcopy")
_ASKS_FOR_KEYS = ("get", "keys", "len", "set", "isinstance")
_ABOUT_FORMAT = re.compile("version|format|schema|legacy", re.IGNORECASE)
_CATCHES_KEY_ERROR = {"KeyError", "LookupError", "Exception", "BaseException"}


class Restoring:
    def __init__(self, function: Function, outer: Scope) -> None:
        self._owner, self._scope = receiver_of(function), outer.inner(function)
        self._root = Layout()
        self._aliases: dict[str, Path] = {}
        self._understood: set[ast.expr] = set()
        self._tested: set[Path] = set()
        self._about_format: set[str] = set()
        parameters = [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
        if len(parameters) < 2:
            self._root.open = True
            return
        self._aliases[parameters[1].arg] = ()
        for statement in statements_in(function.body):
            self._follow(statement)
        optional = set(nodes_in(list(self._guarded(function))))
        expressions = [each for each in nodes_in(function.body) if isinstance(each, ast.expr)]
        for each in expressions:
            self._look_at(each, optional=each in optional)
        for each in expressions:
            if each not in self._understood and (path := self._path(each)) is not None:
                self._at(path).open = True

    def layout(self) -> Layout:
        for path, part in self._root.parts():
            may_be_filled = any((*path[:end], "*") in self._tested for end in range(len(path)))
            part.required &= not may_be_filled and path not in self._tested
        return self._root

    def _at(self, path: Path) -> Layout:
        layout = self._root
        for key in path:
            layout = layout.keys.setdefault(key, Layout())
        return layout

    def _step(self, node: ast.AST | None) -> tuple[ast.expr, str | None, bool] | None:
        """What an expression takes from where: a key or all of it, and whether it insists."""
        match node:
            case ast.Subscript(base, ast.Constant(str(key))):
                return base, key, True
            case ast.Call(
                ast.Attribute(base, "get" | "pop" as verb), [ast.Constant(str(key)), *more]
            ):
                return base, key, verb == "pop" and not more
            case ast.Call(ast.Attribute(base, "copy"), []):
                return base, None, False
            case ast.Call(args=[_, base]) if self._scope.named(node) == "typing.cast":
                return base, None, False
            case ast.Call(args=[base], keywords=[]) if self._scope.named(node) in _COPIES:
                return base, None, False
            case _:
                return None

    def _path(self, node: ast.AST | None) -> Path | None:
        """The part of the state that an expression stands for."""
        if isinstance(node, ast.Name):
            return self._aliases.get(node.id)
        step = self._step(node)
        base = self._path(step[0]) if step else None
        if step is None or base is None:
            return None
        return base if step[1] is None else (*base, step[1])

    def _follow(self, statement: ast.stmt) -> None:
        for target, value in assignments(statement):
            if isinstance(target, ast.Name):
                self._bind(target, value)
            elif (written := self._path(target)) is not None:
                self._tested.add(written)
            elif value is not None and (attribute := attribute_of(target, self._owner)):
                self._flows_into(attribute, value)

    def _bind(self, target: ast.Name, value: ast.expr | None) -> None:
        self._understood.add(target)
        if value is not None and self._tests_format(value):
            self._about_format.add(target.id)
        earlier, path = self._aliases.get(target.id), self._path(value)
        if earlier is not None and earlier != path:
            # Something else may now stand under that name, such as a migrated state.
            self._tested.add((*earlier, "*"))
            self._at(earlier).open = True
        elif path is not None and value is not None:
            self._aliases[target.id] = path
            self._understood.add(value)

    def _flows_into(self, attribute: str, value: ast.expr) -> None:
        paths = {path for each in nodes_in([value]) if (path := self._path(each))}
        longest = max(paths, key=len, default=None)
        if longest is not None and all(longest[: len(path)] == path for path in paths):
            self._at(longest).attributes.add(attribute)

    def _look_at(self, node: ast.expr, *, optional: bool) -> None:
        step, path = self._step(node), self._path(node)
        if step is not None and path is not None:
            self._understood.add(step[0])
            self._at(path).merge(Layout(required=step[2] and not optional, at=node))
            return
        match node:
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()], [right]):
                if (whole := self._path(right)) is not None:
                    self._understood.add(right)
                    self._tested.add((*whole, key))
                    self._at((*whole, key)).open = True
            case ast.Call():
                self._passed(node)
            case _:
                pass

    def _passed(self, call: ast.Call) -> None:
        arguments = [e.value if isinstance(e, ast.Starred) else e for e in call.args]
        arguments += [each.value for each in call.keywords]
        if isinstance(call.func, ast.Attribute) and call.func.attr in ("setdefault", "update"):
            arguments.append(call.func.value)
        for argument in arguments:
            if (path := self._path(argument)) is None:
                continue
            if super_method(call.func) == "set_state":
                self._at(path).inherits = True
                self._understood.add(argument)
            elif self._scope.named(call) in _ONLY_LOOKS:
                self._understood.add(argument)
            else:
                self._tested.add((*path, "*"))  # Other code may fill in what is missing.

    def _tests_format(self, condition: ast.expr) -> bool:
        """Whether a condition asks which keys there are, as code for older checkpoints does."""
        for each in nodes_in([condition]):
            word = _word(each)
            asks = any(isinstance(e, ast.In | ast.NotIn) for e in getattr(each, "ops", ()))
            if asks or word in (*_ASKS_FOR_KEYS, *self._about_format) or _ABOUT_FORMAT.search(word):
                return True
        return False

    def _guarded(self, function: Function) -> Iterator[ast.AST]:
        """What runs only for some layouts, or has its `KeyError` caught."""
        for node in nodes_in([function]):
            match node:
                case ast.IfExp(test, first, second) if self._tests_format(test):
                    yield from (first, second)
                case ast.BoolOp(values=values):
                    tests = (at for at, each in enumerate(values) if self._tests_format(each))
                    yield from values[next(tests, len(values)) + 1 :]
                case _:
                    for block in _blocks_in(node):
                        yield from self._guarded_in(block)

    def _guarded_in(self, block: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
        for index, statement in enumerate(block):
            inner = _blocks_in(statement) if self._guards(statement) else []
            yield from (each for part in inner for each in part)
            if any(isinstance(part[-1], ast.Return) for part in inner):
                yield from block[index + 1 :]

    def _guards(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.If(test):
                return self._tests_format(test)
            case ast.Match(subject):
                return self._tests_format(subject) or self._path(subject) == ()
            case ast.Try(handlers=handlers):
                return any(e.type is None or _names_key_error([e.type]) for e in handlers)
            case ast.With(items):
                return _names_key_error(items)
            case _:
                return False


def _blocks_in(node: ast.AST) -> list[list[ast.stmt]]:
    if not isinstance(node, ast.stmt):
        return []
    clauses = (*getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    own = (getattr(node, name, None) for name in ("body", "orelse", "finalbody"))
    return [block for block in (*own, *(each.body for each in clauses)) if block]


def _word(node: ast.AST) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    return getattr(node, "id", "") or getattr(node, "attr", "")


def _names_key_error(nodes: Sequence[ast.AST]) -> bool:
    return any(_word(each) in _CATCHES_KEY_ERROR for each in nodes_in(nodes))
