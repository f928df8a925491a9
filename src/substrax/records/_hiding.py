"""Keeps values out of the text of errors, for a record that sets `hide_input_in_errors`."""

from collections.abc import Callable
from contextvars import ContextVar

IS_HIDDEN = ContextVar("is_hidden", default=False)


def shown(text: str, instead: str = "...") -> str:
    """For any part of a message that may quote a value."""
    return instead if IS_HIDDEN.get() else text


def hiding[**P, T](call: Callable[P, T]) -> Callable[P, T]:
    def hidden(*arguments: P.args, **options: P.kwargs) -> T:
        token = IS_HIDDEN.set(True)
        try:
            return call(*arguments, **options)
        finally:
            IS_HIDDEN.reset(token)

    return hidden
