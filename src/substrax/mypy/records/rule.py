"""The hooks of the record rules, and where each finding is reported."""

import operator
import os
from collections.abc import Callable, Hashable, Iterable
from functools import partial

from mypy import nodes, types
from mypy.plugin import FunctionContext, FunctionSigContext, MethodContext, MethodSigContext

from substrax._spec.codes import UNCHECKED, Code
from substrax._spec.judge import Problem, Step, judge, walk
from substrax._spec.tree import Form, Node
from substrax.mypy import _internals, _names, _syntax
from substrax.mypy._internals import Checker, Modules
from substrax.mypy.records import calls, classes, roots
from substrax.mypy.records.calls import Given
from substrax.mypy.records.lowering import Hidden, Lowering, Site

type CallContext = FunctionContext | MethodContext


class RecordRule:
    def __init__(self) -> None:
        self._subjects: dict[tuple[int, str], Hashable] = {}
        self._wrappers: dict[str, tuple[list[types.CallableType], bool]] = {}

    def call_hook(
        self, modules: Modules, fullname: str
    ) -> Callable[[CallContext], types.Type] | None:
        if fullname == classes.PROBE:
            return self._check_class
        if "substrax.records" not in modules or fullname.startswith(("builtins.", "typing.")):
            return None
        # A nested function has no qualified name. Its call leads to it.
        if fullname.isidentifier():
            return partial(self._check_call, None)
        node = _syntax.lookup(modules, fullname)
        ours = fullname in _names.RECORD_FUNCTIONS
        if ours or self._is_wrapper(fullname, node) or calls.passing_itself(modules, node):
            return partial(self._check_call, node)
        return None

    def _is_wrapper(self, fullname: str, node: nodes.SymbolNode | None) -> bool:
        """Asked at every call. The daemon gives a function a new signature when it changes."""
        signatures = calls.signatures(node)
        seen, verdict = self._wrappers.get(fullname, ([], False))
        if len(seen) != len(signatures) or not all(map(operator.is_, seen, signatures)):
            verdict = calls.is_wrapper(node)
            self._wrappers[fullname] = (list(signatures), verdict)
        return verdict

    def _check_call(self, node: nodes.SymbolNode | None, ctx: CallContext) -> types.Type:
        node = node or getattr(getattr(ctx.context, "callee", None), "node", None)
        actuals = [
            [(typ, arg) for typ, arg, kind in zip(*each, strict=True) if not kind.is_star()]
            for each in zip(ctx.arg_types, ctx.args, ctx.arg_kinds, strict=True)
        ]
        direct = node is not None and node.fullname in _names.RECORD_FUNCTIONS
        names = list(ctx.callee_arg_names)
        given = [
            each
            for signature in calls.signatures(node)
            if signature.arg_names[len(signature.arg_names) - len(names) :] == names
            for each in calls.to_parameters(ctx.api, signature, actuals, direct=direct)
        ]
        if isinstance(ctx, MethodContext) and calls.passing_itself(
            _internals.loaded_modules(ctx.api), node
        ):
            given.append(Given(ctx.type, None, direct=False))
        self._check(ctx.api, given, ctx.context)
        return ctx.default_return_type

    def check_partial(self, ctx: FunctionSigContext) -> types.FunctionLike:
        """A signature hook, so that mypy's own hook for the result of `partial` still runs."""
        call = ctx.context
        if isinstance(call, nodes.CallExpr) and call.args:
            node = getattr(call.args[0], "node", None)
            direct = node is not None and node.fullname in _names.RECORD_FUNCTIONS
            for signature in calls.signatures(node) if direct or calls.is_wrapper(node) else ():
                self._check(
                    ctx.api,
                    calls.through_partial(ctx.api, signature, call, skip=1, direct=direct),
                    call,
                )
        return ctx.default_signature

    def check_partial_call(self, ctx: MethodSigContext) -> types.FunctionLike:
        function, call = _internals.function_under_partial(ctx.type), ctx.context
        if function is not None and isinstance(call, nodes.CallExpr):
            direct = any(name.endswith(f".{function.name}") for name in _names.RECORD_FUNCTIONS)
            if "substrax.records" in _internals.loaded_modules(ctx.api):
                self._check(
                    ctx.api,
                    calls.through_partial(ctx.api, function, call, skip=0, direct=direct),
                    call,
                )
        return ctx.default_signature

    def _check_class(self, ctx: CallContext) -> types.Type:
        info = _internals.current_class(ctx.api)
        lowering = Lowering(_internals.loaded_modules(ctx.api))
        root = roots.of_class(
            lowering, info, [Node(Form.UNKNOWN, v.name) for v in info.defn.type_vars]
        )
        self._report_all(ctx.api, lowering, [root], None)
        return ctx.default_return_type

    def _check(self, api: Checker, given: Iterable[Given], call: nodes.Context) -> None:
        lowering = Lowering(_internals.loaded_modules(api))
        found = [root for each in given for root in roots.of_argument(lowering, each)]
        self._report_all(api, lowering, found, call)

    def _report_all(
        self, api: Checker, lowering: Lowering, found: list[Node], call: nodes.Context | None
    ) -> None:
        _internals.depend_on(api, lowering.read, classes.TOPIC)
        for root in found:
            for problem in judge(root):
                if not _reported_elsewhere(api, problem):
                    self._report(api, problem, call)
            for trail, node in walk(root):
                if isinstance(node.source, Hidden):
                    what = f'record field "{trail[-1].path}"' if trail else "this record"
                    at = call or _nearest_here(api, trail)
                    _internals.report(api, UNCHECKED, at, what, node.source.name or "unknown")

    def _report(self, api: Checker, problem: Problem, call: nodes.Context | None) -> None:
        site = _site_of(problem)
        if _is_here(api, site):
            assert site is not None and site.line is not None
            at, message = (
                _internals.position(site.line, site.column),
                problem.message(whole_path=False),
            )
        else:
            at = call or _nearest_here(api, problem.trail)
            message = problem.message(whole_path=True) + _defined_at(api, problem, site)
        _internals.report(api, problem.code, at, message, problem.refusal.fix)
        owner = site.owner.fullname if site else None
        subject = self._subjects[at.line, message] = (
            owner,
            problem.declared_as,
            problem.culprit.text,
        )
        _internals.keep_first(api, self._subjects.get, subject)


