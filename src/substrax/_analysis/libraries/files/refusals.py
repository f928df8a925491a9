"""What a reader of configs refuses, and how that becomes an event."""

from collections.abc import Callable
from functools import wraps

from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import Unknown, Value
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.rows import Arguments, Rule
from substrax._spec.codes import Code
from substrax._spec.tree import Node


class Lacking(Refusal):
    """A value or a file is not there, which a command line may yet put right."""


class NoSuchKey(Refusal):
    """The code, and not a file or an argument, names a key that a config lacks."""

    code = Code.RUNTIME_ERROR


def report(call: Call, refused: Refusal) -> Unknown:
    """Returns what stands for the value that could not be had."""
    launch = call.context(Launch)
    if launch and (launch.is_whole or not isinstance(refused, Lacking)):
        call.host.record(Misuse(refused.code, refused.problem, refused.fix, refused.origin))
    return Unknown(refused.origin or call.origin)


def reporting(rule: Callable[[Arguments], Value]) -> Rule:
    @wraps(rule)
    def run(given: Arguments) -> Value:
        try:
            return rule(given)
        except Refusal as refused:
            return report(given.call, refused)

    return run


def wrong_type(name: str, hint: Node, given: str, origin: Origin | None) -> Refusal:
    problem = f'"{name}" is declared as {hint.text}, and is given {given}'
    return Refusal(problem, "Give it a value of that type, or change the annotation", origin)
