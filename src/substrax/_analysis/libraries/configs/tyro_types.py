"""How tyro reads the words of an option, by the annotation of its field."""

from collections.abc import Sequence
from dataclasses import dataclass

from substrax._analysis.domain import generics, sizes, values
from substrax._analysis.domain.values import (
    ELLIPSIS,
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Constant,
    Items,
    List,
    Name,
    Value,
)
from substrax._analysis.libraries.configs import reading, references, texts
from substrax._analysis.libraries.configs.reading import Refusal

BOOL = Name("builtins.bool")
_READERS: dict[str, texts.Reader] = {
    "builtins.int": texts.INTEGER,
    "builtins.float": texts.FLOAT,
    "builtins.str": texts.TEXT,
    "builtins.bool": texts.Choice({"True": TRUE, "False": FALSE}),
    "pathlib.Path": texts.Unfollowed(values.Scalar("Path")),
}
_NONE = texts.Choice({"None": PYTHON_NONE})


@dataclass(frozen=True, slots=True)
class _Either:
    """The first of several readers that takes the word."""

    readers: Sequence[texts.Reader]

    def read(self, option: str, text: str) -> Value:
        for reader in self.readers[:-1]:
            try:
                return reader.read(option, text)
            except Refusal:
                continue
        return self.readers[-1].read(option, text)


@dataclass(frozen=True, slots=True)
class Form:
    """The words that an option takes."""

    readers: Sequence[texts.Reader]
    """One for each word, or if it is repeated one for all."""
    container: type[Items | List] | None = None
    is_repeated: bool = False
    takes_none: bool = False
    """It is a container, and the word `None` may stand in its place."""

    @property
    def count(self) -> int | None:
        return None if self.is_repeated or self.takes_none else len(self.readers)

    @property
    def has_choices(self) -> bool:
        """Then each use of the option is checked, and otherwise only the last."""
        readers = (e for each in self.readers for e in getattr(each, "readers", [each]))
        return all(isinstance(each, texts.Choice) for each in readers)

    def read(self, option: str, words: Sequence[str]) -> Value:
        if self.takes_none and list(words) == ["None"]:
            return PYTHON_NONE
        readers = [*self.readers] * len(words) if self.is_repeated else self.readers
        if len(words) != len(readers):
            wanted = f"{len(readers)} value{'s' if len(readers) > 1 else ''}"
            raise reading.wrong_value(option, " ".join(words), wanted)
        found = tuple(e.read(option, word) for e, word in zip(readers, words, strict=True))
        if self.container is None:
            return found[0]
        return Items(found) if self.container is Items else List(Items(found))


def _reader(annotation: Value) -> texts.Reader | None:
    """That of a type which is one word."""
    if annotation == PYTHON_NONE:
        return _NONE
    if isinstance(annotation, Name):
        return _READERS.get(annotation.name)
    if isinstance(annotation, values.Type):
        by_name = annotation.enumerated()
        return texts.Choice(by_name) if by_name else None
    if generics.is_form(annotation, "Literal"):
        words = {_spelled(each): each for each in annotation.arguments}
        return None if None in words else texts.Choice({str(k): e for k, e in words.items()})
    if not generics.is_form(annotation, "Union"):
        return None
    members = sorted(annotation.arguments, key=lambda each: each != PYTHON_NONE)
    readers = [reader for each in members if (reader := _reader(each))]
    return _Either(readers) if len(readers) == len(members) else None


def _spelled(literal: Value) -> str | None:
    if isinstance(literal, Constant) and references.type_of(literal):
        return str(literal.value)
    return None if sizes.number_of(literal) is None else str(literal)


def form_of(annotation: Value) -> Form | None:
    """None for a type whose words we do not know."""
    if reader := _reader(annotation):
        return Form([reader])
    plain = generics.without_none(annotation)
    if not isinstance(plain, generics.Generic) or plain.form not in ("tuple", "list"):
        return None
    is_repeated = plain.form == "list" or ELLIPSIS in plain.arguments
    parts = plain.arguments[:1] if is_repeated else plain.arguments
    readers = [reader for each in parts if (reader := _reader(each))]
    if len(readers) != len(parts):
        return None
    return Form(readers, List if plain.form == "list" else Items, is_repeated, plain != annotation)


def _refuses(annotation: Value, default: Value | None) -> bool:
    form, items = form_of(annotation), values.fixed_items(default)
    words = [_spelled(each) for each in ((default or UNKNOWN,) if items is None else items)]
    try:
        if form and None not in words and not _is_an_enum(annotation):
            form.read("", [each or "" for each in words])
    except Refusal:
        return True
    return False


def _is_an_enum(annotation: Value) -> bool:
    """Or has one inside it. A member is written by its name, and may be known by its value."""
    inside = annotation.arguments if isinstance(annotation, generics.Generic) else ()
    return isinstance(annotation, values.Type) or any(map(_is_an_enum, inside))


def annotation_for(annotation: Value | None, default: Value | None) -> Value:
    """tyro widens an annotation that its default does not fit, and infers one that is missing."""
    kind = references.type_of(default) if default else None
    inferred = Name(f"builtins.{kind}") if f"builtins.{kind}" in _READERS else None
    if annotation is None or annotation == Name("typing.Any"):
        return inferred or Name("typing.Any")
    if annotation == Name("builtins.tuple") and (items := values.fixed_items(default)):
        kinds = {Name(f"builtins.{references.type_of(each)}") for each in items}
        return generics.Generic("tuple", (*kinds, ELLIPSIS)) if len(kinds) == 1 else annotation
    if default == PYTHON_NONE and annotation != UNKNOWN:
        return generics.union(annotation, PYTHON_NONE)
    is_plain = isinstance(annotation, Name) and annotation.name in _READERS
    is_promoted = (annotation, kind) == (Name("builtins.float"), "int")
    misfits = is_plain and kind is not None and inferred != annotation and not is_promoted
    return Name("typing.Any") if misfits or _refuses(annotation, default) else annotation
