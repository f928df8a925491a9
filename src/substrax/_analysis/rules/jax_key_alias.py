"""A `type` statement names one of jax's `Any`-typed key classes.

jax declares `DictKey`, `SequenceKey`, `GetAttrKey` and `FlattenedIndexKey` as variables of type
`Any`. A `type` statement or a `TypeAliasType` over them checks nothing in mypy, and is an error in
pyright. [`substrax.nnx_typing`](types.md) has the same objects as real classes.

```python
import jax

from substrax.nnx_typing import DictKey, SequenceKey

type Wrong = jax.tree_util.DictKey | jax.tree_util.SequenceKey  # finds: jax-key-alias
type Right = DictKey | SequenceKey
```
"""

import ast
from collections.abc import Iterator

from substrax._analysis.classes.annotations import items_of, unquoted
from substrax._analysis.classes.names import Scope, keyword
from substrax._analysis.finding import Claim
from substrax._analysis.project import queries
from substrax._analysis.project.effects import children
from substrax._spec.codes import Code

CODE = Code.JAX_KEY_ALIAS

_KEY_CLASSES = frozenset(
    f"jax.tree_util.{name}"
    for name in ("DictKey", "SequenceKey", "GetAttrKey", "FlattenedIndexKey")
)


def claims(module: Scope) -> Iterator[Claim]:
    for scope, statement in module.definitions():
        match statement:
            case ast.TypeAlias(ast.Name(name), _, value):
                is_wrong = _names_a_key(
                    value, scope.inner(statement) if statement.type_params else scope
                )
            case ast.Assign([ast.Name(name)], ast.Call(args=args) as call):
                is_alias = scope.named(call) == "typing.TypeAliasType"
                is_wrong = is_alias and _names_a_key((*args[1:], keyword(call, "value"))[0], scope)
            case _:
                continue
        if is_wrong and not _has_our_stubs(module):
            yield Claim(
                CODE,
                statement,
                statement,
                f'Type alias "{name}" names a key class that jax declares as Any, '
                "so mypy checks nothing against it and pyright rejects it",
                "Import PathEntry, or the key class itself, from substrax.nnx_typing",
            )


def _names_a_key(written: ast.AST | None, scope: Scope) -> bool:
    node = unquoted(written) if isinstance(written, ast.expr) else None
    if isinstance(node, ast.Name | ast.Attribute):
        return scope.named(node) in _KEY_CLASSES
    if node and scope.named(node) == "typing.Annotated":
        return any(_names_a_key(each, scope) for each in items_of(node)[:1])
    if node is None or isinstance(node, ast.Call) or scope.named(node) == "typing.Literal":
        return False
    return any(_names_a_key(each, scope) for each in children(node))


def _has_our_stubs(module: Scope) -> bool:
    """Those that `substrax stubs` builds make real classes of them."""
    stub = module.program.find(queries.declarations("jax-stubs.tree_util"))
    return stub is not None and "substrax._key_classes" in stub.text
