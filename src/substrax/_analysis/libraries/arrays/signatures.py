"""Rules written as formulas, such as `a: ... m n, b: n -> ... m, m+n-1 :int`.

Before the arrow are the arguments that are arrays, with a name for each axis. Their `...`
broadcast together, and `*x` is a run of axes with a name. After it is each result. A size there is
`?`, a sum of products of names, `m&n` for the lesser or `m|n` for the greater. `#x` is the number
of elements in `*x`, `*` is any axes, and a name that no array has is an argument. The dtype is a
float or a complex number, unless it follows a colon.
"""

from collections.abc import Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple

from substrax._analysis.domain import comparing, dims, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array, Constant, Items, Library, Value
from substrax._analysis.libraries.arrays.measuring import Term, fitted
from substrax._analysis.libraries.rows import Arguments, Rule, as_array
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

INEXACT = dtypes.GROUPS["Inexact"]
_DTYPES = {
    "": INEXACT,
    "int": promotion.INTEGER,
    "bool": promotion.BOOL,
    "float": promotion.FLOAT,
    "complex": promotion.COMPLEX,
    "number": promotion.NUMERIC,
    "any": dtypes.ALL,
}


class _Operand(NamedTuple):
    name: str
    term: Term
    run: str | None


class _Formula(NamedTuple):
    operands: list[_Operand]
    results: list[tuple[list[str], str]]


@cache
def _parsed(formula: str) -> _Formula:
    inputs, _, outputs = formula.partition("->")
    operands: list[_Operand] = []
    for name, _, text in (each.partition(":") for each in inputs.split(",") if each.strip()):
        run = next((word for word in text.split() if word[0] in "*."), None)
        term = [VARIADIC if word == run else word for word in text.split()]
        operands.append(_Operand(name.strip(), term, run))
    results = [each.partition(":") for each in outputs.split(",")]
    return _Formula(operands, [(words.split(), dtype.strip()) for words, _, dtype in results])


class _Binding:
    def __init__(self, call: Arguments) -> None:
        self.call = call
        self.lengths: dict[str, Size | None] = {}
        self.runs: dict[str, Dims] = {"...": (), "*": dims.UNKNOWN}

    def take(self, operand: _Operand, problem: str) -> None:
        shape = fitted(self.call.array(operand.name).dims, operand.term)
        for i, j in dims.paired(operand.term, shape):
            name, size = str(operand.term[i]), dims.size(shape[j])
            known = sizes.exactly(int(name)) if name.isdecimal() else self.lengths.get(name)
            if comparing.differ(known, size):
                raise Mismatch(problem, f"Every axis called {name} must have one size", known, size)
            self.lengths[name] = dims.size(dims.better(known, size))
        if operand.run:
            run = dims.under_variadic(operand.term, shape)
            known_run = self.runs.get(operand.run, ())
            self.runs[operand.run] = dims.broadcast(known_run, run, self.call.name)

    def size(self, text: str) -> Size | None:
        for sign, combine in _OPERATORS:
            if sign in text:
                return reduce(combine, map(self.size, text.split(sign)))
        if text.isdecimal():
            return sizes.exactly(int(text))
        if text[0] == "#":
            return sizes.product_of(self.runs[f"*{text[1:]}"])
        return self.lengths[text] if text in self.lengths else self.call.size(text)

    def shape(self, words: Sequence[str]) -> Dims:
        shape: list[Dim] = []
        for word in words:
            shape += self.runs[word] if word in self.runs else [self.size(word)]
        return dims.chained(None if (sizes.number_of(e) or 0) < 0 else e for e in shape)


def lesser(a: Size | None, b: Size | None) -> Size | None:
    gap = sizes.number_of(sizes.subtract(a, b))
    return None if gap is None else a if gap < 0 else b


def greater(a: Size | None, b: Size | None) -> Size | None:
    gap = sizes.number_of(sizes.subtract(a, b))
    return None if gap is None else b if gap < 0 else a


_OPERATORS = (
    ("+", sizes.add),
    ("-", sizes.subtract),
    ("/", sizes.floor_divide),
    ("*", sizes.multiply),
    ("&", lesser),
    ("|", greater),
)


