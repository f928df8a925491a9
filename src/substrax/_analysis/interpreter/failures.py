"""Operations of Python that are sure to raise: a missing key or attribute, `% 0`, an unpacking."""

import ast
from collections.abc import Iterable

from substrax._analysis.domain import dims, sizes, values
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Constant, Dict, Items, List, Name, Object, Value
from substrax._analysis.interpreter import merging, settings
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Place
from substrax._analysis.libraries.traits import Trait
from substrax._analysis.project.changes import ANY_ATTRIBUTE, changes_in
from substrax._analysis.project.queries import is_installed
from substrax._spec.codes import Code
from substrax._spec.names import closest

_MOST_LISTED = 8
_ARITHMETIC = frozenset({"+", "-", "*", "/", "//", "%", "**", "<", "<=", ">", ">="})
_DYNAMIC = ("__getattr__", "globals()", "vars()", "sys.modules", "__path__", "exec(")
# What a record has beside its fields, whichever library has made it.
_OF_RECORDS = ("replace", "count", "index", "keys", "values", "items", "get", "to_tuple")


def fail(
    here: Place, problem: str, fix: str, origin: Origin | None = None, *, is_fixed: bool = False
) -> None:
    """`is_fixed` says that no condition on the way can have been meant to keep it from running."""
    if not (is_fixed or here.frame.is_certain):
        return
    # A test may expect the error in ways that cannot be seen from here.
    is_foreign = any(is_installed(each.module.path) for each in here.sites)
    if here.program.launch or not (is_foreign or Quiet.IN_A_TEST in here.run.quiet):
        here.record(Misuse(Code.RUNTIME_ERROR, problem, fix, origin))


def nearest(name: str, known: Iterable[str], otherwise: str) -> str:
    names = sorted(set(known))
    if close := closest(name, names):
        return f'Did you mean "{close}"?'
    return f"Use one of {', '.join(names)}" if 0 < len(names) <= _MOST_LISTED else otherwise


def check_key(here: Place, dictionary: Dict, index: Value) -> None:
    key, known = values.text_of(index), dictionary.content
    if key is None or not known.is_complete or index in known.entries:
        return
    # With no launch, code that we have not seen may have filled any but a function's own.
    written = getattr(here.node, "value", None)
    is_own = isinstance(written, ast.Name) and here.frame.scope.holder(written.id)
    if dictionary.born < 0 or dictionary in merging.ALIASED or not (here.program.launch or is_own):
        return
    names = [values.text_of(e) if isinstance(e, Constant) else None for e in known.entries]
    if None not in names:
        fix = nearest(key, filter(None, names), "Set it first, or read it with .get")
        named = getattr(here.node, "slice", None)
        origin = settings.origin_of(here.program.launch, getattr(named, "attr", ""), index)
        problem = f'The dict has no key "{key}"'
        fail(here, problem, fix, None if isinstance(named, ast.Constant) else origin)


def _attributes_of(here: Place, instance: Object, cls: Class) -> set[str] | None:
    """All that it has, or that any code sets. None if there may be others."""
    is_plain = cls.is_closed and cls.is_understood and not cls.metaclass
    is_open = cls.has(Trait.VALIDATED | Trait.DICTIONARY) or cls.from_libraries
    if not instance.is_exact or not is_plain or is_open or cls in here.program.handed_classes:
        return None
    names = {*instance.slots, *cls.declarations, *cls.rebound}
    for each in cls.lineage:
        names |= {*each.members.bindings, *changes_in(each.source).classes[each.node].initialised}
    hooks = {"*", ANY_ATTRIBUTE, "__getattr__", "__new__", "__init_subclass__"}
    return None if hooks & names or any(e.is_altered for e in cls.lineage) else names


def _names_in_a_module(here: Place, module: Name) -> set[str] | None:
    source = here.program.launch and here.program.modules.source(module.name)
    scope = here.program.launched.get(source) if source else None
    if not source or not scope or source.problems or any(e in source.text for e in _DYNAMIC):
        return None
    names = {*scope.slots, *scope.last_bound, *changes_in(source).rebound}
    return None if "*" in names else names | submodules(here, module.name)


