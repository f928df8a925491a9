"""The type of an expression, as far as annotations, constructors and displays tell it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.classes import definitions, narrowing, results, types
from substrax._analysis.classes.annotations import Annotations, variables_in
from substrax._analysis.classes.definitions import Class, Function, Written, receiver_of
from substrax._analysis.classes.names import FUNCTIONS, Definition, External, Scope, Symbol, name_of
from substrax._analysis.classes.types import ITERABLE, MAPPING, UNKNOWN, Kind, Type, instance
from substrax._analysis.project import scopes
from substrax._analysis.project.effects import path_of
from substrax._analysis.project.source import statements_in

_DISPLAYS = {ast.List: "list", ast.ListComp: "list", ast.Set: "set", ast.SetComp: "set"}
_PROPERTIES = frozenset({"builtins.property", "functools.cached_property"})
_KEEP_THE_RESULT = _PROPERTIES | {
    *("builtins.staticmethod", "builtins.classmethod", "abc.abstractmethod", "jax.jit"),
    *("typing.override", "typing.final", "typing.overload", "functools.cache"),
    *("functools.lru_cache", "flax.nnx.jit"),
}


class Callee(NamedTuple):
    """A function whose source is at hand, as a call sees it."""

    node: Function
    outer: Scope
    receiver: Type | None = None
    """The instance or class that fills its first parameter."""

    def parameters(self, call: ast.Call, skip: int = 0) -> Iterator[tuple[ast.arg, ast.expr]]:
        """Each argument with its parameter, when `skip` others have been filled already."""
        given = self.node.args
        positional = [*given.posonlyargs, *given.args][skip + (self.receiver is not None) :]
        for index, argument in enumerate(call.args):
            if isinstance(argument, ast.Starred):
                break
            if parameter := positional[index] if index < len(positional) else given.vararg:
                yield parameter, argument
        by_name = {each.arg: each for each in scopes.parameters_of(self.node)}
        for each in call.keywords:
            if each.arg and (parameter := by_name.get(each.arg, given.kwarg)):
                yield parameter, each.value


class Inference(Annotations):
    def __init__(self, reads: Callable[[str], bool] = lambda _: True) -> None:
        super().__init__(reads)
        self._types: dict[ast.expr, Type] = {}

    def infer(self, node: ast.expr | None, scope: Scope) -> Type:
        if node is None:
            return UNKNOWN
        if node not in self._types:
            self._types[node] = UNKNOWN  # Until it is known, should it depend on itself.
            self._types[node] = self._infer(node, scope)
        return self._types[node]

    def _infer(self, node: ast.expr, scope: Scope) -> Type:  # noqa: C901
        match node:
            case ast.Constant(value):
                return types.NONE if value is None else instance(type(value).__name__)
            case ast.JoinedStr():
                return instance("str")
            case ast.Lambda():
                return types.FUNCTION
            case ast.Tuple(items) if not any(isinstance(e, ast.Starred) for e in items):
                return Type(Kind.TUPLE, None, tuple(self.infer(e, scope) for e in items))
            case ast.List(items) | ast.Set(items):
                return instance(_DISPLAYS[type(node)], self._any_of(items, scope))
            case ast.ListComp(item) | ast.SetComp(item):
                return instance(_DISPLAYS[type(node)], self.infer(item, scope.inner(node)))
            case ast.GeneratorExp(item):
                each = self.infer(item, scope.inner(node))
                return instance("collections.abc.Generator", each, types.NONE, types.NONE)
            case ast.Dict(keys, values):
                named = [value for key, value in zip(keys, values, strict=True) if key]
                return instance("dict", self._any_of(keys, scope), self._any_of(named, scope))
            case ast.DictComp(key, value):
                return instance("dict", *(self.infer(e, scope.inner(node)) for e in (key, value)))
            case ast.IfExp(_, first, second) | ast.BoolOp(ast.Or(), [first, second]):
                return self._any_of([first, second], scope)
            case ast.NamedExpr(value=value) | ast.Await(value):
                return self.infer(value, scope)
            case ast.BinOp():
                return self._operation(node, scope)
            case ast.Call():
                return self._call(node, scope)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self._narrowed(node, scope)
            case _:
                return UNKNOWN

    def _any_of(self, nodes: Sequence[ast.expr | None], scope: Scope) -> Type:
        return types.union(self.infer(each, scope) for each in nodes)

    def _operation(self, node: ast.BinOp, scope: Scope) -> Type:
        left = self.sole(self.infer(node.left, scope))
        if left.is_a("datetime.date") and isinstance(node.op, ast.Sub):
            is_span = self.sole(self.infer(node.right, scope)).is_a("datetime.date")
            return instance("datetime.timedelta") if is_span else UNKNOWN
        closed = ("builtins.list", "builtins.set", "builtins.frozenset", "builtins.bytes")
        return left if left.is_a(*closed, "pathlib.PurePath", "datetime.date") else UNKNOWN

    def _narrowed(self, node: ast.Name | ast.Attribute | ast.Subscript, scope: Scope) -> Type:
        found = self._place(node, scope)
        verdict = found.kind is Kind.CLASS or not path_of(node) or narrowing.narrowed(node, scope)
        if isinstance(verdict, bool):
            return found if verdict else UNKNOWN
        return self.read(verdict, scope)

    def _place(self, node: ast.Name | ast.Attribute | ast.Subscript, scope: Scope) -> Type:
        if isinstance(node, ast.Subscript):
            owner = self.sole(self.infer(node.value, scope))
            if owner.kind is Kind.CLASS and not owner.args[0].is_a("enum.Enum"):
                return Type(Kind.CLASS, None, (self.read(node, scope),))
            return self._indexed(owner, node.slice)
        symbol = scope.resolve(node)
        if isinstance(node, ast.Attribute) and _is_member(symbol):
            owners = self.members(self.infer(node.value, scope))
            return types.union(self.attribute(each, node.attr) for each in owners)
        if isinstance(symbol, Definition) and not isinstance(symbol.node, ast.ClassDef):
            return self.variable(symbol, node if symbol.scope is scope else None)
        named = self.named(symbol, node, scope)
        is_type = named.kind in (Kind.INSTANCE, Kind.ALIAS)
        return Type(Kind.CLASS, None, (named,)) if is_type else Type(Kind.UNKNOWN, _missing(named))

    def _indexed(self, owner: Type, index: ast.expr) -> Type:
        key = getattr(index, "value", None) if isinstance(index, ast.Constant) else None
        if owner.kind is Kind.TUPLE:
            return owner.args[key] if isinstance(key, int) and key < len(owner.args) else UNKNOWN
        if owner.is_a("typing.TypedDict"):
            return next((e for _, name, _, e in self.fields(owner) if name == key), UNKNOWN)
        if isinstance(index, ast.Slice):
            return owner if owner.is_a("collections.abc.Sequence") else UNKNOWN
        held = self.held(owner, MAPPING)[1:] or self.held(owner, "collections.abc.Sequence")
        return held[0] if held else UNKNOWN

    def item(self, iterable: Type) -> Type:
        iterable = self.sole(iterable)
        if iterable.kind is Kind.TUPLE:
            return types.union(iterable.args)
        is_array = iterable.is_a("numpy.ndarray")
        return UNKNOWN if is_array else (*self.held(iterable, ITERABLE), UNKNOWN)[0]

    def variable(self, symbol: Definition, use: ast.expr | None = None) -> Type:
        """`use` is where it is read, if that is in its own scope."""
        scope, nodes = symbol.scope, symbol.nodes
        if isinstance(symbol.node, FUNCTIONS):
            return types.FUNCTION
        if isinstance(symbol.node, ast.TypeAlias):
            return Type(Kind.CLASS, None, (Type(Kind.ALIAS, symbol),))
        declared = self._bound(symbol.name, nodes[0], scope)
        if len(nodes) == 1:
            return declared
        if isinstance(nodes[0], ast.AnnAssign) and self.expanded(declared).kind is Kind.INSTANCE:
            return declared
        latest = use and _sure_binding(nodes, use, scope)
        found = {self._bound(symbol.name, each, scope) for each in ([latest] if latest else nodes)}
        return found.pop() if len(found) == 1 else UNKNOWN

    def _bound(self, name: str, node: ast.AST, scope: Scope) -> Type:
        match node:
            case ast.arg():
                return self._parameter(node, scope)
            case ast.AnnAssign(annotation=annotation, value=value):
                is_bare = not isinstance(annotation, ast.Subscript)
                if is_bare and scope.named(annotation) in ("typing.Final", "typing.TypeAlias"):
                    return self.infer(value, scope)
                return self.read(annotation, scope)
            case ast.For(target, iterable) | ast.comprehension(target, iterable):
                return self._unpacked(name, target, self.item(self.infer(iterable, scope)))
            case ast.Assign(targets, value):
                found = (self._unpacked(name, e, self.infer(value, scope)) for e in targets)
                return next((each for each in found if each != UNKNOWN), UNKNOWN)
            case _:
                return UNKNOWN

    def _unpacked(self, name: str, target: ast.expr, typ: Type) -> Type:
        if isinstance(target, ast.Name):
            return typ if target.id == name else UNKNOWN
        parts, whole = getattr(target, "elts", ()), self.sole(typ)
        if whole.kind is Kind.TUPLE and len(parts) == len(whole.args):
            for part, each in zip(parts, whole.args, strict=True):
                if name in scopes.names_in(part):
                    return self._unpacked(name, part, each)
        return UNKNOWN

    def _parameter(self, node: ast.arg, scope: Scope) -> Type:
        function, outer = scope.node, scope.parent
        if not isinstance(function, FUNCTIONS) or outer is None:
            return UNKNOWN
        if node.annotation:
            found = self.read(node.annotation, signature_scope(function, outer))
            if node is function.args.kwarg:
                return instance("dict", instance("str"), found)
            return instance("tuple", found) if node is function.args.vararg else found
        if not isinstance(outer.node, ast.ClassDef) or node.arg != receiver_of(function):
            return UNKNOWN
        cls = definitions.written(outer.node, outer.parent or outer)
        own = Type(Kind.INSTANCE, cls, tuple(Type(Kind.VARIABLE, e) for e in self.parameters(cls)))
        if "builtins.classmethod" in cls.decorators_of(function):
            return Type(Kind.CLASS, None, (own,))
        return own if function in cls.methods else UNKNOWN

    def attribute(self, owner: Type, name: str) -> Type:
        is_class = owner.kind is Kind.CLASS
        owner = self.sole(owner.args[0]) if is_class else owner
        if owner.kind is Kind.VARIABLE:
            owner = self.sole(self.option(owner.of, "bound") or UNKNOWN)
        definer = owner.cls.definer(name) if owner.cls else None
        if not definer:
            return self._standard(owner, name) if name in ("parent", "dtype") else UNKNOWN
        if owner.is_a("enum.Enum") and isinstance(
            definer.scope.bindings.get(name, [0])[0], ast.Assign
        ):
            return owner if is_class and not name.startswith("_") else UNKNOWN
        found = self._member(definer, name)
        return types.substituted(found, self.seen_from(owner, definer))

    def _member(self, cls: Written, name: str) -> Type:
        if function := cls.function(name):
            decorators = cls.decorators_of(function)
            if decorators & _PROPERTIES:
                return self.read(function.returns, signature_scope(function, cls.scope))
            return types.FUNCTION if decorators <= _KEEP_THE_RESULT else UNKNOWN
        symbol, places = cls.scope.own(name), cls.attributes.get(name, [])
        if isinstance(symbol, Definition) and isinstance(symbol.node, ast.ClassDef):
            return Type(Kind.CLASS, None, (self.named(symbol, ast.Name(name), cls.scope),))
        found = [self.variable(symbol)] if isinstance(symbol, Definition) else []
        if name in cls.declarations:
            # A descriptor decides what is read through it.
            declared = self.sole(found[0]).cls if found else None
            return UNKNOWN if not found or (declared and declared.definer("__get__")) else found[0]
        for statement, _, value, scope in places:
            if isinstance(statement, ast.AnnAssign):
                return self._bound(name, statement, scope)
            if all(each == types.NONE for each in found):
                found.append(self.infer(value, scope))
        return types.union(found)

    def _standard(self, owner: Type, name: str) -> Type:
        found = next(
            (r for (c, m), r in results.MEMBERS.items() if m == name and owner.is_a(c)), ""
        )
        pair = self.held(owner, MAPPING)
        if len(pair) == 2 and name in ("keys", "values", "items", "get", "pop"):
            items = {"keys": pair[0], "items": Type(Kind.TUPLE, None, pair)}
            return instance(found, items.get(name, pair[1])) if found else pair[1]
        return owner if found == results.SAME else instance(found) if found else UNKNOWN

    def callee(self, node: ast.expr, scope: Scope) -> Callee | None:
        """The function, method or `__init__` that a call of an expression runs."""
        symbol = scope.resolve(node)
        if isinstance(symbol, External):
            symbol = scope.program.defined(symbol) if self.reads(symbol.name) else symbol
        if isinstance(node, ast.Attribute) and _is_member(symbol):
            is_super = isinstance(node.value, ast.Call) and path_of(node.value.func) == ["super"]
            return None if is_super else self._method(self.infer(node.value, scope), node.attr)
        if isinstance(symbol, Definition) and isinstance(symbol.node, FUNCTIONS):
            return Callee(symbol.node, symbol.scope)
        called = UNKNOWN if isinstance(symbol, External) else self.sole(self.infer(node, scope))
        if called.kind is Kind.CLASS:
            return self._method(called.args[0], "__init__")
        return self._method(called, "__call__")

    def _method(self, owner: Type, name: str) -> Callee | None:
        owner = self.sole(owner)
        cls = (self.sole(owner.args[0]) if owner.kind is Kind.CLASS else owner).cls
        definer = cls.definer(name) if cls else None
        if not definer or not (function := definer.function(name)):
            return None
        decorators = definer.decorators_of(function)
        is_bound = owner.kind is not Kind.CLASS or "builtins.classmethod" in decorators
        if decorators & _PROPERTIES:
            return None
        is_static = "builtins.staticmethod" in decorators
        return Callee(function, definer.scope, owner if is_bound and not is_static else None)

    def _call(self, call: ast.Call, scope: Scope) -> Type:
        if found := self._listed_call(scope.named(call), call, scope):
            return found
        called = self.sole(self.infer(call.func, scope))
        if called.kind is Kind.CLASS:
            return self._constructed(self.expanded(called.args[0]), call, scope)
        if callee := self.callee(call.func, scope):
            return self._returned(callee, call, scope)
        if called.kind is Kind.CALLABLE and called.args:
            return called.args[0]
        if not isinstance(call.func, ast.Attribute):
            return Type(Kind.UNKNOWN, _missing(called))
        owner = self.sole(self.infer(call.func.value, scope))
        return self._standard(owner.args[0] if owner.kind is Kind.CLASS else owner, call.func.attr)

    def _listed_call(self, name: str, call: ast.Call, scope: Scope) -> Type | None:
        first = call.args[0] if call.args else None
        if name in results.CALLS:
            cls, *has_items = results.CALLS[name]
            return instance(cls, *(self.item(self.infer(first, scope)) for _ in has_items))
        if name in results.SAME_AS_ARGUMENT:
            return self.infer(first, scope)
        match name:
            case "typing.cast":
                return self.read(first, scope)
            case "builtins.next" if len(call.args) == 1:
                return self.item(self.infer(first, scope))
            case "builtins.type":
                return Type(Kind.CLASS, None, (self.infer(first, scope),))
            case "builtins.dict":
                return instance("dict", *self.held(self.sole(self.infer(first, scope)), MAPPING))
            case "collections.defaultdict" if first:
                made = self.infer(first, scope)
                return instance(name, UNKNOWN, made.args[0] if made.kind is Kind.CLASS else UNKNOWN)
            case "substrax.read_record" | "substrax.load_record":
                made = self.infer(first, scope)
                return made.args[0] if made.kind is Kind.CLASS else UNKNOWN
            case _:
                return None

    def _constructed(self, made: Type, call: ast.Call, scope: Scope) -> Type:
        cls = made.cls
        if cls is None or (cls.definer("__new__") and not cls.has_base("enum.Enum")):
            return UNKNOWN
        variables = self.parameters(cls)
        if made.args or not variables:
            return made
        own = made._replace(args=tuple(Type(Kind.VARIABLE, each) for each in variables))
        if callee := self._method(own, "__init__"):
            solved = self._solved(callee, call, scope)
        else:
            fields = {name: typ for _, name, _, typ in self.fields(own)}
            given = [*zip(fields.values(), call.args, strict=False)]
            given += [(fields[e.arg], e.value) for e in call.keywords if e.arg in fields]
            solved = self._solve(given, scope)
        return made._replace(args=tuple(solved.get(each, UNKNOWN) for each in variables))

    def _solved(self, callee: Callee, call: ast.Call, scope: Scope) -> dict[object, Type]:
        inside = signature_scope(callee.node, callee.outer)
        given = [(self.read(each.annotation, inside), arg) for each, arg in callee.parameters(call)]
        return self._solve(given, scope)

    def _solve(self, given: Sequence[tuple[Type, ast.expr]], scope: Scope) -> dict[object, Type]:
        """A variable that two arguments give different types is unknown."""
        solved: dict[object, Type] = {}
        for formal, argument in given:
            if any(variables_in(formal)):
                for part, actual in self.matched(formal, self.infer(argument, scope)):
                    if part.kind is Kind.VARIABLE and solved.setdefault(part.of, actual) != actual:
                        solved[part.of] = UNKNOWN
        return solved

    def matched(self, formal: Type, actual: Type, depth: int = 4) -> Iterator[tuple[Type, Type]]:
        """Each part of a parameter's type, with the part of an argument's that stands there."""
        formal = self.sole(formal)
        yield formal, actual
        for given in self.members(actual) if depth and formal.args else ():
            if formal.kind is given.kind and (not formal.cls or formal.of is given.of):
                parts = given.args
            elif formal.is_a(MAPPING):
                parts = self.held(given, MAPPING)
            elif formal.is_a(ITERABLE) and type(formal.of) is Class:
                parts = (self.item(given),)
            else:
                parts = self.inherited(given).get(formal.of, UNKNOWN).args if formal.cls else ()
            for inner, part in zip(formal.args, parts, strict=False):
                yield from self.matched(inner, part, depth - 1)

    def _returned(self, callee: Callee, call: ast.Call, scope: Scope) -> Type:
        function, outer, receiver = callee
        parts = [e for e in outer.bindings[function.name] if isinstance(e, FUNCTIONS)]
        is_known = {outer.named(each) for each in function.decorator_list} <= _KEEP_THE_RESULT
        if not is_known and not outer.program.is_installed(outer.source):
            return UNKNOWN
        found = {self.read(each.returns, signature_scope(each, outer)) for each in parts}
        result = found.pop() if len(found) == 1 else UNKNOWN
        if receiver and isinstance(outer.node, ast.ClassDef) and outer.parent:
            own = self.sole(receiver.args[0]) if receiver.kind is Kind.CLASS else receiver
            cls = definitions.written(outer.node, outer.parent)
            result = types.substituted(result, self.seen_from(own, cls))
        variables = list(variables_in(result))
        solved = self._solved(callee, call, scope) if variables else {}
        return types.substituted(result, {each: solved.get(each, UNKNOWN) for each in variables})


def signature_scope(function: Function, outer: Scope) -> Scope:
    """Where its annotations are read. Its parameters and variables do not count there."""
    return outer.inner(function) if function.type_params else outer


def _is_member(symbol: Symbol) -> bool:
    """Whether a dotted name goes on past a class or a value, and so is not settled by modules."""
    if isinstance(symbol, External):
        return definitions.known(name_of(External(symbol.name.rpartition(".")[0]))) is not None
    return symbol is None or (isinstance(symbol, Definition) and symbol.scope.parent is not None)


def _missing(typ: Type) -> object:
    return typ.of if typ.kind is Kind.UNKNOWN else None


def _sure_binding(nodes: Sequence[ast.AST], use: ast.expr, scope: Scope) -> ast.AST | None:
    """The last binding before a use, if every way to the use passes it."""
    before = [each for each in nodes if getattr(each, "end_lineno", 0) < use.lineno]
    if not before or before[-1] in scope.body or isinstance(before[-1], ast.arg):
        return before[-1] if before else None
    for statement in statements_in(scope.body):
        for block in (getattr(statement, name, ()) for name in ("body", "orelse")):
            if before[-1] in block and narrowing.holds(block, use):
                return before[-1]
    return None
