"""What happens to values as they enter a transform and as they leave it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from substrax._analysis.domain import (
    dims,
    identities,
    joins,
    promotion,
    provenance,
    pytrees,
    values,
)
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.reaching import reachable
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.transforming import Misfit, Setup
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Identity,
    Library,
    Object,
    OneOf,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation, planning
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments, Rule, as_array, computed
from substrax._spec import dtypes
from substrax._spec.codes import Code

type Transform = Callable[[Arguments, Value, Call], Value]
"""It is given the transform's options, the function and a call of the result."""

JAX_AND_NNX = ("jax", "flax.nnx")
NNX_TRANSFORM = "flax.nnx."


def transform(apply: Transform, check: Callable[[Arguments, Value], None] | None = None) -> Rule:
    def wrap(made: Arguments, function: Value) -> Value:
        if check:
            check(made, function)
        wrapper = functions.wrapper(function, partial(_call, apply, made, function))
        axes = values.fixed_items(made.get("in_axes")) or ()
        fewest = len(axes) or (function.fewest_arguments if isinstance(function, Operation) else 0)
        is_compiled = made.function.endswith(("jit", "pmap"))
        # What Equinox's transforms make is compared by its fields.
        is_closure = not made.qualified.startswith("equinox.")
        has_shardings = is_compiled and _is_given(made.get("in_shardings"))
        return replace(
            wrapper,
            fewest_arguments=fewest,
            is_compiled=is_compiled,
            is_closure=is_closure,
            refuses_keywords=made.call.origin._replace(what=made.name)
            if has_shardings and made.qualified.startswith("jax.")
            else None,
        )

    def rule(made: Arguments) -> Value:
        made.setup = Setup(made.call.host.sites, made.call.host.path.guards)
        return functions.decorator(wrap)(made)

    return rule


def _is_given(option: Value) -> bool:
    return isinstance(option, Object | values.Items | values.List)


def _call(apply: Transform, made: Arguments, function: Value, call: Call) -> Value:
    refusals = made.setup and made.setup.refusals
    if made.qualified.startswith("jax.") and _is_given(made.get("in_shardings")):
        functions.refuse_keywords(call, made.call.origin._replace(what=made.name))
    result = apply(made, function, call)
    if made.setup and not made.setup.has_fitted and made.setup.refusals == refusals:
        made.setup.has_fitted = _is_known(call)
    return result


def _is_known(call: Call) -> bool:
    leaves = (leaf for each in call.everything for leaf in pytrees.flatten(each))
    return all(
        identities.is_known(each.dims) if isinstance(each, Array) else pytrees.is_leaf(each)
        for each in leaves
    )


def begin(made: Arguments, call: Call, **options: Any) -> Trace:
    """A trace for the transform that `made` has set up, and that `call` now runs."""
    is_of_flax = made.qualified.startswith("flax.")
    prefix = "nnx." if made.qualified.startswith(NNX_TRANSFORM) else ""
    origin = made.call.origin._replace(what=f'"{prefix}{made.function}"')
    depth = len(call.host.sites)
    return Trace(origin, depth, keeps_modules=is_of_flax, given=list(call.everything), **options)


def run(trace: Trace, call: Call, function: Value) -> Value:
    if pytrees.is_leaf(function) or (
        type(function) is values.Items and values.fixed_items(function)
    ):
        problem = f"{trace.origin.what} needs a function, and gets {pytrees.outline(function)}"
        refuse(call, problem, "Check the order of its arguments")
    if trace.is_compiled:
        planning.note_compiled(call, function, trace.origin)
    with call.host.tracing(trace):
        result = call.to(function)
    if trace.pending:
        handed_back = list(reachable([result]))
        if not any(isinstance(each, Unknown) and each.trace is None for each in handed_back):
            kept = {id(each) for each in handed_back}
            for record in [each for module, each in trace.pending if id(module) not in kept][:1]:
                record()
    return result


def refuse(
    call: Call,
    problem: str,
    fix: str,
    made: Arguments | None = None,
    option: str = "",
    code: Code = Code.TRANSFORM_CALL,
) -> None:
    """`made` are the transform's options, if the call does not fit them or this one of them."""
    origin = made.call.origin._replace(what=made.name) if made else None
    misuse = Misuse(code, problem, fix, origin)
    if made and made.setup:
        made.setup.refusals += 1
        call.host.record(Misfit(misuse, made.setup, option in made.given))
    else:
        call.host.record(misuse)


