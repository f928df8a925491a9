"""What a field's source text says and mypy's types have lost.

mypy drops the metadata of `Annotated`, and cannot tell a name that exists only under
`TYPE_CHECKING`. Both decide what happens at run time, so they are read from the file.
"""

import ast
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from mypy import nodes

from substrax._analysis.project.source import expression_of, statements_of
from substrax._spec import annotations
from substrax.mypy import _internals, _names, _syntax
from substrax.mypy._internals import Modules

_TELLING = re.compile(
    rb"TYPE_CHECKING:.*\n(?:[ \t].*\n|\r?\n)*"
    rb"|(?:[Vv]alidator|[Ss]erializer|alias|NDArraySchema)\w*[(=].*"
    # jaxtyping's annotations, which mypy takes for the array class alone.
    rb"|(?:Array|ndarray)\s*,\s*[\"'].*|(?:PRNGKeyArray|Scalar)\b.*"
)
_ALIAS_OPTIONS = frozenset({"alias", "validation_alias", "serialization_alias", "alias_generator"})


class Mark(Enum):
    CUSTOM = auto()
    CUSTOM_INSIDE = auto()
    """Only some type argument is under a validator, as in `Sequence[Name]`."""
    ALIASED = auto()
    UNRESOLVED = auto()
    JAXTYPED = auto()
    BARE_ARRAY = auto()
    """An array class outside any annotation of jaxtyping."""


@dataclass
class _Source:
    classes: dict[str, list[ast.ClassDef]] = field(default_factory=lambda: defaultdict(list))
    values: dict[str, ast.expr] = field(default_factory=dict[str, ast.expr])
    checker_only: set[str] = field(default_factory=set[str])
    renamed: dict[str, str] = field(default_factory=dict[str, str])
    """What each name that is imported with `as` was called before."""


