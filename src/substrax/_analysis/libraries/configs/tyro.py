"""`tyro.cli`, which makes options of the fields of a dataclass or the parameters of a function."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from substrax._analysis.domain import generics, identities, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Invocable,
    Items,
    Name,
    Parameter,
    Value,
)
from substrax._analysis.libraries.configs import reading, system, tyro_types
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments, Row, forwarding

type _Maker = Callable[[], Value]

_DEEPEST = 8
_MISSING = (Name("tyro.MISSING"), Name("dataclasses.MISSING"))


@dataclass(eq=False)
class _Option:
    name: str
    form: tyro_types.Form | None
    """None if its type is not known, so that it may take any words, or have options under it."""
    default: Value | None
    words: Sequence[str] | None = None
    switched: Value | None = None


@dataclass(eq=False)
class _Commands:
    """A choice between dataclasses, each of which is a subcommand."""

    name: str
    choices: dict[str, Value]
    default: Value | None
    chosen: _Maker | None = None


@dataclass(eq=False)
class _Level:
    """What may be given until the next subcommand."""

    options: dict[str, _Option] = field(default_factory=dict[str, _Option])
    switches: dict[str, tuple[_Option, Value]] = field(
        default_factory=dict[str, tuple[_Option, Value]]
    )
    positional: deque[_Option] = field(default_factory=deque[_Option])


def _hyphenated(name: str) -> str:
    return re.sub(r"(?<=[^\W_])_+(?=[^\W_])", lambda found: "-" * len(found[0]), name)


def _is_an_option(word: str) -> bool:
    return bool(re.match(r"-+[^\W\d_]|--_|--$", word)) and word.lower() not in ("-inf", "-nan")


def _none() -> Value:
    return PYTHON_NONE


def _is_nested(annotation: Value) -> bool:
    return isinstance(annotation, values.Type) and annotation.signature() is not None


class _Reading:
    """One call of `tyro.cli`. Options are declared first, then given, and last made into values."""

    def __init__(self, call: Call, words: Sequence[str]) -> None:
        self.call, self.is_whole = call, reading.launch_of(call).is_whole
        self.words, self.level = deque(words), _Level()
        self.commands: list[_Commands] = []
        self.unknown: list[_Option] = []
        """The fields of unknown annotations, whose options may have any names."""
        self.left: list[str] = []

    def declare(self, annotation: Value, name: str, default: Value | None) -> _Maker:
        members = annotation.arguments if generics.is_form(annotation, "Union") else ()
        if name.count(".") > _DEEPEST:
            raise Unsure
        if isinstance(annotation, Invocable) and (not name or _is_nested(annotation)):
            return self._nested(annotation, name, default)
        if any(map(_is_nested, members)):
            return self._subcommands(members, name, default)
        if not name:
            raise Unsure
        return self._option(annotation, name, default)

    def _nested(self, target: Invocable, prefix: str, instance: Value | None) -> _Maker:
        if isinstance(instance, values.Object) and instance.is_exact:
            target = instance.cls
        elif instance is not None:  # It may be of a subclass, with more fields.
            self.unknown.append(_Option(prefix, None, instance))
        parameters = target.signature()
        if parameters is None:
            raise Unsure
        makers = [(each, self._parameter(each, prefix, instance)) for each in parameters]

        def make() -> Value:
            made = [(each, maker()) for each, maker in makers]
            keywords = {each.name: value for each, value in made if not each.is_positional}
            arguments = [value for each, value in made if each.is_positional]
            return self.call.given(arguments, keywords).to(target)

        return make

    def _parameter(self, parameter: Parameter, prefix: str, instance: Value | None) -> _Maker:
        default = self.call.of(parameter.factory) if parameter.factory else parameter.default
        if instance is not None:
            default = self.call.host.attribute(instance, parameter.name)
        default = None if default in _MISSING else default
        default = default and identities.as_setting(default, parameter.origin)
        name = f"{prefix}.{_hyphenated(parameter.name)}".removeprefix(".")
        annotation = tyro_types.annotation_for(parameter.annotation, default)
        if parameter.is_positional:
            option = _Option(name, tyro_types.form_of(annotation), default)
            if option.form is None:
                raise Unsure
            self.level.positional.append(option)
            return lambda: self._value(option)
        return self.declare(annotation, name, default)

    def _option(self, annotation: Value, name: str, default: Value | None) -> _Maker:
        option = _Option(f"--{name}", tyro_types.form_of(annotation), default)
        if annotation == tyro_types.BOOL and default in (TRUE, FALSE):
            prefix, dot, last = name.rpartition(".")
            self.level.switches[option.name] = option, TRUE
            self.level.switches[f"--{prefix}{dot}no-{last}"] = option, FALSE
        elif annotation == tyro_types.BOOL and default is not None:
            self.unknown.append(option)
        elif isinstance(annotation, Name) or option.form:
            self.level.options[option.name] = option
        else:
            self.unknown.append(option)
        return lambda: self._value(option)

    def _subcommands(self, members: Sequence[Value], name: str, default: Value | None) -> _Maker:
        choices: dict[str, Value] = {}
        for each in members:
            if each != PYTHON_NONE and not _is_nested(each):
                raise Unsure
            title = each.name if isinstance(each, values.Type) else "None"
            word = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?!^)(?=[A-Z][a-z])", "-", title).lower()
            choices[f"{name}:{_hyphenated(word)}".removeprefix(":")] = each
        commands = _Commands(name, choices, default)
        self.commands.append(commands)
        return lambda: self._command(commands)

    def _command(self, commands: _Commands) -> Value:
        if commands.chosen:
            return commands.chosen()
        if commands.default is None and self.is_whole:
            fix = f"Add one of {', '.join(commands.choices)}"
            raise Refusal("The command line lacks a subcommand", fix)
        is_to_come = commands.default in (None, PYTHON_NONE) and not self.is_whole
        return UNKNOWN if is_to_come else commands.default or UNKNOWN

    def _value(self, option: _Option) -> Value:
        if option.switched:
            return option.switched
        if option.words is not None:
            value = option.form.read(option.name, option.words) if option.form else UNKNOWN
            return reading.given_at(value, reading.argument(" ".join([option.name, *option.words])))
        if option.default is None and option.form is None:
            return UNKNOWN
        if not self.is_whole and option.default in (None, PYTHON_NONE):
            return reading.not_given(option.name, self.call)
        if option.default is None:
            raise reading.missing_option(option.name)
        return option.default

    def read(self) -> None:
        while self.words:
            word = self.words.popleft()
            if word in ("-h", "--help", "--"):
                raise Unsure
            if not (self._named(word) if _is_an_option(word) else self._unnamed(word)):
                self._stranger(word)

    def _named(self, word: str) -> bool:
        written, has_value, text = word.partition("=")
        name = "--" + _hyphenated(written[2:]) if written.startswith("--") else written
        if name in self.level.switches:
            switch, value = self.level.switches[name]
            switch.switched = value
            if has_value:
                problem = f'The option "{written}" takes no value'
                pair = [key for key, each in self.level.switches.items() if each[0] is switch]
                raise Refusal(problem, f"Write {' or '.join(pair)}")
            return True
        under = (e for e in self.level.options.values() if name.startswith(f"{e.name}."))
        option = self.level.options.get(name) or next((e for e in under if not e.form), None)
        if option:
            self._fill(option, [text] if has_value else [])
        return option is not None

    def _unnamed(self, word: str) -> bool:
        name = _hyphenated(word).replace(":None", ":none")
        for commands in (each for each in self.commands if not each.chosen):
            if chosen := commands.choices.get(name):
                default = (
                    commands.default if getattr(commands.default, "cls", None) is chosen else None
                )
                self.level = _Level()
                is_none = chosen == PYTHON_NONE
                commands.chosen = _none if is_none else self.declare(chosen, commands.name, default)
                return True
        if self.level.positional:
            self._fill(self.level.positional.popleft(), [word])
            return True
        return False

    def _fill(self, option: _Option, words: list[str]) -> None:
        count = option.form.count if option.form else None
        ends = {name for each in self.commands for name in each.choices} if count is None else ()
        if count is None and self.level.positional:
            raise Unsure  # It leaves words for those.
        while self.words and len(words) != count:
            if _is_an_option(self.words[0]) or self.words[0] in ends:
                break
            words.append(self.words.popleft())
        if count and not words:
            raise reading.missing_value(option.name)
        if count and len(words) < count:
            raise reading.wrong_value(option.name, " ".join(words), f"{count} values")
        option.words = words
        if option.form and option.form.has_choices:
            option.form.read(option.name, words)

    def _stranger(self, word: str) -> None:
        self.left.append(word)
        for option in self.unknown:
            option.switched = UNKNOWN

    def refuse_what_is_left(self) -> None:
        if not self.left or self.unknown:
            return
        word = self.left[0]
        if _is_an_option(word):
            raise reading.unknown_option(word, (*self.level.options, *self.level.switches))
        if names := [name for each in self.commands if not each.chosen for name in each.choices]:
            fix = reading.nearest(word, names, "Use one of its subcommands")
            raise Refusal(f'The script has no command "{word}"', fix)
        raise reading.left_over(word)


def _cli(given: Arguments) -> Value:
    call = given.call
    launch = reading.launch_of(call)
    if given.has("args"):
        words = reading.words_of(given.get("args"), launch)
    else:
        words = reading.words_of(system.argv(call), launch)[1:]
    parser, returns_rest = _Reading(call, words), given.flag("return_unknown_args")
    try:
        make = parser.declare(
            given.get("f"), "", given.get("default") if given.has("default") else None
        )
        parser.read()
        if not returns_rest:
            parser.refuse_what_is_left()
        result = make()
    except Refusal as refusal:
        refusal.end(call)
        return UNKNOWN
    rest = UNKNOWN if parser.unknown else reading.list_of(parser.left, launch)
    return Items((result, rest)) if returns_rest else result


def _described(given: Arguments) -> Value:
    """What only describes an option changes nothing. Any other setting stays a name of tyro's."""
    only_describes = given.call.keywords.keys() <= {"help", "metavar", "help_behavior_hint"}
    return PYTHON_NONE if not given.rest and only_describes else Name(given.qualified)


_SHOWN = "prog description use_underscores console_outputs add_help compact_help"
ROWS = forwarding(
    Row("cli", f"f * args default return_unknown_args {_SHOWN}", _cli, ("tyro",)),
    Row("arg subcommand", "* **", _described, ("tyro.conf",)),
    Row("PrimitiveConstructorSpec", "* **", _described, ("tyro.constructors",)),
)

PACKAGE = Package({"Configs": ROWS})
