"""Settings that jax reads once, as it is imported or as its backend starts."""

import ast
from typing import NamedTuple

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Misuse, SilentMisuse
from substrax._analysis.domain.paths import Guard
from substrax._analysis.domain.places import Origin
from substrax._analysis.libraries.refusing import Given, Refusals, named, refusal
from substrax._analysis.project.source import Source
from substrax._spec.codes import Code

_STARTERS = frozenset(
    named("jax", "devices local_devices device_count local_device_count default_backend device_put")
    + named("jax", "process_index process_count make_mesh")
    + named("jax.numpy", "array asarray zeros ones full arange linspace eye")
    + named("jax.random", "key PRNGKey")
)
_READ_BY_THE_BACKEND = ("XLA_FLAGS", "XLA_PYTHON_CLIENT_")
_READ_ON_IMPORT = ("JAX_PLATFORMS", "JAX_PLATFORM_NAME", "JAX_ENABLE_X64", "JAX_DEBUG_NANS")
# A process that one of these starts is given the environment.
_SPAWNING = frozenset({"subprocess", "multiprocessing", "concurrent", "joblib", "ray", "submitit"})


class _Start(NamedTuple):
    origin: Origin
    guards: tuple[Guard, ...]
    body: object
    """The function that is checked by itself, or the class itself for a script's own run."""


def _body(call: Call) -> object:
    return _Start if call.host.is_whole_program else call.host.sites[0].body


def _start(call: Call) -> Origin | None:
    """What is sure to have started the backend by now."""
    start: _Start | None = call.host.state.notes.slots.get(_Start)
    if start is None or start.body not in (_Start, _body(call)):
        return None
    return start.origin if {*start.guards} <= {*call.host.path.guards} else None


def note_call(name: str, call: Call) -> None:
    host = call.host
    if name in _STARTERS and not host.traces and _body(call) and not _start(call):
        host.state.write(
            host.state.notes, _Start, _Start(call.origin, host.path.guards, _body(call))
        )


def _import_of_jax(call: Call, source: Source) -> Origin | None:
    for each in source.body:
        modules = [e.name for e in each.names] if isinstance(each, ast.Import) else []
        modules += (
            [each.module or ""] if isinstance(each, ast.ImportFrom) and not each.level else []
        )
        if each.lineno < call.origin.line and any(e.partition(".")[0] == "jax" for e in modules):
            return Origin("the import", source, each.lineno)
    return None


def _variable(given: Given) -> None:
    _set(given.call, values.text_of(given.get("key", 0)) or "")


def _variables(given: Given) -> None:
    listed = values.entries_of(given.get("other", 0))
    for name in (*given.call.keywords, *(listed.entries if listed else ())):
        _set(given.call, str(getattr(name, "value", name)))


def _set(call: Call, name: str) -> None:
    source = call.origin.module
    if not isinstance(source, Source) or {e.partition(".")[0] for e in source.imports} & _SPAWNING:
        return
    if name in _READ_ON_IMPORT and (origin := _import_of_jax(call, source)):
        problem = f"{name} is set after jax is imported, and so does nothing"
        fix = f'Set it before the import, or call jax.config.update("{name.lower()}", ...)'
        call.host.record(SilentMisuse(Code.LIBRARY_CALL, problem, fix, origin))
    elif name.startswith(_READ_BY_THE_BACKEND) and (origin := _start(call)):
        problem = f"{name} is set after {origin.what} has started the backend, and so does nothing"
        fix = "Set it before any array is made or any device is asked for"
        call.host.record(SilentMisuse(Code.LIBRARY_CALL, problem, fix, origin))


def _too_late(given: Given, what: str) -> Misuse | None:
    origin = _start(given.call)
    problem = f"{what} comes after {origin and origin.what} has started the backend"
    return origin and refusal(problem, "Move it before any array is made", origin)


def _option(given: Given) -> Misuse | None:
    name = values.text_of(given.get("name", 0))
    is_early = name in ("jax_platforms", "jax_num_cpu_devices")
    return _too_late(given, f"The option {name}") if is_early else None


REFUSALS: Refusals = (
    (["os.environ.__setitem__", "os.environ.setdefault", "os.putenv"], _variable),
    (["os.environ.update"], _variables),
    (["jax.config.update"], _option),
    (["jax.distributed.initialize"], lambda given: _too_late(given, '"distributed.initialize"')),
)