def as_jax(leaf: Value) -> Value:
    """One of Python's numbers becomes an array too."""
    array = leaf if isinstance(leaf, Object | OneOf | Unknown) else as_array(leaf)
    if not isinstance(array, Array) or (array is not leaf and array.library is not Library.PYTHON):
        return leaf
    dtype = promotion.held_by(array.dtype, Library.JAX)
    known = array.trace, array.identity, array.reason, array.sharding
    return Array(array.dims, dtype, Library.JAX, *known)


def on_device(tree: Value) -> Value:
    return pytrees.mapped(as_jax, tree)


def traced_leaf(leaf: Value, trace: Trace) -> Value:
    if isinstance(leaf, OneOf) and isinstance(array := joins.present(leaf), Array):
        return joins.join(traced_leaf(array, trace), values.PYTHON_NONE)
    leaf = as_jax(leaf)
    if not isinstance(leaf, Array | Unknown):
        return leaf
    # Under `grad` inside `jit` a value is as abstract as it was.
    is_kept = leaf.trace is not None and leaf.trace.is_abstract and not trace.is_abstract
    return leaf if is_kept else replace(leaf, trace=trace, identity=leaf.identity or Identity())


def traced(tree: Value, trace: Trace) -> Value:
    return pytrees.mapped(partial(traced_leaf, trace=trace), tree)


def arrays_traced(tree: Value, trace: Trace) -> Value:
    """For a transform that takes all else as static."""

    def enter(leaf: Value) -> Value:
        return traced_leaf(leaf, trace) if isinstance(leaf, Array) else leaf

    return pytrees.mapped(enter, tree)


def returned(
    tree: Value, call: Call, *, converts: bool = True, is_as_computed: bool = False
) -> Value:
    """A transform's result: new arrays, traced only as the call's own arguments are.

    `is_as_computed` says that the tree has the result's values, and not just its shapes.
    """
    given = (leaf for each in call.everything for leaf in pytrees.flatten(each))
    sources = {id(e.trace): e for e in given if isinstance(e, Array | Unknown) and e.trace}
    outer = call.given(list(sources.values()), {})

    def leave(leaf: Value) -> Value:
        leaf = as_jax(leaf) if converts or isinstance(leaf, Array) else leaf
        if isinstance(leaf, Array):
            made = computed(leaf, outer)
            return replace(made, reason=leaf.reason) if isinstance(made, Array) else made
        if isinstance(leaf, OneOf) and isinstance(array := joins.present(leaf), Array):
            return joins.join(leave(array), values.PYTHON_NONE)
        return Unknown(leaf.reason, Identity()) if isinstance(leaf, Unknown) else leaf

    def leave_as_the_same_key(leaf: Value) -> Value:
        new = leave(leaf)
        before, after = (
            e.identity if isinstance(e, Array | Unknown) else None for e in (leaf, new)
        )
        provenance.hand_on([leaf], new)
        if is_as_computed:
            recording.handed_back(call, leaf, new)
        if before and after and identities.is_one_value(before):
            after.key, after.variable = identities.key_of(before), before.variable
        return new

    return pytrees.mapped(leave_as_the_same_key, tree)


def entering(call: Call, change: Callable[[int | str, Value], Value]) -> Call:
    """The call with each argument changed. Past a variadic, no position is known."""
    count = dims.variadic_in(call.arguments)
    arguments = [change(*each) for each in enumerate(call.arguments[:count])]
    keywords = {name: change(name, value) for name, value in call.keywords.items()}
    return call.given([*arguments, *call.arguments[len(arguments) :]], keywords)


def renewed(call: Call, tree: Value, *, keeps_dtypes: bool = False) -> Value:
    """New arrays of the shapes that the tree has, as an update gives."""
    donation.read(call, call.everything)
    return returned(pytrees.mapped(partial(_renewed, keeps_dtypes), tree), call, converts=False)


def _renewed(keeps_dtype: bool, leaf: Value) -> Value:
    if isinstance(leaf, Array):
        dtype = leaf.dtype if keeps_dtype else dtypes.ALL
        return Array(leaf.dims, dtype, Library.JAX, reason=leaf.reason, sharding=leaf.sharding)
    if isinstance(leaf, values.Stacked):
        return replace(leaf, each=pytrees.mapped(partial(_renewed, keeps_dtype), leaf.each))
    if isinstance(leaf, Unknown):
        return Unknown(leaf.reason)
    return leaf if isinstance(leaf, Object | values.Invocable | values.Name) else UNKNOWN
