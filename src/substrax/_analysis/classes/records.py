"""Judges the records that a module uses, and decides where each problem is shown."""

import ast
import os
from collections.abc import Iterable, Iterator

from substrax._analysis.classes import types
from substrax._analysis.classes.annotations import Annotations
from substrax._analysis.classes.definitions import Class, Written
from substrax._analysis.classes.lowering import Lowering, Site, unknown
from substrax._analysis.classes.names import Definition, Missing
from substrax._analysis.classes.types import Kind, Mark, Type
from substrax._analysis.classes.uses import Use, sets_config
from substrax._analysis.finding import Claim, Unchecked
from substrax._analysis.project.source import Source
from substrax._spec import annotations as table
from substrax._spec.codes import Code
from substrax._spec.judge import Problem, Step, judge, walk
from substrax._spec.tree import Form, Node


class Records:
    def __init__(self, source: Source, uses: Iterable[Use]) -> None:
        reader = Annotations()
        self._source, self._reader, self._lowering = source, reader, Lowering(reader)
        self._roots = [(root, use.at) for use in uses for root in self._roots_of(use.type, use)]
        self._problems = {root: judge(root) for root in {root for root, _ in self._roots}}

    def _roots_of(self, typ: Type, use: Use, *, is_class: bool = False) -> Iterator[Node]:
        for each in self._reader.members(typ):
            if each.kind is Kind.CLASS:
                yield from self._roots_of(each.args[0], use, is_class=True)
            elif each.kind is Kind.VARIABLE:
                bound = self._reader.option(each.of, "bound")
                yield from self._roots_of(bound, use) if bound else ()
            elif each.cls or each.kind is Kind.TUPLE:
                each = each if each.cls else types.instance("tuple")
                node = self._lowering.with_fields(self._filled(each, use, is_class=is_class))
                if node and node.form in (Form.RECORD, Form.UNKNOWN):
                    yield node
                elif use.is_direct and (use.is_exact or not _may_be_a_base(each.of)):
                    yield Node(
                        Form.REFUSED, each.of.name, refusal=table.NOT_DATACLASS, source=each.of
                    )
            elif each.kind is Kind.UNKNOWN:
                yield unknown(each.of)

    def _filled(self, typ: Type, use: Use, *, is_class: bool) -> Type:
        """With an argument for each type variable.

        An instance is written by what it holds, so an `Any` among its arguments is only unknown.
        """
        given, args = self._reader.bindings(typ), list[Type]()
        for variable in self._reader.parameters(typ.of):
            arg = given.get(variable)
            if arg is None and is_class and use.is_exact and isinstance(variable, Definition):
                mark = Mark(Form.REFUSED, variable.name, table.TYPE_VARIABLE)
                arg = Type(Kind.MARKED, mark, (types.UNKNOWN,))
            elif arg and not is_class:
                node = self._lowering.lower(arg)
                vague = (table.ANY, table.NO_ARGUMENTS)
                arg = None if any(e.refusal in vague for e in (node, *node.args)) else arg
            args.append(arg or types.UNKNOWN)
        return typ._replace(args=tuple(args))

    def claims(self, code: Code) -> Iterator[Claim]:
        for root, at in self._roots:
            for problem in self._problems[root]:
                if problem.code is code and not self._is_reported_elsewhere(problem):
                    yield self._claim(problem, at)

    def unchecked(self) -> Iterator[Unchecked]:
        """What imports that cannot be resolved have hidden."""
        for root, at in self._roots:
            for trail, node in walk(root):
                if isinstance(node.source, Missing):
                    what = f'record field "{trail[-1].path}"' if trail else "this record"
                    yield Unchecked(self._nearest(trail, at).lineno, what, node.source.module)

    def _claim(self, problem: Problem, at: ast.expr | ast.stmt) -> Claim:
        site = _site_of(problem)
        if site and site.node and site.owner.source is self._source:
            at, message = site.node, problem.message(whole_path=False)
        else:
            at = self._nearest(problem.trail, at)
            message = problem.message(whole_path=True) + _defined_at(problem, site)
        owner = site and (site.owner.source.name, site.owner.node.lineno)
        subject = (owner, problem.declared_as, problem.culprit.text)
        return Claim(problem.code, subject, at, message, problem.refusal.fix)

    def _nearest(self, trail: tuple[Step, ...], at: ast.expr | ast.stmt) -> ast.expr | ast.stmt:
        """The call, or with none to blame the last field on the way that this module declares."""
        sites: list[Site] = [] if isinstance(at, ast.expr) else [e.field.source for e in trail]
        own = (each.node for each in reversed(sites) if each.owner.source is self._source)
        return next(filter(None, own), at)

    def _is_reported_elsewhere(self, problem: Problem) -> bool:
        """Whether a class of another module, which sets a config, says this in its own place."""
        classes = [e for step in problem.trail for e in (step.holder.source, step.field.source[0])]
        if problem.code is Code.RECORD_FROZEN:
            classes.append(problem.culprit.source)
        return any(
            isinstance(each, Written)
            and each.source is not self._source
            and each.program.is_reported(each.source)
            and not self._reader.parameters(each)
            and sets_config(each)
            for each in classes
        )


def _may_be_a_base(cls: Class) -> bool:
    """Whether a value that is declared so may well be of a subclass that is a frozen dataclass."""
    if not isinstance(cls, Written):
        name = cls.ancestry[0]
        return name == "builtins.object" or name.startswith(
            ("collections.abc.", "substrax.", "abc.")
        )
    holds_data = any(not name.startswith("__") for each in cls.mro for name in each.variables)
    return not holds_data or cls.is_protocol or cls.is_abstract or cls.has_base("abc.ABC")


def _site_of(problem: Problem) -> Site | None:
    if problem.code is Code.RECORD_FROZEN:
        cls = problem.culprit.source
        return Site(cls, cls.node) if isinstance(cls, Written) else None
    sites: list[Site] = [step.field.source for step in problem.trail]
    return next((site for site in reversed(sites) if site.node), None)


def _defined_at(problem: Problem, site: Site | None) -> str:
    if site is None or site.node is None or site.owner.source.path.endswith(".pyi"):
        return ""
    path = os.path.relpath(site.owner.source.path)
    has_line = problem.code is Code.RECORD_FIELD and site.owner.is_dataclass
    return f" (defined at {path}:{site.node.lineno})" if has_line else f" (defined in {path})"
