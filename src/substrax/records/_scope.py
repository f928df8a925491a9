"""The names and type variables that an annotation sees at run time."""

import sys
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from substrax._spec.tree import Node

UNEVALUATED = (NameError, AttributeError, SyntaxError, TypeError)
"""What evaluating the text of an annotation raises when its names are not all there."""


@dataclass(frozen=True)
class Scope:
    """Where an annotation was written: the names it sees, and what its type variables are."""

    owner: Any
    bindings: dict[Any, Node]
    written: Mapping[Any, Any]
    """The same bindings as `typing` objects, for annotations that are left to pydantic."""

    def namespaces(self) -> tuple[dict[str, Any], dict[str, Any]]:
        module = sys.modules.get(getattr(self.owner, "__module__", ""))
        in_module = vars(module) if module else {}
        local = {each.__name__: each for each in getattr(self.owner, "__type_params__", ())}
        if isinstance(self.owner, type):
            fields = self.owner.__annotations__
            nested = {key: value for key, value in vars(self.owner).items() if key not in fields}
            # A method called `list` must not hide the type.
            nested = {key: value for key, value in nested.items() if not _is_method(value)}
            local = {self.owner.__name__: self.owner} | nested | local
        return in_module, local

    def evaluate(self, annotation: Any) -> Any:
        """An annotation that was written as text, as the object it spells."""
        while isinstance(annotation, str | typing.ForwardRef):
            text = annotation if isinstance(annotation, str) else annotation.__forward_arg__
            annotation = eval(f"({text}\n)", *self.namespaces())
        return annotation

    def substitute(self, annotation: Any) -> Any:
        """An annotation with this scope's type variables replaced."""
        if isinstance(annotation, typing.TypeVar):
            return self.written.get(annotation, Any)
        variables = (
            getattr(annotation, "__parameters__", ()) if typing.get_origin(annotation) else ()
        )
        return annotation[tuple(map(self.substitute, variables))] if variables else annotation


def _is_method(value: object) -> bool:
    return isinstance(value, types.FunctionType | classmethod | staticmethod | property)


def parameters(generic: Any) -> Sequence[Any]:
    return getattr(generic, "__type_params__", None) or getattr(generic, "__parameters__", ())


def scope_of(generic: Any, args: Sequence[Node] = (), written: Sequence[Any] = ()) -> Scope:
    variables = parameters(generic)
    return Scope(
        generic,
        dict(zip(variables, args, strict=False)),
        dict(zip(variables, written, strict=False)),
    )
