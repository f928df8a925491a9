"""Hands the analysis's rules the types that only mypy can infer, and shows what that adds."""

import ast
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any

from mypy import nodes, types

from substrax._analysis.classes import uses
from substrax._analysis.classes.annotations import Annotations
from substrax._analysis.classes.definitions import Written
from substrax._analysis.classes.names import Program
from substrax._analysis.classes.stateful import GET, SET, Hints
from substrax._analysis.classes.types import Kind, Type
from substrax._analysis.finding import Claim, printable
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.rules.classes import ClassRules
from substrax._spec.codes import Code
from substrax.mypy import _internals, _syntax
from substrax.mypy._converting import Converter
from substrax.mypy._internals import Checker
from substrax.mypy._wrappers import Given

type Values = dict[nodes.Expression, types.Type]


class _Program(Program):
    def __init__(self, find: Finder, source: Source, is_shown: Callable[[str], bool]) -> None:
        super().__init__(find, source)
        self._is_shown = is_shown

    def is_reported(self, source: Source) -> bool:
        is_here = source is self._own
        return is_here or (super().is_reported(source) and self._is_shown(source.name))


class _Inferred(Hints):
    def __init__(self, api: Checker, program: Program, source: Source, values: Values) -> None:
        self._api, self._converter, self._source = api, Converter(api, program), source
        self._values = {(e.line, e.column, e.end_line, e.end_column): values[e] for e in values}
        self._infos = _internals.current_class(api).mro

    def value(self, node: ast.expr) -> Type | None:
        """By release and parser, mypy counts a column in bytes or in characters."""
        line, last, end = node.lineno, node.end_lineno or 0, node.end_col_offset or 0
        before = self._source.characters_before
        found = self._values.get((line, node.col_offset, last, end)) or self._values.get(
            (line, before(line, node.col_offset), last, before(last, end))
        )
        return self._converter.converted(found) if found else None

    def _info(self, cls: Written) -> nodes.TypeInfo | None:
        named = (each for each in self._infos if each.name.partition("@")[0] == cls.name)
        return next((each for each in named if each.module_name == cls.source.name), None)

    def attribute(self, cls: Written, name: str) -> Type | None:
        variable = _syntax.member(self._info(cls), name)
        return self._converter.converted(variable.type) if isinstance(variable, nodes.Var) else None

    def misfit(self, cls: Written) -> tuple[str, str] | None:
        info = self._info(cls)
        returned, taken = (_state_type(info, name) if info else None for name in (GET, SET))
        if not returned or not taken or _internals.fits(returned, taken):
            return None
        return _internals.spelled(self._api, returned), _internals.spelled(self._api, taken)


def _state_type(info: nodes.TypeInfo, name: str) -> types.Type | None:
    function = _syntax.function_of(_syntax.member(info, name))
    if function is None or not isinstance(function.type, types.CallableType):
        return None
    taken = function.type.arg_types[0 if function.is_static else 1 :]
    state = function.type.ret_type if name == GET else next(iter(taken), None)
    return state and _internals.seen_from(state, function.info, info)


class Handing:
    """For one module, while the files stay as they are."""

    def __init__(self, source: Source, find: Finder, is_shown: Callable[[str], bool]) -> None:
        self._source, self._find = source, find
        self._program = _Program(find, source, is_shown)
        self._rules = ClassRules(source, find, self._program)
        self._subjects: dict[tuple[int, str], Hashable] = {}

    def passes_itself(self, api: Checker, method: nodes.FuncDef) -> bool:
        cls = Converter(api, self._program).class_of(method.info)
        return isinstance(cls, Written) and uses.passes_itself(cls.function(method.name), cls.scope)

    def records(self, api: Checker, given: Iterable[Given], call: nodes.Context) -> None:
        at = ast.Name("", lineno=call.line, col_offset=call.column)
        converter = Converter(api, self._program)
        for claim in self._new(self._rules.of_records([_use(converter, e, at) for e in given])):
            message = _report(api, claim)
            self._subjects[claim.at.lineno, message] = claim.subject
            _internals.keep_first(api, self._subjects.get, claim.subject)

    def checkpoint(self, api: Checker, values: Values | None) -> None:
        """With `values`, mypy is at a `return` of `get_state`. With none, at the class's end."""
        info = _internals.current_class(api)
        _internals.depend_on(api, info.mro[:-1])
        cls = Converter(api, self._program).class_of(info)
        if isinstance(cls, Written) and cls.source is self._source:
            hints = _Inferred(api, self._program, self._source, values or {})
            for claim in self._new(self._rules.of_checkpoint(cls, hints)):
                if (claim.code is Code.CHECKPOINT_VALUE) == (values is not None):
                    _report(api, claim)

    def _new(self, claims: Iterable[Claim]) -> list[Claim]:
        return [
            each
            for each in claims
            if not {(_fault(each), None), (_fault(each), each.at.lineno)} & self._said
        ]

    @cached_property
    def _said(self) -> set[tuple[Hashable, int | None]]:
        """What the analysis says by itself, with the line if a `type: ignore` passes it on."""
        rules = ClassRules(self._source, self._find)
        return {(_fault(e), e.at.lineno if rules.is_passed_on(e) else None) for e in rules.claims()}


def _fault(claim: Claim) -> Hashable:
    """Less how a field's type is spelled, in which mypy and the source may differ."""
    subject: Any = claim.subject
    if claim.code in (Code.RECORD_FIELD, Code.RECORD_FROZEN):
        return subject[0], subject[1]
    return claim.code, subject, claim.at


def _report(api: Checker, claim: Claim) -> str:
    at, message = (
        _internals.position(claim.at.lineno, claim.at.col_offset),
        printable(claim.message),
    )
    _internals.report(api, claim.code, at, message, printable(claim.fix))
    return message


def _use(converter: Converter, given: Given, at: ast.expr) -> uses.Use:
    made = _syntax.callee_of(given.expression) if given.expression else None
    named = made.node if isinstance(made, nodes.RefExpr) else None
    declared = types.get_proper_type(given.type)
    while isinstance(declared, types.TypeType | types.TypeVarType):
        inner = declared.item if isinstance(declared, types.TypeType) else declared.upper_bound
        declared = types.get_proper_type(inner)
    typ = _with_shapes(converter.converted(declared))
    if isinstance(named, nodes.TypeInfo) and made is given.expression and typ.kind is Kind.CLASS:
        # mypy has filled the class's open type variables with `Any` by now.
        typ = typ._replace(args=(typ.args[0]._replace(args=()),))
    is_own = isinstance(named, nodes.Var) and (named.is_self or named.is_cls)
    return uses.Use(typ, at, given.direct and not is_own, isinstance(named, nodes.TypeInfo))


def _with_shapes(typ: Type) -> Type:
    """mypy has dropped any jaxtyping shape from a type argument, so each array may have had one."""
    if typ.kind is Kind.MARKED:
        return typ
    args = tuple(map(_with_shapes, typ.args))
    return typ._replace(args=tuple(Annotations().shaped(e) if e.cls else e for e in args))