def _dtype(call: Arguments, kind: str, arrays: Sequence[Array], library: Library) -> Names:
    if kind == "same":
        return call.dtype(arrays[0].dtype, library)
    is_plain = library is Library.JAX or all(each.dtype <= promotion.NUMERIC for each in arrays)
    return call.dtype(_DTYPES[kind] if is_plain else dtypes.ALL, library)


def _operands(call: Arguments, formula: _Formula) -> list[_Operand]:
    return [each for each in formula.operands if call.has(each.name)]


def _problem(call: Arguments, formulas: Sequence[_Formula]) -> str:
    needs = (" and ".join(show(e.term) for e in _operands(call, each)) for each in formulas)
    given = " and ".join(show(call.array(e.name).dims) for e in _operands(call, formulas[0]))
    return f"{call.name} needs {', or '.join(needs)}, and gets {given}"


def _applied(call: Arguments, formula: _Formula) -> Value:
    binding, operands = _Binding(call), _operands(call, formula)
    if any(each not in operands and len(each.term) > 1 for each in formula.operands):
        raise Unsure
    binding.runs |= {e.run: () for e in formula.operands if e.run and e not in operands}
    for operand in operands:
        binding.take(operand, _problem(call, [formula]))
    library = call.library_for(*(as_array(call.get(each.name)) for each in operands))
    arrays = [call.array(each.name) for each in operands] or [Array()]
    results = [
        Array(binding.shape(words), _dtype(call, kind, arrays, library), library)
        for words, kind in formula.results
    ]
    return results[0] if len(results) == 1 else Items(tuple(results))


def _may_fit(call: Arguments, formula: _Formula) -> bool:
    operands = _operands(call, formula)
    return not any(dims.ranks_differ(e.term, call.array(e.name).dims) for e in operands)


def _must_fit(call: Arguments, formula: _Formula) -> bool:
    shapes = [(each, call.array(each.name).dims) for each in _operands(call, formula)]
    return (
        _may_fit(call, formula)
        and all(
            len(shape) >= len(each.term) if each.run and dims.rank(shape) is None else True
            for each, shape in shapes
        )
        and all(each.run or dims.rank(shape) is not None for each, shape in shapes)
    )


def checked(*texts: str) -> Rule:
    """The library refuses whatever fits none of the formulas."""

    def rule(call: Arguments) -> Value:
        formulas = [_parsed(each) for each in texts]
        fitting = [each for each in formulas if _may_fit(call, each)]
        if not fitting:
            shapes = [call.array(each.name).dims for each in _operands(call, formulas[0])]
            raise dims.wrong_rank(_problem(call, formulas), "Add or drop an axis", *shapes)
        if len(fitting) > 1 and not _must_fit(call, fitting[0]):
            raise Unsure
        return _applied(call, fitting[0])

    return rule


def described(*texts: str) -> Rule:
    """The library may take other shapes too, so nothing is reported."""

    def rule(call: Arguments) -> Value:
        formula = next((e for e in map(_parsed, texts) if _may_fit(call, e)), None)
        if formula is None or not _must_fit(call, formula):
            raise Unsure
        try:
            return _applied(call, formula)
        except Mismatch:
            raise Unsure from None

    return rule


def broadcasting(names: str, dtype: str = "") -> Rule:
    """A function of each element of these arguments."""
    return lambda call: checked(f"{': ..., '.join(names.split())}: ... -> ... :{dtype}")(call)


def by_flag(name: str, if_true: Rule, if_false: Rule, *, default: bool = False) -> Rule:
    return lambda call: (if_true if call.flag(name, default=default) else if_false)(call)


def by_presence(name: str, if_given: Rule, if_not: Rule) -> Rule:
    def rule(call: Arguments) -> Value:
        if isinstance(call.get(name), values.Unknown | values.OneOf):
            raise Unsure
        return (if_given if call.has(name) else if_not)(call)

    return rule


def by_text(name: str, rules: Mapping[str, Rule]) -> Rule:
    """The first is the default."""

    def rule(call: Arguments) -> Value:
        text = values.text_of(call.get(name, Constant(next(iter(rules)))))
        if text is None or text not in rules:
            raise Unsure
        return rules[text](call)

    return rule
