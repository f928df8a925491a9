"""The state holds something that no checkpoint store writes.

Neither Orbax's pytree handler nor its JSON handler writes a set, bytes, a path, a date, a deque, a
callable, an iterator, a random generator, a plain enum, or a class that is not a pytree. The
message says what to store instead.

```python
from substrax.typing import CheckpointState


class Wrong:
    seen: set[int]

    def get_state(self) -> CheckpointState:
        return {"seen": self.seen}  # finds: checkpoint-value

    def set_state(self, state: CheckpointState) -> None:
        self.seen = set(state["seen"])


class Right(Wrong):
    def get_state(self) -> CheckpointState:
        return {"seen": sorted(self.seen)}
```
"""

import ast
from collections.abc import Iterator

from substrax._analysis.classes.definitions import DATACLASS_DECORATORS, Class, Written
from substrax._analysis.classes.inference import Inference
from substrax._analysis.classes.layout import shown
from substrax._analysis.classes.names import keyword
from substrax._analysis.classes.stateful import Stateful
from substrax._analysis.classes.types import MAPPING, Kind, Type
from substrax._analysis.finding import Claim
from substrax._analysis.project.effects import path_of
from substrax._analysis.project.source import statements_in
from substrax._spec import state_values
from substrax._spec.codes import Code

CODE = Code.CHECKPOINT_VALUE

_HARMLESS = {*DATACLASS_DECORATORS, "typing.final", "functools.total_ordering"}
_FLATTENERS = {"tree_flatten", "tree_flatten_with_keys", "__init_subclass__"}
# A recursive generic alias can unfold for ever.
_MOST_PARTS = 1000


def claims(stateful: Stateful) -> Iterator[Claim]:
    for path, node, typ in stateful.values():
        if found := _unwritable(typ, stateful.reader):
            message = (
                f'"get_state" of "{stateful.name}" puts "{stateful.reader.spelled(found[0])}" '
                f"in {shown(path)}, which no Orbax handler writes"
            )
            yield Claim(CODE, (node, path), node, message, found[1])


def _unwritable(declared: Type, reader: Inference) -> tuple[Type, str] | None:
    """The first such part of a type, and what to store instead."""
    pending, seen = [declared], set[Type]()
    while pending and len(seen) < _MOST_PARTS:
        typ = reader.expanded(pending.pop())
        if typ not in seen:
            seen.add(typ)
            if typ.kind in (Kind.CALLABLE, Kind.CLASS):
                return typ, state_values.CALLABLE
            if typ.cls and (fix := _fix(typ.cls)):
                return typ, fix
            pending += reversed(_parts(typ, reader))
    return None


def _parts(typ: Type, reader: Inference) -> tuple[Type, ...]:
    if typ.kind in (Kind.UNION, Kind.TUPLE, Kind.LITERAL):
        return typ.args
    if typ.is_a("typing.TypedDict", "typing.NamedTuple"):
        return tuple(each[3] for each in reader.fields(typ))
    return reader.held(typ, MAPPING)[1:] or reader.held(typ, "collections.abc.Sequence")


def _fix(cls: Class) -> str | None:
    if cls.unknown_bases:
        return None
    if fix := state_values.fix_for(cls.ancestry):
        return fix
    if not isinstance(cls, Written) or not all(map(_is_plain, cls.mro)):
        return None
    # An empty class or an interface is only a name for whatever its subclasses are.
    if not any(any(each.variables) for each in cls.mro) or cls.is_protocol or cls.is_abstract:
        return None
    return state_values.PLAIN_DATACLASS if cls.is_dataclass else state_values.PLAIN_CLASS


def _is_plain(cls: Written) -> bool:
    """Whether nothing in its definition or its module makes it a pytree."""
    named = (
        each for each in cls.bases if isinstance(each, Class) and not isinstance(each, Written)
    )
    return (
        not cls.program.is_installed(cls.source)
        and all(each.ancestry[0] in ("builtins.object", "typing.Generic") for each in named)
        and cls.decorators.keys() <= _HARMLESS
        and not cls.scope.bindings.keys() & _FLATTENERS
        and not keyword(cls.node, "metaclass")
        and not _may_be_registered(cls)
    )


def _may_be_registered(cls: Written) -> bool:
    """By a call such as `register_dataclass`. One in a loop or a branch may be given any class."""
    body = cls.source.body
    for statement in statements_in(body):
        call = getattr(statement, "value", None)
        if isinstance(call, ast.Call) and "register" in "".join(path_of(call.func)[-1:]):
            given = (*call.args, *(each.value for each in call.keywords))
            if statement not in body or [cls.name] in map(path_of, given):
                return True
    return False
