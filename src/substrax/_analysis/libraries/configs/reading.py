"""What every reader of a command line needs: its words, their origins, and a way to refuse one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.launches import ConfigSource, Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Cell
from substrax._analysis.domain.values import Items, List, Object, Unknown, Value
from substrax._spec.codes import Code
from substrax._spec.names import closest

_MOST_LISTED = 8


class Refusal(Exception):
    """A reader of a command line or of a config is sure to raise on what it is given."""

    code = Code.CONFIG_VALUE

    def __init__(self, problem: str, fix: str, origin: Origin | None = None) -> None:
        super().__init__(problem)
        self.problem, self.fix, self.origin = problem, fix, origin

    def record(self, call: Call, code: Code | None = None) -> None:
        """Not inside a `try`, which may catch it."""
        if all(each.is_flag for each in call.host.path.guards):
            call.host.record(Misuse(code or self.code, self.problem, self.fix, self.origin))

    def end(self, call: Call) -> None:
        """Records it, and ends the launch if that is sure to get here."""
        self.record(call)
        if not call.host.path.guards:
            call.host.stop()


def launch_of(call: Call) -> Launch:
    """Raises `Unsure` in code that is checked by itself, which any command line may reach."""
    launch = call.context(Launch)
    if launch is None:
        raise Unsure
    return launch


def kept[T: Cell](call: Call, name: str, make: Callable[[], T]) -> T:
    """The one cell that a library keeps under that name for the whole program."""
    options = call.host.state.options
    if name not in options.slots:
        cell = make()
        cell.born = -1
        call.host.state.discover(options, name, cell)
    found: T = options.slots[name]
    return found


def argument(written: str) -> Origin:
    """The origin of what an argument gives, such as `--width 8`."""
    return Origin(f'"{written}"', ConfigSource(written), 0)


def given_at(value: Value, origin: Origin) -> Value:
    """A value that has just been read, with its sizes put down to that origin."""
    if isinstance(value, Size):
        return value.set_at(origin, as_setting=True)
    if isinstance(value, Items):
        return replace(value, items=tuple(given_at(each, origin) for each in value.items))
    if isinstance(value, List):
        return List(Items(tuple(given_at(each, origin) for each in value.content.items)))
    return value


def not_given(option: str, call: Call) -> Unknown:
    """What a required option is, or one that is None, while the command line is not known."""
    return values.setting(option, call.origin._replace(what=f'the option "{option}"'))


def words_of(given: Value, launch: Launch) -> list[str]:
    """Those of a list such as `sys.argv`. Raises `Unsure` if they are not known."""
    series = values.items_of(given)
    items = series.items if series else (VARIADIC, VARIADIC)
    if not launch.is_whole and items[-1:] == (VARIADIC,):
        items = items[:-1]
    words = [values.text_of(each) for each in items]
    if None in words:
        raise Unsure
    return [each for each in words if each is not None]


def list_of(words: Sequence[str], launch: Launch) -> List:
    """Words of the command line, and any that may yet be given."""
    items = tuple(map(values.Constant, words))
    return List(Items(items) if launch.is_whole else Items((*items, VARIADIC), values.STRING))


def nearest(name: str, known: Iterable[str], otherwise: str) -> str:
    """The fix for a name that is none of those known."""
    names = sorted(set(known))
    if close := closest(name, names):
        return f'Did you mean "{close}"?'
    return f"Use one of {', '.join(names)}" if 0 < len(names) <= _MOST_LISTED else otherwise


def unknown_option(written: str, known: Iterable[str]) -> Refusal:
    name = written.partition("=")[0]
    fix = nearest(name, known, "Remove it, or define it")
    return Refusal(f'The script has no option "{name}"', fix)


def wrong_value(option: str, text: str, wanted: str) -> Refusal:
    problem = f'The option "{option}" takes {wanted}, and is given "{text}"'
    return Refusal(problem, f"Give it {wanted}")


def wrong_choice(option: str, text: str, choices: Sequence[str]) -> Refusal:
    problem = f'"{text}" is none of the choices of the option "{option}"'
    fix = nearest(text, choices, f"Use one such as {', '.join(choices[:_MOST_LISTED])}")
    return Refusal(problem, fix)


def missing_option(option: str) -> Refusal:
    return Refusal(f'The option "{option}" is required', "Add it to the command line")


def report_missing(config: Object, name: str, known: Iterable[str], call: Call) -> Value:
    """A config that is wholly known lacks what is read from it.

    Only a launch sees all that is done to a config, and only to one that was made in it.
    """
    if call.context(Launch) and config.born >= 0:
        problem = f'The {config.cls.name} has no "{name}"'
        Refusal(problem, nearest(name, known, "Define it first")).record(call, Code.RUNTIME_ERROR)
    return Unknown(call.origin)


def left_over(word: str) -> Refusal:
    fix = "Remove it, or put the name of an option before it"
    return Refusal(f'No option takes the argument "{word}"', fix)


def missing_value(option: str) -> Refusal:
    return Refusal(f'The option "{option}" lacks a value', "Add it after the option")
