"""The flags of absl that a program has defined, and how a command line sets them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape, forget_attributes
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    MAY_HAVE_OTHERS,
    PYTHON_NONE,
    UNKNOWN,
    Abstract,
    Items,
    List,
    Object,
    Value,
)
from substrax._analysis.libraries.configs import foreign_flags, namespaces, reading, texts
from substrax._analysis.libraries.configs.reading import Refusal

_TABLE = namespaces.Bag("FLAGS", "", lambda _: {})
_TRUTHS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError(text)
    return _TRUTHS[text.lower()]


def integer(text: str) -> int:
    return int(text, {"0o": 8, "0x": 16}.get(text[:2], 10))


BOOLEAN, INTEGER = texts.Plain("true or false", _truth), texts.Plain("an integer", integer)


@dataclass(frozen=True, slots=True, eq=False)
class Flag(Abstract):
    """The definition of a flag."""

    name: str
    reader: texts.Reader
    default: Value = UNKNOWN
    is_boolean: bool = False
    """It needs no value, and `--noname` clears it."""
    is_repeated: bool = False
    """Each use adds an item to a list."""
    is_required: bool = False
    validators: tuple[Value, ...] = ()
    nested: "Callable[[Flag, Parsing], None] | None" = None
    """For a config: gives it its value, and defines a flag for each field that is overridden."""
    on_set: Callable[[Value], None] | None = None


def definitions(call: Call) -> Object:
    """Each flag, under each of its names."""
    return reading.kept(call, "absl flags", lambda: Object(_TABLE, call.origin, {}))


def settings(call: Call) -> Object:
    """The value of each flag. It is empty until the command line is parsed."""
    return reading.kept(call, "absl values", lambda: Object(_TABLE, call.origin, {}))


def forget(call: Call) -> None:
    """Any flag may have been defined or set."""
    state, known = call.host.state, settings(call)
    escape(state, forget_attributes(state, known, [*known.slots, MAY_HAVE_OTHERS]))
    state.write(definitions(call), MAY_HAVE_OTHERS, UNKNOWN)


def change(call: Call, name: str | None, changed: Callable[[Flag], Flag]) -> None:
    """Replaces a definition, under all its names."""
    table = definitions(call)
    old = table.slots.get(name)
    new = changed(old) if isinstance(old, Flag) else UNKNOWN
    for key in [key for key, each in table.slots.items() if each is old or name is None]:
        call.host.state.write(table, key, new)


def has_all(call: Call) -> bool:
    """Whether it is sure that the program has no flag but those defined and the libraries' own."""
    is_open = MAY_HAVE_OTHERS in definitions(call).slots
    return not is_open and foreign_flags.are_known(call.host.outside_imports)


class Parsing:
    """One pass through a command line."""

    def __init__(self, call: Call, words: Sequence[str]) -> None:
        self.call, self.words, self.launch = call, words, reading.launch_of(call)
        self.flags: dict[str, Value] = dict(definitions(call).slots)
        self.found: dict[str, Value] = {}
        self.left: list[str] = []
        self.has_strangers = False
        """A flag is given that we do not know, and that may take the word after it."""
        self._before: dict[str, Value] = settings(call).slots
        self._excused: set[str] = set()
        self._strangers: list[str] = []

    def run(self, *, known_only: bool) -> None:
        for flag in self._defined():
            if flag.nested:
                flag.nested(flag, self)
        rest = iter(self.words)
        for word in rest:
            if word == "--":
                self.left += [word, *rest] if known_only else rest
            elif not re.match(r"--[^=]|-[^-=]", word):
                self.left.append(word)
            elif not self._take(word, rest):
                (self.left if known_only else self._strangers).append(word)
        self._refuse_strangers()
        for flag in self._defined():
            self._finish(flag)

    def _defined(self) -> list[Flag]:
        return list(dict.fromkeys(each for each in self.flags.values() if isinstance(each, Flag)))

    def _take(self, word: str, rest: Iterator[str]) -> bool:
        """Whether it names a flag."""
        name, has_value, text = word.removeprefix("-").removeprefix("-").partition("=")
        flag = self.flags.get(name) or _foreign(name, is_given_a_value=bool(has_value))
        negated = self.flags.get(name[2:]) or _foreign(name[2:]) if name[:2] == "no" else None
        if flag is None and negated is not None:
            if not isinstance(negated, Flag):
                raise Unsure
            if negated.is_boolean and has_value:
                problem = f'The option "--{name}" takes no value'
                raise Refusal(problem, f"Write --{negated.name}={text}")
            flag, text, has_value = negated if negated.is_boolean else None, "false", "="
        if flag is None:
            return False
        if not isinstance(flag, Flag):
            raise Unsure
        value = text if has_value else "true" if flag.is_boolean else next(rest, None)
        if value is None:
            raise reading.missing_value(word)
        if name == "undefok":
            self._excused |= {f"{no}{e.strip()}" for e in value.split(",") for no in ("", "no")}
        self._set(flag, value, word if has_value or flag.is_boolean else f"{word} {value}")
        return True

    def _set(self, flag: Flag, text: str, written: str) -> None:
        if flag.nested:
            return
        value = reading.given_at(
            flag.reader.read(f"--{flag.name}", text), reading.argument(written)
        )
        if flag.is_repeated:
            value = List(Items((*(values.fixed_items(self.found.get(flag.name)) or ()), value)))
        self.found[flag.name] = value
        if flag.on_set:
            flag.on_set(value)

    def _refuse_strangers(self) -> None:
        for word in self._strangers:
            if word.lstrip("-").partition("=")[0] in self._excused:
                continue
            if has_all(self.call):
                raise reading.unknown_option(word, (f"--{name}" for name in self.flags))
            self.has_strangers = True

    def _finish(self, flag: Flag) -> None:
        value = self.found.setdefault(flag.name, self._before.get(flag.name, flag.default))
        if value == PYTHON_NONE and not self.launch.is_whole:
            self.found[flag.name] = reading.not_given(f"--{flag.name}", self.call)
        elif value == PYTHON_NONE and flag.is_required:
            raise reading.missing_option(f"--{flag.name}")
        elif any(values.truth(self.call.of(each, value)) is False for each in flag.validators):
            problem = f'The validator of the option "--{flag.name}" refuses its value'
            raise Refusal(problem, "Give it a value that the validator accepts")


def _foreign(name: str, *, is_given_a_value: bool = False) -> Value | None:
    """A flag that a library defines, or `UNKNOWN` if it may do anything."""
    if name in foreign_flags.ENDING:
        return UNKNOWN
    if not foreign_flags.may_be_defined(name):
        return None
    flag = Flag(name, texts.Unfollowed(), is_boolean=name in foreign_flags.SWITCHES)
    return flag if is_given_a_value or name in foreign_flags.NAMES else UNKNOWN


def parse(call: Call, given: Value, *, known_only: bool = False) -> Value:
    """Sets the flags, and gives the program's name with the words that are left."""
    launch = reading.launch_of(call)
    try:
        words = reading.words_of(given, launch)
        parsing = Parsing(call, words[1:])
        parsing.run(known_only=known_only)
    except (Refusal, Unsure) as error:
        if isinstance(error, Refusal):
            error.end(call)
        forget(call)
        return UNKNOWN
    for name, flag in parsing.flags.items():
        value = parsing.found.get(flag.name, flag.default) if isinstance(flag, Flag) else UNKNOWN
        call.host.state.write(settings(call), name, value)
    return UNKNOWN if parsing.has_strangers else reading.list_of(words[:1] + parsing.left, launch)
