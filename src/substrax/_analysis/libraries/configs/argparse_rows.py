"""The classes of argparse, which note each call that builds a parser until it parses."""

from collections.abc import Sequence
from functools import partial

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    MAY_HAVE_OTHERS,
    PYTHON_NONE,
    UNKNOWN,
    Constant,
    Items,
    List,
    Object,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.configs import argparse_replay, namespaces, reading, system
from substrax._analysis.libraries.configs.argparse_replay import STEPS, Step
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments
from substrax._spec.codes import Code

_BUILDING = (
    *("add_argument", "add_argument_group", "add_mutually_exclusive_group"),
    *("add_subparsers", "add_parser", "set_defaults"),
)


class _Part(LibraryClass):
    """A parser, a group or an action. The parts of one parser share one list of steps."""

    def changeable(self, instance: Object) -> Sequence[str]:
        return [STEPS]

    def unsettled(self, instance: Object) -> Sequence[str]:
        return [STEPS]

    def store(self, instance: Object, name: str, value: Value, call: Call) -> None:
        _note(instance, "__setattr__", call.given((), {name: value}))

    def __call__(self, made: Arguments) -> Value:
        reading.launch_of(made.call)
        parser = Object(self, made.call.origin, {STEPS: List(Items(()))})
        _note(parser, "__init__", made.call)
        return parser


def _note(part: Object, method: str, call: Call) -> Value:
    steps, state = part.slots.get(STEPS), call.host.state
    known = values.fixed_items(steps)
    if not isinstance(steps, List) or known is None or call.is_open:
        escape(state, (part, *call.everything))
        return UNKNOWN
    made = Object(_PARSER, call.origin, {STEPS: steps})
    state.write(steps, None, Items((*known, Step.of(part, method, call, made))))
    return PYTHON_NONE if method == "set_defaults" else made


def _build(method: str, part: Object, given: Arguments) -> Value:
    given.rest  # noqa: B018 - the step holds them
    return _note(part, method, given.call)


def _namespace(given: Arguments) -> Object:
    if not given.has("namespace"):
        return Object(_NAMESPACE, given.call.origin, {})
    namespace = given.get("namespace")
    if not isinstance(namespace, Object) or not isinstance(namespace.cls, namespaces.Bag):
        raise Unsure
    if MAY_HAVE_OTHERS in namespace.slots:
        raise Unsure
    return namespace


def _parse(parser: Object, given: Arguments) -> Value:
    call, method = given.call, given.qualified.rpartition(".")[2]
    launch, namespace = reading.launch_of(call), _namespace(given)
    if given.has("args"):
        words = reading.words_of(given.get("args"), launch)
    else:
        words = reading.words_of(system.argv(call), launch)[1:]
    try:
        found, rest = argparse_replay.parse(parser, method, words, namespace.slots, call)
    except reading.Refusal as refusal:
        refusal.end(call)
        raise Unsure from None
    for name, value in found.items():
        given.state.write(namespace, name, value)
    return Items((namespace, reading.list_of(rest, launch))) if "known" in method else namespace


def _error(_: Object, given: Arguments) -> Value:
    message = values.text_of(given.get("message"))
    problem = "The script refuses its command line" + (f": {message}" if message else "")
    system.fail(given.call, problem, Code.CONFIG_VALUE)


def _exit(_: Object, given: Arguments) -> Value:
    system.end(given.call, given.get("status"))


def _of_a_subclass(made: Arguments) -> dict[str, Value]:
    """It may override any method, so its steps are not noted."""
    escape(made.state, made.call.everything)
    return {}


_PARSING = Method("args namespace", _parse, computes=False)
_PARSER = _Part(
    "ArgumentParser",
    "prog usage description epilog * **",
    _of_a_subclass,
    {
        **{name: Method("* **", partial(_build, name), computes=False) for name in _BUILDING},
        **dict.fromkeys(("parse_args", "parse_known_args"), _PARSING),
        **dict.fromkeys(("parse_intermixed_args", "parse_known_intermixed_args"), _PARSING),
        **dict.fromkeys(
            ("print_help", "print_usage", "format_help", "format_usage"),
            Method("file", lambda _, __: UNKNOWN, computes=False),
        ),
        "error": Method("message", _error, computes=False),
        "exit": Method("status message", _exit, computes=False),
    },
)
_NAMESPACE = namespaces.Bag("Namespace", "**", namespaces.keywords_as_attributes)

PACKAGE = Package(
    {"Configs": rows_of(("argparse",), _PARSER, _NAMESPACE)},
    constants={
        f"argparse.{name}": Constant(value) for name, value in argparse_replay.CONSTANTS.items()
    },
)
