"""Functions that only show or send what they are given, so that a config stays known."""

from substrax._analysis.domain import values
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.values import PYTHON_NONE, STRING, UNKNOWN, Value
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding


def reading(result: Value) -> Rule:
    def rule(given: Arguments) -> Value:
        """A function among the arguments may be called, as `default=` is."""
        functions = (each for each in given.call.everything if isinstance(each, values.Invocable))
        escape(given.state, (*functions, *(e for e in given.rest if isinstance(e, values.Unknown))))
        return result

    return rule


ROWS = forwarding(
    Row("dump", "* **", reading(PYTHON_NONE), ("json",)),
    Row("dumps", "* **", reading(STRING), ("json", "toml")),
    Row("dump safe_dump", "* **", reading(UNKNOWN), ("yaml",)),
    Row("dump", "* **", reading(STRING), ("toml",)),
)
