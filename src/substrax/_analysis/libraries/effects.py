"""What code under a transform does beside returning: it happens once, as the code is traced."""

from typing import NamedTuple

from substrax._analysis.domain import pytrees
from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.hazards import BakedIn, Leaked, Misuse
from substrax._analysis.domain.reaching import reachable
from substrax._analysis.domain.state import Cell, now
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Abstract, Array, Object, Value
from substrax._analysis.libraries.rows import words
from substrax._spec.codes import Code

_CLOCKS = frozenset(
    {f"time.{name}{unit}" for name in ("time", "perf_counter", "monotonic") for unit in ("", "_ns")}
    | {"datetime.datetime.now", "datetime.datetime.utcnow", "datetime.datetime.today"}
)
_SEEDING = words("random.seed numpy.random.seed numpy.random.default_rng numpy.random.RandomState")
DRAWS = words(
    "random rand randn randint randrange integers choice choices sample shuffle permutation "
    "uniform normal gauss normalvariate standard_normal random_sample binomial poisson beta gamma "
    "exponential multivariate_normal dirichlet laplace getrandbits"
)


class _Seeded(NamedTuple):
    time: int


def _is_given(cell: Cell, trace: Trace) -> bool:
    given = [each for each in trace.given if isinstance(each, Abstract)]
    return any(id(each) == id(cell) for each in reachable(given))


def note_store(host: Host, cell: Cell | None, value: Value, holder: str) -> None:
    """A value is put into a cell. None is a variable of a module."""
    if not host.traces:
        return
    for leaf in pytrees.flatten(value):
        trace = leaf.trace if isinstance(leaf, Array) else None
        if trace is None or trace not in host.traces or any(each.is_dry for each in host.traces):
            continue
        # A transform gives its function a copy of any object that may be a pytree.
        is_copied = isinstance(cell, Object) and not cell.cls.is_opaque and _is_given(cell, trace)
        if not is_copied and (cell is None or cell.born < trace.born):
            host.record(Leaked(holder, trace))
            return


def note_python_call(name: str, call: Call) -> None:
    """Numbers from a seed that is set under the transform are meant to be constants."""
    home, _, function = name.rpartition(".")
    if name in _SEEDING and call.everything and call.host.traces:
        call.host.enter(_Seeded(now()))
    is_random = function in DRAWS and (home == "random" or home.startswith("numpy.random"))
    if not is_random and name not in _CLOCKS:
        return
    traces = call.host.traces
    seeded = call.context(_Seeded) if is_random else None
    once = (each for each in traces if each.is_compiled or (each.repeats and each.stages))
    trace = next((each for each in once if not seeded or seeded.time < each.born), None)
    if trace and not any(each.is_dry for each in traces):
        call.host.record(BakedIn(f'"{name.replace("numpy.", "np.")}"', is_random, trace))


def note_change(call: Call, module: Object, what: str) -> bool:
    """The state of an NNX module or variable is changed in place. Whether that may go wrong."""
    for trace in reversed(call.host.traces):
        if module.born > trace.born or trace.is_dry:
            return False
        user = trace.origin.what
        if not _is_given(module, trace):
            if not call.host.versions.at_least("flax", 0, 11):
                return True  # Some releases of 0.10 do not check the level of the trace.
            problem = f"{what} is changed under {user}, whose function only closes over it"
            fix = "Pass the module as an argument of an NNX transform, such as nnx.jit"
            call.host.record(Misuse(Code.MODULE_STATE, problem, fix, trace.origin, trace.depth))
            return True
        if not trace.keeps_modules:
            problem = f"{what} is changed in a copy that {user} has made, so the change is lost"
            fix = f"Use nnx.{user.strip('"')}, or return the module and go on with that one"
            lost = Misuse(Code.MODULE_STATE, problem, fix, trace.origin, trace.depth)
            trace.pending.append((module, call.host.deferred(lost)))
            return True
    return False
