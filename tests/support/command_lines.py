"""Generates command lines, and runs a script on one: really, and in the analysis."""

import contextlib
import io
import sys
import types
import warnings
from typing import NamedTuple
from unittest.mock import patch

from absl import flags
from absl.testing import flagsaver

from substrax._analysis.domain import sizes, values
from substrax._analysis.interpreter import reflection
from tests.support.launching import launch

REFUSED, UNKNOWN = "<refused>", "<unknown>"
_ODD_VALUES = ("x", "2.5", "-1", "None", "true", "")


def generated(rng, options, starts):
    """`options` gives the values that each takes, in which `+` joins several words."""
    words = rng.choice(starts).split() if rng.random() < 0.95 else []
    for option in rng.choices(list(options), k=rng.randrange(4)):
        value = rng.choice(options[option].split()).split("+") if options[option] else []
        mistake = rng.randrange(24)
        if mistake == 0:
            option = option[:-1] + "q"
        elif mistake in (1, 2):
            value = [rng.choice(_ODD_VALUES)]
        elif mistake == 3:
            value = value[:-1]
        is_joined = value and option.startswith("-") and rng.random() < 0.4
        words += [f"{option}={value[0]}", *value[1:]] if is_joined else [option, *value]
    return words


def spelled(value):
    """It tells 1 from 1.0 and True, and minds no order of keys."""
    if isinstance(value, dict):
        return {key: spelled(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(spelled, value))
    return repr(value)


def really(script, words, folder):
    """The script's variable `result`."""
    module, before = types.ModuleType("launched"), sys.argv
    sys.argv, sys.modules["launched"] = ["train.py", *words], module
    module.__file__ = str(folder / "launched.py")  # tyro reads the source for its comments.
    (folder / "launched.py").write_text(script)
    was_parsed = flags.FLAGS.is_parsed()
    try:
        with (
            flagsaver.flagsaver(),
            contextlib.chdir(folder),
            contextlib.redirect_stderr(io.StringIO()),
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            exec(script, vars(module))
    except (Exception, SystemExit):
        return REFUSED
    finally:
        sys.argv = before
        del sys.modules["launched"]
        sys.modules.pop("config_config", None)
        vars(flags.FLAGS)["__flags_parsed"] = was_parsed
    return module.result


class Followed(NamedTuple):
    result: object
    findings: list


def _concrete(value):
    if isinstance(value, values.Constant):
        return value.value
    if known := values.entries_of(value):
        entries = {_concrete(key): _concrete(each) for key, each in known.entries.items()}
        return entries if known.is_complete else entries | {UNKNOWN: UNKNOWN}
    if (items := values.fixed_items(value)) is not None:
        return (list if isinstance(value, values.List) else tuple)(map(_concrete, items))
    return UNKNOWN if sizes.number_of(value) is None else value.number


def followed(script, words, folder, *, is_whole=True, **modules):
    """The script's variable `result`, and its findings as `code: message. fix`."""
    results = [UNKNOWN]
    text = f"{script}\nimport observer\nobserver.keep(result)"
    files = {"train.py": text, **{f"{name}.py": each for name, each in modules.items()}}

    def keep(_, call):
        results.append(_concrete(call.arguments[0]))

    with patch.dict(reflection.FUNCTIONS, {"observer.keep": keep}):
        report = launch(folder, files, *words, is_whole=is_whole)
    return Followed(results[-1], [f"{e.code}: {e.message}. {e.fix}" for e in report.findings])
