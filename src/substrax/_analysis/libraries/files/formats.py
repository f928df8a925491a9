"""The parsers of JSON, TOML and YAML."""

import json
import re
import tomllib
from collections.abc import Callable

from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import TRUE, Name, Value
from substrax._analysis.libraries.configs.reading import Refusal, launch_of
from substrax._analysis.libraries.files import data, opening, paths
from substrax._analysis.libraries.files.data import DEEPEST, MOST_VALUES, Datum
from substrax._analysis.libraries.files.opening import NoSuchFile, Text
from substrax._analysis.libraries.files.refusals import reporting
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding
from substrax._spec import places

_IS_CUSTOM = "yaml.add_implicit_resolver"
_LOADERS = [
    f"yaml.{fast}{kind}Loader" for fast in ("", "C") for kind in ("", "Safe", "Full", "Unsafe")
]


def _check_size(text: str) -> None:
    depth = dots = 0
    for count, (token, _) in enumerate(places.tokens(text)):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        dots = 0 if token in ("\n", ",", "=") else dots + (token == ".")
        if max(depth, dots) > DEEPEST or count > 4 * MOST_VALUES:
            raise Unsure


class _AnyStep:
    def __contains__(self, step: object) -> bool:
        return True


def parse_json(text: Text) -> Datum:
    _check_size(text.text)
    try:
        content = json.loads(text.text)
    except json.JSONDecodeError as error:
        problem = f'"{text.spot.source.name}" is not valid JSON: {error.msg}'
        fix = "JSON has no comments, trailing commas or single quotes"
        raise Refusal(problem, fix, text.spot.origin(error.lineno)) from None
    except ValueError:
        raise Unsure from None
    return data.located(content, text.spot, places.in_json(text.text, _AnyStep()))


def parse_toml(text: Text) -> Datum:
    _check_size(text.text)
    try:
        content = tomllib.loads(text.text)
    except ValueError as error:
        cause, _, line = re.sub(r", column \d+\)$", "", str(error)).partition(" (at line ")
        problem = f'"{text.spot.source.name}" is not valid TOML: {cause}'
        fix = "Text needs quotes, booleans are true and false, and there is no null"
        raise Refusal(problem, fix, text.spot.origin(int(line or 1))) from None
    return data.located(content, text.spot, places.in_toml(text.text, _AnyStep()))


def parse_yaml(text: Text, dialect: str) -> Datum:
    from substrax._analysis.libraries.files import yaml_data

    return yaml_data.parse(text.text, text.spot, yaml_data.Dialect[dialect])


def _loading(parse: Callable[[Call, Value], Datum]) -> Rule:
    @reporting
    def rule(given: Arguments) -> Value:
        launch = launch_of(given.call)
        return data.as_python(parse(given.call, given.get("source")), launch)

    return rule


def _json(call: Call, source: Value) -> Datum:
    try:
        return parse_json(opening.content(call, source))
    except NoSuchFile as lacking:
        # JSON also describes data and results, which may lie only on another machine.
        named = (each.rpartition("=")[2].rpartition("/")[2] for each in launch_of(call).arguments)
        if lacking.name in named:
            raise
        raise Unsure from None


def _toml(call: Call, source: Value) -> Datum:
    return parse_toml(opening.content(call, source))


def _yaml(call: Call, source: Value) -> Datum:
    is_custom = _IS_CUSTOM in call.host.state.options.slots
    return parse_yaml(opening.content(call, source), "CUSTOM" if is_custom else "PYYAML")


def _with_a_loader(given: Arguments) -> Value:
    loader = given.get("Loader")
    if not isinstance(loader, Name) or loader.name not in _LOADERS:
        raise Unsure
    return _loading(_yaml)(given)


def _customise(given: Arguments) -> Value:
    given.state.write(given.state.options, _IS_CUSTOM, TRUE)
    raise Unsure


def _any_toml(is_path: bool) -> Rule:
    """Other parsers follow other versions of TOML, and may take what Python's own refuses."""

    def parse(call: Call, source: Value) -> Datum:
        if is_path and paths.text_of(source) is not None:
            text = opening.read(call, paths.absolute(call, source))
        else:
            text = opening.content(call, source)
        try:
            return parse_toml(text)
        except Refusal:
            raise Unsure from None

    return _loading(parse)


ROWS = forwarding(
    Row("load loads", "source|fp|s", _loading(_json), ("json",)),
    Row("load loads", "source", _loading(_toml), ("tomllib",)),
    Row("load loads", "source", _any_toml(is_path=False), ("tomli",)),
    Row("load", "source|f", _any_toml(is_path=True), ("toml",)),
    Row("loads", "source|s", _any_toml(is_path=False), ("toml",)),
    Row("safe_load full_load unsafe_load", "source|stream", _loading(_yaml), ("yaml",)),
    Row("load", "source|stream Loader", _with_a_loader, ("yaml",)),
    Row("add_implicit_resolver", "* **", _customise, ("yaml", *_LOADERS)),
)
