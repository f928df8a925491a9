"""What must be known of a file before it is checked: its imports, and which rules it may reach."""

import ast
from collections.abc import Iterator
from enum import IntFlag, auto
from typing import Any, NamedTuple, Self

from substrax._analysis.project.source import Problem, Source, expression_of, statements_in


class Trait(IntFlag):
    """What the rules that need mypy's types start from."""

    RECORDS = auto()
    """It imports the functions that take records."""
    JUDGED_CLASS = auto()
    """It has what makes a class, and each subclass, a checkpoint or a record."""
    SUBCLASS = auto()
    KEY_CLASS = auto()
    LAZY_ALIAS = auto()


_TRAIT_OF_NAME = {
    **dict.fromkeys(("Checkpointable", "CheckpointState", "with_config"), Trait.JUDGED_CLASS),
    **dict.fromkeys(("DictKey", "SequenceKey", "GetAttrKey", "FlattenedIndexKey"), Trait.KEY_CLASS),
    "TypeAliasType": Trait.LAZY_ALIAS,
}
_JUDGED_MEMBERS = frozenset({"get_state", "set_state", "__pydantic_config__"})
_RECORD_MODULES = ("substrax.records.", "substrax.testing.", "substrax.*.")


class Outline(NamedTuple):
    imports: list[str]
    traits: Trait
    problems: list[Problem]

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(sorted(source.imports), Trait(sum(set(_traits(source)))), [*source.problems])

    @classmethod
    def from_json(cls, entry: Any) -> Self:
        imports, traits, problems = entry
        return cls(imports, Trait(traits), [Problem(*each) for each in problems])


def _traits(source: Source) -> Iterator[Trait]:
    if any(f"{name}.".startswith(_RECORD_MODULES) for name in source.imports):
        yield Trait.RECORDS
    for statement in statements_in(source.body, nested=True):
        yield from _traits_of_statement(statement)
    # This only spares the walk.
    if any(name in source.text for name in _TRAIT_OF_NAME):
        names = (name for statement in source.body for name in _names_in(statement))
        yield from (_TRAIT_OF_NAME[name] for name in names if name in _TRAIT_OF_NAME)


def _traits_of_statement(statement: ast.stmt) -> Iterator[Trait]:
    match statement:
        case ast.TypeAlias():
            yield Trait.LAZY_ALIAS
        case ast.Import(names=names) if any(each.name == "substrax" for each in names):
            yield Trait.RECORDS
        case ast.ClassDef(bases=bases, body=body):
            yield from [Trait.SUBCLASS] if bases else []
            members = {name for each in statements_in(body) for name in _bound_by(each)}
            yield from [Trait.JUDGED_CLASS] if members & _JUDGED_MEMBERS else []
        case _:
            pass


def _bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return [statement.name]
    targets = [*getattr(statement, "targets", ()), getattr(statement, "target", None)]
    return [name for each in targets if each for name in _names_in(each)]


def _names_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
                yield name
            case ast.Constant(value=str(text)) if any(each in text for each in _TRAIT_OF_NAME):
                annotation = expression_of(text)
                yield from _names_in(annotation) if annotation else ()
            case _:
                pass
