"""`sys.argv` and `sys.exit`."""

import os
from typing import NoReturn

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.values import UNKNOWN, Object, Value
from substrax._analysis.libraries.configs import namespaces, reading
from substrax._analysis.libraries.package import Package, Variable
from substrax._analysis.libraries.rows import Arguments, Row
from substrax._spec.codes import Code

_MODULE = namespaces.Bag("sys", "", lambda _: {})


class _MayHaveEnded:
    """A context in which the program may have ended well, so that no later failure is sure."""


def _module(call: Call, launch: Launch) -> Object:
    def make() -> Object:
        script = os.path.relpath(launch.script, launch.folder)
        words = reading.list_of([script, *launch.arguments], launch)
        words.born = -1
        return Object(_MODULE, call.origin, {"argv": words})

    return reading.kept(call, "sys", make)


def argv(call: Call) -> Value:
    launch = call.context(Launch)
    return _module(call, launch).slots["argv"] if launch else UNKNOWN


def _set_argv(call: Call, value: Value) -> None:
    if launch := call.context(Launch):
        call.host.state.write(_module(call, launch), "argv", value)
    else:
        escape(call.host.state, [value])


def fail(call: Call, problem: str, code: Code) -> NoReturn:
    """The script ends itself with an error."""
    launch = call.context(Launch)
    is_sure = not call.host.path.guards and not call.context(_MayHaveEnded)
    if launch and launch.is_whole and is_sure:
        reading.Refusal(problem, "Give it the arguments that it asks for").record(call, code)
    call.host.stop()


def end(call: Call, status: Value) -> NoReturn:
    text, number = values.text_of(status), sizes.number_of(status)
    if text is not None:
        fail(call, f"The script exits with the message {text!r}", Code.RUNTIME_ERROR)
    if number or status == values.STRING:
        fail(call, f"The script exits with status {number or 1}", Code.RUNTIME_ERROR)
    call.host.enter(_MayHaveEnded())
    call.host.stop()


def _exit(given: Arguments) -> NoReturn:
    end(given.call, given.get("status"))


PACKAGE = Package(
    {"Configs": (Row("exit", "status", _exit, ("sys",), computes=False),)},
    variables={"sys.argv": Variable(argv, _set_argv)},
)