def _site_of(problem: Problem) -> Site | None:
    if problem.code is Code.RECORD_FROZEN:
        info: nodes.TypeInfo = problem.culprit.source
        return Site(info, info.defn.line if info.defn.line > 0 else None, max(info.defn.column, 0))
    sites: list[Site] = [step.field.source for step in problem.trail]
    return next((site for site in reversed(sites) if site.line is not None), None)


def _is_here(api: Checker, site: Site | None) -> bool:
    here = _internals.current_module(api).fullname
    return site is not None and site.line is not None and site.owner.module_name == here


def _nearest_here(api: Checker, trail: tuple[Step, ...]) -> nodes.Context:
    """With no call to blame: the last field on the way that this module declares."""
    for step in reversed(trail):
        site: Site = step.field.source
        if _is_here(api, site) and site.line is not None:
            return _internals.position(site.line, site.column)
    cls = _internals.current_class(api).defn
    return _internals.position(cls.line, cls.column)


def _defined_at(api: Checker, problem: Problem, site: Site | None) -> str:
    module = _internals.loaded_modules(api).get(site.owner.module_name) if site else None
    if site is None or module is None or module.is_stub:
        return ""
    path = os.path.relpath(module.path)
    # mypy's cache keeps the lines of a dataclass's fields, and no others.
    has_line = problem.code is Code.RECORD_FIELD and _internals.dataclass_attributes(site.owner)
    return f" (defined at {path}:{site.line})" if has_line else f" (defined in {path})"


def _reported_elsewhere(api: Checker, problem: Problem) -> bool:
    """Whether a class of another module, which sets a config, has said this in its own place."""
    holders = [step.holder for step in problem.trail]
    if problem.code is Code.RECORD_FROZEN:
        holders.append(problem.culprit)
    infos = [holder.source for holder in holders] + [s.field.source.owner for s in problem.trail]
    modules, here = _internals.loaded_modules(api), _internals.current_module(api).fullname
    return any(
        info.module_name != here
        and not info.is_generic()
        and classes.facts_of(modules, info).get("reports_itself")
        for info in infos
    )
