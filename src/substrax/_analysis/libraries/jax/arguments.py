"""Which of a call's arguments a transform's options pick out, and what it cannot take."""

from collections.abc import Sequence

from substrax._analysis.domain import dims, pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import Array, Dict, Items, Library, List, Object, Value
from substrax._analysis.libraries.jax.tracing import refuse
from substrax._analysis.libraries.python import functions, literals
from substrax._analysis.libraries.refusing import refusal
from substrax._analysis.libraries.rows import Arguments

type Place = int | str


def _listed(value: Value) -> Sequence[object]:
    items = values.fixed_items(value)
    return [literals.constant_of(each) for each in ((value,) if items is None else items)]


def _written(made: Arguments, option: str) -> tuple[list[int], list[str]]:
    positions, names = (_listed(made.get(f"{option}_arg{e}")) for e in ("nums", "names"))
    return [e for e in positions if isinstance(e, int)], [e for e in names if isinstance(e, str)]


def selected(made: Arguments, option: str, function: Value, call: Call) -> set[Place] | None:
    """The arguments that `static_argnums` and the like pick out. None if that is not known."""
    try:
        positions, names = _written(made, option)
    except Unsure:
        return None
    parameters = functions.parameter_names(function)
    if parameters is None and (names or (positions and call.keywords)):
        return None
    places: set[Place] = {*names, *(n + len(call.arguments) if n < 0 else n for n in positions)}
    for index, name in enumerate(parameters or ()):
        places |= {index, name} if places & {index, name} else set[Place]()
    return places


def check_options(made: Arguments, function: Value) -> None:
    """Older versions of jax only warn."""
    if not made.call.host.versions.at_least("jax", 0, 4, 38):
        return
    for option in ("static", "donate") if isinstance(function, values.Invocable) else ():
        try:
            positions, names = _written(made, option)
        except Unsure:
            continue
        places: list[Place] = [*positions, *names]
        for place in places:
            if isinstance(function, values.Invocable) and function.accepts(place) is False:
                _refuse_the_place(made, f"{option}_arg", place, function)


def _refuse_the_place(made: Arguments, prefix: str, place: Place, function: Value) -> None:
    option = f"{prefix}{'nums' if isinstance(place, int) else 'names'}"
    known = ", ".join(functions.parameter_names(function) or ())
    problem = f"{option} of {made.name} has {place!r}, but the function's parameters are ({known})"
    fix = "Count positions from 0" if isinstance(place, int) else "Give a tuple of their names"
    refuse(made.call, problem, fix)


def title(place: Place, function: Value) -> str:
    names = functions.parameter_names(function) or ()
    name = names[place] if isinstance(place, int) and place < len(names) else place
    return f'Argument "{name}"' if isinstance(name, str) else f"Argument {name}"


def _unhashable(value: Value) -> str | None:
    value = values.current(value)
    if isinstance(value, Array):
        # One of NumPy's scalars can be hashed, and so can a `ShapeDtypeStruct`.
        has_axes = value.library is Library.NUMPY and dims.ends(value.dims) != ((), ())
        return "an array" if value.library is Library.JAX or has_axes else None
    if isinstance(value, Items):
        return next(filter(None, map(_unhashable, value.items)), None)
    if isinstance(value, Object):
        return f'a "{value.cls.name}"' if value.is_exact and value.cls.is_unhashable else None
    # What is only annotated as a sequence may be a tuple.
    is_list = type(value) is List and values.fixed_items(value) is not None
    return "a list" if is_list else "a dict" if isinstance(value, Dict) else None


_STATIC_FIXES = {
    "an array": "Take it out of the static arguments, so that it is traced",
    "a list": "Pass a tuple",
    "a dict": "Pass a frozen dataclass or a tuple of its items",
}


def check_static(made: Arguments, call: Call, place: Place, function: Value) -> None:
    if kind := _unhashable(call.at(place)):
        problem = f"{title(place, function)} is static, and holds {kind}, which cannot be hashed"
        refuse(call, problem, _STATIC_FIXES.get(kind, "Make it a frozen dataclass"), made)


def _untraceable(leaf: Value) -> str | None:
    if values.text_of(leaf) is not None:
        return "a string"
    if isinstance(leaf, Object) and leaf.is_exact and leaf.cls.is_opaque:
        return f'a "{leaf.cls.name}"'
    is_an_activation = isinstance(leaf, values.Name) and leaf.name.startswith("jax.nn.")
    is_ours = isinstance(leaf, values.Invocable) and leaf.is_plain
    return "a function" if is_an_activation or is_ours else None


def check_filtered(call: Call, tree: Value, user: str) -> bool:
    """Returns whether it is refused, as an optimizer, or as a model with its functions in it."""
    for leaf in pytrees.flatten(tree):
        if isinstance(leaf, Object) and leaf.cls.is_made_of_functions:
            problem = f"{user} takes only arrays, and is given an optimizer, which is functions"
            call.host.record(refusal(problem, "Pass its state, and close over the optimizer"))
            return True
    for part in tree.items if isinstance(tree, Items) else (tree,):
        is_a_model = isinstance(part, Object) and part.cls.has_modes and not part.cls.is_module
        if is_a_model and "a function" in map(_untraceable, pytrees.flatten(part)):
            problem = f"{user} takes only arrays, and is given a model that holds a function"
            fix = "Filter it with eqx.filter(model, eqx.is_array), or use Equinox's own transform"
            call.host.record(refusal(problem, fix))
            return True
    return False


def check_traced(made: Arguments, call: Call, place: Place, function: Value) -> None:
    if check_filtered(call, call.at(place), made.name):
        return
    leaves = pytrees.flatten(call.at(place))
    if kind := next(filter(None, map(_untraceable, leaves)), None):
        problem = f"{title(place, function)} holds {kind}, which {made.name} cannot trace"
        fix = "Name it in static_argnames, or bind it first with functools.partial"
        refuse(call, problem, fix, made)