def _content(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""  # `mypy -c` has no file.


def add_to_interface(modules: Modules, name: str, path: str) -> None:
    """So that a module's importers are checked again when the lines that we read change."""
    if found := digest(path):
        _internals.hide(modules, modules[name], "fields@substrax", str(found))


def digest(path: str) -> int:
    """A number that changes with the lines that this module cares about. 0 if there are none."""
    return _digest(_content(path))


@lru_cache(maxsize=8)
def _digest(content: bytes) -> int:
    if not any(word in content for word in (b"pydantic", b"TYPE_CHECKING", b"Array", b"ndarray")):
        return 0
    lines = [
        content[content.rfind(b"\n", 0, m.start()) + 1 : m.end()]
        for m in _TELLING.finditer(content)
    ]
    return zlib.crc32(b"".join(lines))


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> _Source:
    source = _Source()
    body = statements_of(content)
    at_run_time: set[str] = set()
    for statement, guarded, top in _statements(body, guarded=False, top=True):
        if isinstance(statement, ast.ClassDef):
            source.classes[statement.name].append(statement)
        if isinstance(statement, ast.ImportFrom):
            source.renamed |= {each.asname: each.name for each in statement.names if each.asname}
        for name in _bound_names(statement):
            if top:
                (source.checker_only if guarded else at_run_time).add(name)
            # What only a checker sees may be quite another thing at run time.
            if top and not guarded and (value := getattr(statement, "value", None)):
                source.values[name] = value
    source.checker_only = set() if "*" in at_run_time else source.checker_only - at_run_time
    return source


def _statements(
    body: list[ast.stmt], *, guarded: bool, top: bool
) -> Iterator[tuple[ast.stmt, bool, bool]]:
    """Each statement, whether only a checker sees it, and whether it binds in the module."""
    for statement in body:
        yield statement, guarded, top
        inner_top = top and not isinstance(
            statement, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
        )
        test = _dotted(statement.test) if isinstance(statement, ast.If) else ""
        checking = test.rpartition(".")[2] == "TYPE_CHECKING"
        yield from _statements(
            getattr(statement, "body", []), guarded=guarded or checking, top=inner_top
        )
        for part in ("orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(statement, part, []), guarded=guarded, top=inner_top)


def _bound_names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [each.asname or each.name.partition(".")[0] for each in names]
        case ast.Assign(targets=targets):
            return [_dotted(each) for each in targets]
        case ast.AnnAssign(target=target, value=ast.expr()) | ast.TypeAlias(name=target):
            return [_dotted(target)]
        case ast.ClassDef(name=name):
            return [name]
        case _:
            return []


def _dotted(expression: ast.AST) -> str:
    if isinstance(expression, ast.Attribute):
        return f"{_dotted(expression.value)}.{expression.attr}"
    return expression.id if isinstance(expression, ast.Name) else ""


class Reader:
    """Reads each file once, and lists the definitions that it followed."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._sources: dict[str, _Source] = {}
        self.followed: set[nodes.SymbolNode] = set()

    def _source(self, module: nodes.MypyFile) -> _Source:
        if module.fullname not in self._sources:
            self._sources[module.fullname] = _parsed(
                b"" if module.is_stub else _content(module.path)
            )
        return self._sources[module.fullname]

    def _definitions(self, info: nodes.TypeInfo) -> list[ast.ClassDef]:
        return self._source(self._modules[info.module_name]).classes.get(
            info.name.partition("@")[0], []
        )

    def declarations(
        self, info: nodes.TypeInfo, name: str, line: int | None = None
    ) -> list[ast.AnnAssign]:
        return [
            each
            for cls in self._definitions(info)
            for each in cls.body
            if isinstance(each, ast.AnnAssign) and _dotted(each.target) == name
            if line in (None, each.lineno)
        ]

    def declarer(self, info: nodes.TypeInfo, name: str) -> nodes.TypeInfo | None:
        """The `TypedDict` that declares a key. mypy does not keep the bases of one."""
        if self.declarations(info, name):
            return info
        module = self._modules[info.module_name]
        written = (
            base.value if isinstance(base, ast.Subscript) else base
            for cls in self._definitions(info)
            for base in cls.bases
        )
        bases = (_syntax.member(module, _dotted(base)) for base in written)
        parents = [each for each in bases if isinstance(each, nodes.TypeInfo) and each is not info]
        self.followed.update(parents)
        return next(filter(None, (self.declarer(each, name) for each in parents)), None)

    def marks(self, info: nodes.TypeInfo, name: str, line: int | None = None) -> set[Mark]:
        """What the declaration of a field says, aliases and default included."""
        module = self._modules[info.module_name]
        found: set[Mark] = set()
        for each in self.declarations(info, name, line):
            found.update(self._in(each.annotation, module, set()))
            head = _syntax.member(module, _dotted(getattr(each.annotation, "value", each)))
            if Mark.CUSTOM in found and isinstance(head, nodes.TypeInfo):
                found ^= {Mark.CUSTOM, Mark.CUSTOM_INSIDE}
            if isinstance(each.value, ast.Call):
                found.update(self._in_call(each.value, module))
        return found

    def class_marks(self, info: nodes.TypeInfo, name: str) -> set[Mark]:
        """What the decorated methods and the config of a class say about one field."""
        module = self._modules[info.module_name]
        found: set[Mark] = set()
        for statement in (each for cls in self._definitions(info) for each in cls.body):
            for call in getattr(statement, "decorator_list", ()):
                named = {getattr(arg, "value", None) for arg in getattr(call, "args", ())}
                if (
                    named & {name, "*"}
                    and self._qualified(call.func, module) in _names.FIELD_DECORATORS
                ):
                    found.add(Mark.CUSTOM)
            if "__pydantic_config__" in _bound_names(statement):
                keywords: list[ast.keyword] = getattr(
                    getattr(statement, "value", None), "keywords", []
                )
                found.update(Mark.ALIASED for each in keywords if each.arg in _ALIAS_OPTIONS)
        return found

    def _qualified(self, expression: ast.expr, module: nodes.MypyFile) -> str:
        node = _syntax.member(module, _dotted(expression))
        return node.fullname if node else ""

    def _original(self, dotted: str, module: nodes.MypyFile) -> str:
        return self._source(module).renamed.get(dotted) or dotted.rpartition(".")[2]

    def _is_jaxtyping(self, head: ast.expr, module: nodes.MypyFile) -> bool:
        """To a checker, `Float` and its siblings are `Annotated` under other names."""
        annotated = self._qualified(head, module) in _names.ANNOTATED
        return annotated and self._original(_dotted(head), module) != "Annotated"

    def _in_call(self, call: ast.Call, module: nodes.MypyFile) -> Iterator[Mark]:
        callee = self._qualified(call.func, module)
        if callee in _names.CUSTOM_VALIDATORS:
            yield Mark.CUSTOM
        given = (each for each in call.keywords if getattr(each.value, "value", ...) is not None)
        options = {each.arg for each in given if callee == _names.PYDANTIC_FIELD}
        for each in call.keywords:
            if each.arg == "metadata" and isinstance(each.value, ast.Dict):
                options |= {getattr(key, "value", None) for key in each.value.keys}
        if options & _ALIAS_OPTIONS:
            yield Mark.ALIASED

    def _in(self, expression: ast.AST, module: nodes.MypyFile, seen: set[str]) -> Iterator[Mark]:
        match expression:
            case ast.Call():
                yield from self._in_call(expression, module)
            case ast.Name() | ast.Attribute():
                yield from self._behind(_dotted(expression), module, seen)
            case ast.Constant(value=str(text)):
                yield from self._in_quoted(text, module, seen)
            case ast.Subscript(value=head) if _dotted(head).endswith("Literal"):
                yield from self._in(head, module, seen)
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[array, _])) if self._is_jaxtyping(
                head, module
            ):
                inside = {*self._in(head, module, seen), *self._in(array, module, set(seen))}
                yield from inside - {Mark.BARE_ARRAY} | {Mark.JAXTYPED}
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[first, *metadata])) if _dotted(
                head
            ).endswith("Annotated"):
                for part in (
                    head,
                    first,
                    *(m for m in metadata if not isinstance(m, ast.Constant)),
                ):
                    yield from self._in(part, module, seen)
            case _:
                for child in ast.iter_child_nodes(expression):
                    yield from self._in(child, module, seen)

    def _in_quoted(self, text: str, module: nodes.MypyFile, seen: set[str]) -> Iterator[Mark]:
        expression = expression_of(text)
        if expression and not isinstance(expression, ast.Constant):
            yield from self._in(expression, module, seen)

    def _behind(self, dotted: str, module: nodes.MypyFile, seen: set[str]) -> Iterator[Mark]:
        """Follow a name to the alias or the variable that it stands for."""
        if dotted.partition(".")[0] in self._source(module).checker_only:
            yield Mark.UNRESOLVED
        node = _syntax.member(module, dotted)
        if node is not None and annotations.canonical(node.fullname) in annotations.JAXTYPED:
            shaped = self._original(dotted, module) in _names.JAXTYPING_ARRAYS
            yield Mark.JAXTYPED if shaped else Mark.BARE_ARRAY
        if node is None or node.fullname in seen:
            return
        seen.add(node.fullname)
        if node.fullname in _names.CUSTOM_VALIDATORS:
            yield Mark.CUSTOM
        home_name, _, name = node.fullname.rpartition(".")
        home = self._modules.get(home_name)
        ours = home_name.partition(".")[0] in ("pydantic", "substrax")
        if isinstance(node, nodes.TypeAlias | nodes.Var) and home is not None and not ours:
            self.followed.add(node)
            if value := self._source(home).values.get(name):
                yield from self._in(value, home, seen)