def submodules(here: Place, package: str) -> set[str]:
    source, launch = here.program.modules.source(package), here.program.launch
    if not source or not source.is_package or not launch:
        return set()
    folder = source.path.removesuffix("__init__.py").rstrip("/\\")
    return {each.partition(".")[0] for each in launch.disk.names(folder) or ()}


def check_attribute(here: Place, owner: Value, name: str, origin: Origin | None = None) -> None:
    known, subject = None, ""
    if name.startswith("_"):
        return
    if isinstance(owner, Object) and isinstance(cls := owner.cls, Class):
        if name not in owner.slots and not (name in _OF_RECORDS and cls.has(Trait.RECORD)):
            known, subject = _attributes_of(here, owner, cls), f'This "{cls.name}"'
    elif isinstance(owner, Name):
        known, subject = _names_in_a_module(here, owner), f'The module "{owner.name}"'
    if known is None or name in known:
        return
    if not any(name in changes_in(each).attributes for each in list(here.program.modules.sources)):
        fix = nearest(name, (e for e in known if not e.startswith("_")), "Define it first")
        fail(here, f'{subject} has no attribute "{name}"', fix, origin)


def note_handed(frame: Frame, given: Iterable[Value]) -> None:
    frame.program.handed_classes.update(each.cls for each in given if isinstance(each, Object))


def check_divisor(frame: Frame, node: ast.BinOp, dividend: Value, divisor: Value) -> None:
    is_zero = sizes.number_of(divisor) == 0 or divisor == Constant(0.0)
    # What is only declared an int may be one of NumPy's, which gives a warning.
    is_plain = isinstance(dividend, Constant) or sizes.number_of(dividend) is not None
    if is_zero and values.is_real(dividend) and (is_plain or frame.program.launch):
        if isinstance(node.right, ast.Constant) and isinstance(node.left, ast.Constant):
            return  # `1 / 0` is written to raise.
        problem = f"This divides by {ast.unparse(node.right)}, which is 0"
        origin = divisor.origin if isinstance(divisor, Size) else None
        fail(frame.at(node), problem, "Make it 1 or more, or test for 0 first", origin)


def _kind(value: Value) -> str | None:
    """What Python calls the class of a value that no number can be combined with."""
    if value == values.PYTHON_NONE:
        return "None"
    if (text := values.text_of(value)) is not None:
        return f"the text {text!r}"
    is_a_config = isinstance(value, Object) and value.is_exact and value.cls.is_mapping
    return "a dict" if type(value) is Dict else "a config" if is_a_config else None


def check_operands(
    frame: Frame, node: ast.expr, symbol: str, *given: tuple[ast.expr, Value]
) -> None:
    """Arithmetic or an order between a number and what is none, such as a setting left empty."""
    launch = frame.program.launch
    if not launch or symbol not in _ARITHMETIC:
        return
    for (written, value), (_, other) in (given, given[::-1]):
        kind = _kind(value) if values.is_real(other) else None
        is_text = values.text_of(value) is not None
        # A text can be repeated and formatted, and None may yet be replaced.
        is_allowed = symbol == "%" or (symbol == "*" and not isinstance(other, Constant))
        if kind and not (is_text and is_allowed) and (launch.is_whole or kind != "None"):
            problem = f'"{symbol}" needs a number, and {ast.unparse(written)} is {kind}'
            origin = settings.origin_of(launch, getattr(written, "attr", ""), value)
            fail(frame.at(node), problem, "Give it a number", origin)


def check_unpacking(frame: Frame, target: ast.Tuple | ast.List, value: Value) -> None:
    series = values.items_of(value)
    is_known = type(value) is Items or (isinstance(value, List) and frame.program.launch)
    if not is_known or series is None or series.is_promised or dims.rank(series.items) is None:
        return
    names = sum(not isinstance(each, ast.Starred) for each in target.elts)
    given = len(series.items)
    needed = f"{names} names" if names == len(target.elts) else f"{names} names and the rest"
    problem = f"{given} value{' is' if given == 1 else 's are'} unpacked into {needed}"
    fail(frame.at(target), problem, "Write one name for each value", is_fixed=True)
