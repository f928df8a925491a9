"""The record of Orbax: which folders it refuses, who must call it, and what it gives back."""

from pathlib import PurePath, PureWindowsPath

from substrax._analysis.domain import pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.hazards import Misuse, SilentMisuse
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Object, Value
from substrax._analysis.libraries import optimizer_calls
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.jax.package import PACKAGE as JAX
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments, Row, forwarding
from substrax._analysis.project import conditions
from substrax._spec.codes import Code

_ORBAX = ("orbax.checkpoint",)


class _Folder(values.Abstract):
    """A relative one, as the finding that its first use brings about."""

    def __init__(self, misuse: Misuse) -> None:
        self.misuse = misuse


def relative_folder(call: Call, folder: Value, user: str) -> Misuse | None:
    """The folder is the call's first argument."""
    written = folder.value if isinstance(folder, values.Constant) else None
    is_known = isinstance(written, str | PurePath)
    text = str(written) if is_known else conditions.start_of_a_path(*call.host.sites[-1][:2])
    is_rooted = not text or text.startswith("/") or ":" in text or PureWindowsPath(text).anchor
    if is_rooted or call.host.versions.below("orbax-checkpoint", 0, 5):
        return None
    problem = f"{user} is given a relative folder, which Orbax refuses as it first writes or reads"
    fix = "Make it absolute, with os.path.abspath or Path.resolve"
    return Misuse(Code.LIBRARY_CALL, problem, fix, place=call.host.sites)


def needs_every_process(call: Call, user: str) -> None:
    sites = call.host.sites
    depth = next((i for i, e in enumerate(sites) if conditions.is_for_one_process(*e[:2])), None)
    if depth is not None:
        problem = f"Only one process gets to {user}, which waits for all, so a run on several hangs"
        fix = "Call it on every process. Orbax itself writes what is shared only once"
        call.host.record(SilentMisuse(Code.LIBRARY_CALL, problem, fix, place=sites[: depth + 1]))


def _is(value: Value | None, cls: LibraryClass) -> bool:
    return isinstance(value, Object) and value.cls is cls


def _parts(value: Value) -> list[Value]:
    inside = (
        value.slots["_given"] if isinstance(value, Object) and value.cls is _COMPOSITE else value
    )
    return list(pytrees.flatten(inside))


def _holding(made: Arguments) -> dict[str, Value]:
    return {"_given": values.Items(made.call.everything)}


def _is_bare(value: Value) -> bool:
    """Whether it is the arguments of a restore, with no target in them."""
    return (
        isinstance(value, Object) and value.cls is _TREE and not values.truth(value.slots["_given"])
    )


def _save(store: Object, call: Arguments) -> Value:
    if store.slots.get("_is_shared") == values.TRUE:
        needs_every_process(call.call, '"save"')
    _open(store, call)
    return UNKNOWN


def _open(store: Object, call: Arguments) -> None:
    """Only TensorStore, which holds the arrays, minds a relative folder."""
    folder = store.slots.get("_folder")
    is_of_trees = store.slots.get("_is_of_trees") == values.TRUE
    if not is_of_trees and not any(_is(each, _TREE) for each in _parts(call.get("args"))):
        return
    if isinstance(folder, _Folder):
        call.call.host.record(folder.misuse)
    elif store.cls is not _MANAGER and (
        wrong := relative_folder(call.call, call.get("place"), call.name)
    ):
        call.call.host.record(wrong)


def _restore(store: Object, call: Arguments) -> Value:
    _open(store, call)
    others = [e for e in call.call.everything[1:] if e != PYTHON_NONE]
    is_plain = store.slots.get("_is_plain") == values.TRUE and not call.call.is_open
    if is_plain and call.call.arguments and all(map(_is_bare, others)):
        return optimizer_calls.without_structure(call.call)
    escape(call.state, others)
    return UNKNOWN


def _checkpointer(made: Arguments) -> dict[str, Value]:
    given, keywords = made.call.arguments, made.call.keywords.keys() - {"timeout_secs"}
    is_of_trees = made.function.startswith(("Standard", "PyTree")) or any(
        _is(e, _HANDLER) for e in given
    )
    is_default = not keywords and not made.call.is_open
    return {
        "_is_of_trees": values.Constant(is_of_trees),
        "_is_plain": values.Constant(is_of_trees and is_default),
        "_is_shared": values.Constant(is_of_trees and is_default),
    }


def _manager(made: Arguments) -> dict[str, Value]:
    call, stores, options = made.call, made.get("checkpointers"), made.get("options")
    own = [each for each in pytrees.flatten(stores) if isinstance(each, Object)]
    is_of_trees = any(each.slots.get("_is_of_trees") == values.TRUE for each in own)
    has_handlers = (
        bool({"item_handlers", "handler_registry"} & call.keywords.keys()) or call.is_open
    )
    is_usual = all(
        isinstance(each, Object) and each.slots.get("_is_plain") == values.TRUE
        for each in pytrees.flatten(stores)
    )
    is_shared = is_usual and (options == PYTHON_NONE or _is(options, _OPTIONS))
    wrong = relative_folder(call, made.get("directory"), made.name)
    return {
        "_folder": _Folder(wrong) if wrong else UNKNOWN,
        "_is_of_trees": values.Constant(is_of_trees),
        "_is_plain": values.Constant(is_usual and not has_handlers),
        "_is_shared": values.Constant(is_shared),
    }


def _options(made: Arguments) -> Value:
    """These may leave some processes out."""
    is_open = made.call.is_open or "multiprocessing_options" in made.call.keywords
    return UNKNOWN if is_open else _OPTIONS(made)


_METHODS = {
    "save": Method("place|directory|step * args **", _save, computes=False),
    "restore": Method("place|directory|step * args **", _restore, computes=False),
    "__enter__": Method("", lambda store, _: store, computes=False),
}
_CHECKPOINTER = LibraryClass(
    "StandardCheckpointer PyTreeCheckpointer Checkpointer AsyncCheckpointer",
    "* **",
    _checkpointer,
    _METHODS,
)
_MANAGER = LibraryClass(
    "CheckpointManager", "directory checkpointers options * **", _manager, _METHODS
)
_OPTIONS = LibraryClass("CheckpointManagerOptions", "* **", lambda _: {})
_HANDLER = LibraryClass("StandardCheckpointHandler PyTreeCheckpointHandler", "*", lambda _: {})
_TREE = LibraryClass("StandardSave PyTreeSave StandardRestore PyTreeRestore", "* **", _holding)
_COMPOSITE = LibraryClass("Composite", "* **", _holding)

PACKAGE = Package(
    {
        "Checkpoints": (
            *rows_of(_ORBAX, _CHECKPOINTER, _MANAGER, _HANDLER),
            *rows_of(("orbax.checkpoint.args",), _TREE, _COMPOSITE),
            *forwarding(Row(_OPTIONS.name, "* **", _options, _ORBAX)),
        )
    },
    builds_on=[JAX],
)
