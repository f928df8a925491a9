"""Builds a real parser of argparse from the calls that were noted, and has it parse.

It is given none of the user's code: a `type` is followed like any other call, and a default goes
through it wrapped, whatever is known of it.
"""

import argparse
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from substrax._analysis.domain import identities, joins, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import (
    MAY_HAVE_OTHERS,
    PYTHON_NONE,
    UNKNOWN,
    Abstract,
    Constant,
    Dict,
    Items,
    List,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries.configs import reading, texts
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.python import literals, sequences

STEPS = "_steps"
CONSTANTS: dict[str, str] = {
    name: getattr(argparse, name)
    for name in ("SUPPRESS", "REMAINDER", "OPTIONAL", "ZERO_OR_MORE", "ONE_OR_MORE")
}
_ONLY_SHOWN = frozenset(
    {"prog", "usage", "description", "epilog", "formatter_class", "help", "metavar", "title"}
    | {"deprecated", "color", "suggest_on_error"}
)
_TAKE_VALUES = ("store", "append", "extend")
_TYPES: dict[Value, texts.Reader] = {
    Name("builtins.int"): texts.INTEGER,
    Name("builtins.float"): texts.FLOAT,
    Name("builtins.str"): texts.TEXT,
    PYTHON_NONE: texts.TEXT,
}


@dataclass(frozen=True, slots=True, eq=False)
class Step(Abstract):
    """A call that builds a parser."""

    part: Object
    method: str
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    origin: Origin
    made: Object

    @staticmethod
    def of(part: Object, method: str, call: Call, made: Object) -> "Step":
        keywords = {name: e for name, e in call.keywords.items() if name not in _ONLY_SHOWN}
        return Step(part, method, call.arguments, keywords, call.origin, made)


@dataclass(frozen=True, slots=True, eq=False)
class _Held:
    """A value on its way through argparse."""

    value: Value


class _Default(str):
    """A default that is text, which argparse converts as if it had been given."""

    __slots__ = ()


class _Parser(argparse.ArgumentParser):
    """It prints nothing, and raises where the program would end."""

    def error(self, message: str) -> NoReturn:
        raise argparse.ArgumentError(None, message)


class _Unfollowed(argparse.Action):
    """An action that ends the program, or whose effect is not known."""

    def __call__(self, *_: Any, **__: Any) -> None:
        raise Unsure


def _choices(given: Value) -> list[Any] | None:
    """None if any value may be among them."""
    try:
        is_listed = isinstance(given, Items | List | Dict)
        return list(literals.constant_of(sequences.iterated(given))) if is_listed else None
    except Unsure:
        return None


def _released(held: Any) -> Value:
    if isinstance(held, _Held):
        return held.value
    if held.__class__ is list:
        return List(joins.tuple_of([_released(each) for each in held]))
    return literals.value_of(str(held) if isinstance(held, str) else held)


class _Replay:
    """The real objects that stand for the parts of a parser."""

    def __init__(self, call: Call) -> None:
        self.call, self.is_whole = call, reading.launch_of(call).is_whole
        self.real: dict[int, Any] = {}
        self.options: list[str] = []
        self.commands: list[str] = []
        self.is_open = False
        """It may have options, and give attributes, that we do not know of."""

    def built(self, part: Value) -> Any:
        if not isinstance(part, Object):
            raise Unsure
        if id(part) not in self.real:
            for step in values.fixed_items(part.slots.get(STEPS)) or ():
                if not isinstance(step, Step):
                    raise Unsure
                self._take(step)
        if id(part) not in self.real:
            raise Unsure
        return self.real[id(part)]

    def _take(self, step: Step) -> None:
        target = self.real.get(id(step.part))
        try:
            if step.method == "__init__":
                self.real[id(step.part)] = self._parser(_Parser, step)
            else:
                self.real[id(step.made)] = _STEPS[step.method](self, target, step)
        except (argparse.ArgumentError, AttributeError, TypeError, ValueError):
            raise Unsure from None

    def _parser(self, make: Callable[..., _Parser], step: Step) -> _Parser:
        given = dict(step.keywords)
        parents = values.fixed_items(given.pop("parents", Items(())))
        options = {name: literals.constant_of(each) for name, each in given.items()}
        if parents is None or options.keys() & {"fromfile_prefix_chars", "exit_on_error"}:
            raise Unsure
        has_help = options.pop("add_help", True)
        parser = make(**options, parents=[self.built(each) for each in parents], add_help=False)
        if has_help:
            prefix = "-" if "-" in parser.prefix_chars else parser.prefix_chars[0]
            names = f"{prefix}h", f"{prefix * 2}help"
            parser.add_argument(*names, action=_Unfollowed, nargs=0, default=argparse.SUPPRESS)
        return parser

    def add_parser(self, commands: Any, step: Step) -> _Parser:
        [name] = map(literals.constant_of, step.arguments)
        self.commands.append(name)
        return self._parser(partial(commands.add_parser, name), step)

    def add_group(self, parser: Any, step: Step) -> Any:
        options = {name: literals.constant_of(each) for name, each in step.keywords.items()}
        if not self.is_whole:
            options.pop("required", None)
            self.is_open |= step.method == "add_subparsers"
        return getattr(parser, step.method)(**options)

    def set_defaults(self, parser: Any, step: Step) -> None:
        parser.set_defaults(**{k: self._held(each, k, step) for k, each in step.keywords.items()})

    def set_attribute(self, part: Any, step: Step) -> None:
        for name, value in step.keywords.items():
            if name not in ("required", "dest", "default"):
                raise Unsure
            if name == "default":
                part.default = self._held(value, part.dest, step)
            elif name == "dest" or self.is_whole:
                setattr(part, name, literals.constant_of(value))

    def _held(self, value: Value, name: str, step: Step) -> Any:
        if (text := values.text_of(value)) is not None:
            return argparse.SUPPRESS if text == argparse.SUPPRESS else _Default(text)
        origin = step.origin._replace(what=f'the default of "{name}"')
        kept = UNKNOWN if value == values.STRING else identities.as_setting(value, origin)
        if isinstance(kept, List):
            kept = List(Items(tuple(identities.as_setting(e, origin) for e in kept.content.items)))
        return None if value == PYTHON_NONE else _Held(kept)

    def add_argument(self, parser: Any, step: Step) -> Any:
        names: list[str] = [literals.constant_of(each) for each in step.arguments]
        given, title = dict(step.keywords), max(names, key=len)
        is_option = title[:1] in parser.prefix_chars
        self.options += names if is_option else ()
        written = given.pop("action", Constant("store"))
        action: Any = "store" if written == PYTHON_NONE else values.text_of(written)
        if written == Name("argparse.BooleanOptionalAction"):
            action = argparse.BooleanOptionalAction
        if action in (None, "help", "version"):
            self.is_open |= action is None
            return parser.add_argument(
                *names, action=_Unfollowed, nargs="*", default=argparse.SUPPRESS
            )
        kind, choices = given.pop("type", PYTHON_NONE), given.pop("choices", PYTHON_NONE)
        held = {
            e: self._held(given.pop(e), title, step) for e in ("default", "const") if e in given
        }
        options = {name: literals.constant_of(each) for name, each in given.items()} | held
        if action in _TAKE_VALUES:
            options["type"] = self._converter(title, kind, _choices(choices))
        if action in ("append", "append_const", "extend", "count") and held.get("default"):
            options["default"] = _to_add_to(held["default"])
        if not self.is_whole:
            self._allow_to_lack(options, title, is_option=is_option)
        return parser.add_argument(*names, action=action, **options)

    def _allow_to_lack(self, options: dict[str, Any], title: str, *, is_option: bool) -> None:
        if not is_option and options.get("nargs") != "?":
            options["nargs"] = "*" if options.get("nargs") else "?"
        is_required = options.pop("required", False)
        if is_required or (not is_option and "default" not in options):
            options["default"] = _Held(reading.not_given(title, self.call))

    def _converter(self, title: str, kind: Value, choices: list[Any] | None) -> Callable[..., Any]:
        def convert(text: str) -> _Held:
            is_given, text = not isinstance(text, _Default), str(text)
            value = self._converted(title, kind, text)
            is_known = isinstance(value, Constant) or sizes.number_of(value) is not None
            if is_given and choices and is_known and literals.constant_of(value) not in choices:
                raise reading.wrong_choice(title, text, [str(each) for each in choices])
            default = self.call.origin._replace(what=f'the default of "{title}"')
            origin = reading.argument(f"{title} {text}") if is_given else default
            return _Held(identities.identified(reading.given_at(value, origin), origin))

        return convert

    def _converted(self, title: str, kind: Value, text: str) -> Value:
        return (
            _TYPES[kind].read(title, text)
            if _is_plain(kind)
            else self.call.of(kind, Constant(text))
        )

    def refusal(self, message: str) -> Refusal:
        if wrong := re.search(r"invalid choice: '(.*?)'", message):
            fix = reading.nearest(wrong[1], self.commands, "Use one of its commands")
            return Refusal(f'The script has no command "{wrong[1]}"', fix)
        fix = "Add it to the command line" if "required" in message else "Correct the argument"
        return Refusal(f"The parser refuses the command line: {message}", fix)


def _is_plain(kind: Value) -> bool:
    return isinstance(kind, Name | Constant) and kind in _TYPES


def _to_add_to(default: Any) -> Any:
    """The default of an action that appends to it or counts on from it."""
    value = default.value if isinstance(default, _Held) else UNKNOWN
    items = values.fixed_items(value) if isinstance(value, List) else None
    return literals.constant_of(value) if items is None else [_Held(each) for each in items]


_STEPS: dict[str, Callable[[_Replay, Any, Step], Any]] = {
    "add_argument": _Replay.add_argument,
    "add_argument_group": _Replay.add_group,
    "add_mutually_exclusive_group": _Replay.add_group,
    "add_subparsers": _Replay.add_group,
    "add_parser": _Replay.add_parser,
    "set_defaults": _Replay.set_defaults,
    "__setattr__": _Replay.set_attribute,
}


def parse(
    parser: Object, method: str, words: Sequence[str], start: Mapping[str, Value], call: Call
) -> tuple[dict[str, Value], list[str]]:
    """The attributes of the namespace, and the words that are left. Raises `Refusal`."""
    replay = _Replay(call)
    with warnings.catch_warnings(action="ignore"):
        real = replay.built(parser)
        run = real.parse_known_intermixed_args if "intermixed" in method else real.parse_known_args
        namespace = argparse.Namespace(**{name: _Held(each) for name, each in start.items()})
        try:
            rest: list[str] = run(list(words), namespace)[1]
        except argparse.ArgumentError as error:
            raise (Unsure() if replay.is_open else replay.refusal(str(error))) from None
        except (AttributeError, TypeError, ValueError):
            raise Unsure from None  # It has tried to add to a value that we hold.
    if rest and replay.is_open:
        raise Unsure
    if rest and "known" not in method:
        raise _left_over(rest, replay.options)
    given: dict[str, Any] = vars(namespace)
    found = {name: _released(each) for name, each in given.items()}
    if not replay.is_whole:
        found |= {k: reading.not_given(k, call) for k, each in found.items() if each == PYTHON_NONE}
    return found | ({MAY_HAVE_OTHERS: UNKNOWN} if replay.is_open else {}), rest


def _left_over(rest: Sequence[str], options: Sequence[str]) -> Refusal:
    option = next((each for each in rest if re.match(r"--?[^\W\d]", each)), None)
    if option and option.partition("=")[0] in options:
        problem = f'The option "{option}" belongs to another command, or comes in the wrong place'
        return Refusal(problem, "Put it after the command that has it")
    return reading.unknown_option(option, options) if option else reading.left_over(rest[0])
