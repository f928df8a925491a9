"""`checkpoint-signature`."""

from collections.abc import Iterator

from mypy import nodes

from substrax._spec.codes import Code
from substrax.mypy import _internals, _syntax
from substrax.mypy.checkpoints.facts import GET, SET
from substrax.mypy.checkpoints.implementer import Finding, Implementer

_FORMS = {
    GET: "def get_state(self) -> CheckpointState",
    SET: "def set_state(self, state: CheckpointState) -> None",
}


def _is_unfinished(cls: Implementer) -> bool:
    """Whether a subclass, or something that mypy cannot see, may supply the methods."""
    info = cls.info
    declared_abstract = (
        any(base.type.fullname == "abc.ABC" for base in info.bases) or info.declared_metaclass
    )
    has_abstract = any(
        status == nodes.IS_ABSTRACT and cls.definer(name)
        for name, status in info.abstract_attributes
    )
    hidden = info.fallback_to_any or cls.definer("__getattr__")
    return bool(info.is_protocol or declared_abstract or has_abstract or hidden)


def _fault(node: nodes.SymbolNode | None, arguments: int) -> str | None:
    """Why a method cannot be called with this many positional arguments."""
    function = _syntax.function_of(node)
    if function is not None and function.is_property:
        return "is a property"
    wrapped = isinstance(node, nodes.Decorator) and any(
        getattr(each, "name", "") not in ("override", "final") for each in node.decorators
    )
    if function is None or wrapped or isinstance(node, nodes.OverloadedFuncDef):
        return None
    if function.is_coroutine:
        return "is async, and its caller does not await it"
    parameters = list(zip(function.arg_names, function.arg_kinds, strict=True))
    if not function.is_static and parameters[:1] and parameters[0][1] != nodes.ARG_STAR:
        del parameters[0]
    positional = [kind for _, kind in parameters if kind.is_positional()]
    if len(positional) < arguments and nodes.ARG_STAR not in function.arg_kinds:
        return "does not take the state as a positional argument"
    extra = [
        name for name, kind in parameters[min(arguments, len(positional)) :] if kind.is_required()
    ]
    return (
        f'requires "{extra[0] or "an argument"}", which its caller does not pass' if extra else None
    )


def findings(api: _internals.Checker, cls: Implementer) -> Iterator[Finding]:
    def finding(name: str, fault: str, fix: str) -> Finding:
        message = f'"{name}" of "{cls.info.name}" {fault}'
        return Finding(Code.CHECKPOINT_SIGNATURE, (name, fault), cls.own_method(name), message, fix)

    faults = {
        name: _fault(cls.node(name), arguments)
        if cls.definer(name) or _is_unfinished(cls)
        else "is missing"
        for name, arguments in ((GET, 0), (SET, 1))
    }
    for name, fault in faults.items():
        if fault is not None:
            yield finding(name, fault, f"Write it as: {_FORMS[name]}")
    returned, taken = cls.state_type(GET), cls.state_type(SET)
    if not any(faults.values()) and returned and taken and not _internals.fits(returned, taken):
        fault = (
            f'takes "{_internals.spelled(api, taken)}", '
            f'but "get_state" returns "{_internals.spelled(api, returned)}"'
        )
        yield finding(SET, fault, "Give both methods the same state type")
