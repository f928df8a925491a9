"""Functions of functions, which are also what decorators are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call, Operation
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import UNKNOWN, Object, Unknown, Value
from substrax._analysis.libraries.refusing import refusal
from substrax._analysis.libraries.rows import Arguments, Row, Rule, always, forwarding


def partial(
    function: Value, arguments: Sequence[Value], keywords: Mapping[str, Value] | None = None
) -> Operation:
    def run(call: Call) -> Value:
        whole = call.given((*arguments, *call.arguments), {**(keywords or {}), **call.keywords})
        try:
            return whole.to(function)
        except Mismatch as mismatch:
            if isinstance(mismatch.argument, int):
                raise mismatch.but(argument=mismatch.argument - len(arguments)) from None
            raise

    names = parameter_names(function)
    held = (function, *arguments, *(keywords or {}).values())
    # A parameter that is given by keyword ends those that can be given by position.
    free = names and list(takewhile(lambda e: e not in (keywords or {}), names[len(arguments) :]))
    return Operation(run, held, parameters=free, wrapped=function)


def unbound(method: Value) -> Value:
    """The function behind a bound method."""
    if not isinstance(method, Operation) or method.wrapped is None:
        return method
    return method.wrapped if len(method.holds) == 2 and type(method.holds[1]) is Object else UNKNOWN


def wrapper(function: Value, run: Callable[[Call], Value | None]) -> Operation:
    """What takes the function's place, with its signature."""
    return Operation(run, (function,), binds=True, parameters=parameter_names(function))


def parameter_names(function: Value) -> Sequence[str] | None:
    return function.parameter_names() if isinstance(function, values.Invocable) else None


def _partial(call: Arguments) -> Value:
    if isinstance(call.get("function"), Unknown):
        raise Unsure
    function = call.get("function")
    if isinstance(function, Operation) and function.refuses_keywords:
        refuse_keywords(call.call, function.refuses_keywords)
        if call.call.keywords:
            raise Unsure  # Each call of it would be reported again.
    made = partial(function, call.rest, call.call.keywords)
    return replace(made, is_closure=call.qualified == "functools.partial")


def refuse_keywords(call: Call, compiler: Origin) -> None:
    if keyword := next((each for each in call.keywords if each != UNKNOWN_KEYWORDS), None):
        problem = (
            f'"{keyword}" is given by keyword, and {compiler.what} takes none beside in_shardings'
        )
        call.host.record(refusal(problem, "Pass it by position", compiler))


def decorator(wrap: Callable[[Arguments, Value], Value]) -> Rule:
    """Given only options, it returns a decorator."""

    def rule(made: Arguments) -> Value:
        if "function" in made.given:
            return wrap(made, made.get("function"))
        return Operation(lambda call: wrap(made, call.arguments[0]) if call.arguments else None)

    return rule


UNCHANGED = decorator(lambda _, function: function)
KEEPS_THE_FUNCTION = always(Operation(lambda call: next(iter(call.arguments), None)))

ROWS = forwarding(
    Row("partial", "function * **", _partial, ("functools",)),
    Row("Partial", "function|func * **", _partial, ("jax.tree_util",)),
    Row("Partial", "function * **", _partial, ("equinox",)),
    Row("cache", "function", UNCHANGED, ("functools",)),
    Row("update_wrapper", "function|wrapper * **", UNCHANGED, ("functools",)),
    Row("jaxtyped", "function|fn * **", UNCHANGED, ("jaxtyping",)),
    Row("beartype", "function **", UNCHANGED, ("beartype",)),
    Row("typechecked", "function|target * **", UNCHANGED, ("typeguard",)),
    Row("final override", "function|f", UNCHANGED, ("typing",)),
    Row("abstractmethod", "function|funcobj", UNCHANGED, ("abc",)),
)
