"""Loggers and trackers of experiments, which only read the config that they are given."""

from substrax._analysis.domain.values import UNKNOWN, Object, Value
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.python import package as python
from substrax._analysis.libraries.rows import Arguments, Row, forwarding


def _only_reads(given: Arguments) -> Value:
    given.rest  # noqa: B018 - it is true whatever they are
    return UNKNOWN


def _maker(name: str, home: str, methods: str) -> Row:
    """A function that gives an object whose methods only read their arguments."""
    method = Method("* **", lambda _, given: _only_reads(given), computes=False)
    cls = LibraryClass(name, "", lambda _: {}, dict.fromkeys(methods.split(), method))

    def make(given: Arguments) -> Value:
        _only_reads(given)
        return Object(cls, given.call.origin, {}, is_exact=False)

    return Row(name, "* **", make, (home,))


ROWS = forwarding(
    Row("init log", "* **", _only_reads, ("wandb",)),
    Row("update", "* **", _only_reads, ("wandb.config",)),
    Row("log_params log_dict", "* **", _only_reads, ("mlflow",)),
    Row("pprint pformat pp", "* **", _only_reads, ("pprint",)),
    _maker("getLogger", "logging", "debug info warning error critical exception log"),
    _maker("create_default_writer", "clu.metric_writers", "write_hparams write_texts"),
)

PACKAGE = Package({"Configs": ROWS}, builds_on=(python.PACKAGE,))
