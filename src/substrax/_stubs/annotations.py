"""Says `Any` wherever upstream leaves a type out, since pyright strict reports what is unknown."""

import ast

from substrax._stubs.syntax import ANY, last_name, name

# How many type arguments the generic classes of the standard library take.
_ARITY = {
    **dict.fromkeys(
        "list set frozenset type List Set FrozenSet Type Sequence MutableSequence Iterable "  # noqa: SIM905
        "Iterator Collection Container AbstractSet Deque deque Awaitable AsyncIterator "
        "ContextManager AbstractContextManager".split(),
        1,
    ),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "defaultdict"), 2),
    "Coroutine": 3,
    "Generator": 3,
}
_HOMES = frozenset({"typing", "tp", "abc", "collections", "contextlib", "builtins"})


class Filler:
    """`shadowed` are the names that the module binds to something other than the usual class."""

    def __init__(self, shadowed: set[str]) -> None:
        self._shadowed = shadowed

    def filled(self, annotation: ast.expr | None) -> ast.expr:
        match annotation:
            case None:
                return name(ANY)
            case ast.Name(id=bare) if bare not in self._shadowed:
                return _applied(annotation, bare)
            case ast.Name(id="bool"):
                return name(ANY)  # In `jax.numpy` that is a dtype, and so no valid annotation.
            case ast.Attribute(value=home, attr=bare) if last_name(home) in _HOMES:
                return _applied(annotation, bare)
            case ast.Constant(value=str(text)):
                return self._quoted(annotation, text)
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[first, *_]) as parts) if (
                last_name(head) == "Annotated"
            ):
                parts.elts[0] = self.filled(first)
            case ast.Subscript(value=head) if last_name(head) != "Literal":
                annotation.slice = self.filled(annotation.slice)
            case ast.Tuple() | ast.List():
                annotation.elts = [self.filled(each) for each in annotation.elts]
            case ast.BinOp(op=ast.BitOr()):
                annotation.left, annotation.right = (
                    self.filled(annotation.left),
                    self.filled(annotation.right),
                )
            case _:
                pass
        return annotation

    def _quoted(self, annotation: ast.expr, text: str) -> ast.expr:
        try:
            inner = ast.parse(text.strip(), mode="eval").body
        except SyntaxError:
            return annotation
        before = ast.dump(inner)
        inner = self.filled(inner)
        return annotation if ast.dump(inner) == before else ast.Constant(ast.unparse(inner))


def _applied(head: ast.expr, bare: str) -> ast.expr:
    arguments = {
        "Callable": [ast.Constant(...), name(ANY)],
        "tuple": [name(ANY), ast.Constant(...)],
        "Tuple": [name(ANY), ast.Constant(...)],
    }.get(bare) or [name(ANY)] * _ARITY.get(bare, 0)
    if not arguments:
        return head
    return ast.Subscript(head, arguments[0] if len(arguments) == 1 else ast.Tuple(arguments))


def with_default(declaration: ast.Call) -> None:
    """Let a type variable default to `Any`, so that a bare `nnx.State` is a known type."""
    kind = last_name(declaration)
    if any(each.arg == "default" for each in declaration.keywords):
        return
    declaration.func = name(f"_{kind}_")
    declaration.keywords.append(
        ast.keyword("default", name(ANY) if kind == "TypeVar" else ast.Constant(...))
    )
