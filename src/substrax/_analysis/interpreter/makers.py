"""Constructs a class from its defaults, and from those of its config."""

import ast
from collections.abc import Callable

from substrax._analysis.annotations import forms, promises
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import generics
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.values import Object, Value
from substrax._analysis.interpreter import functions, instances
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Place
from substrax._analysis.interpreter.functions import Descriptor, Function
from substrax._analysis.libraries.traits import Trait

_DEEPEST_CONFIG = 4

type Arguments = dict[str, Value]
type Pick = Callable[[list[str]], str]


def required_arguments(function: Function) -> Arguments:
    anything = instances.any_arguments(function, Bindings(Kind.NAMED))
    return {name: value for name, value in anything.items() if name not in function.defaults}


class Maker:
    """Constructs a class with a value for each parameter that has no default."""

    def __init__(self, here: Place, pick: Pick) -> None:
        self.here, self.pick = here, pick
        self.has_used_a_default = self.has_used_a_preset = False

    def instance(self, cls: Class, depth: int = 0) -> Value | None:
        definer = cls.definer("__init__")
        if not isinstance(definer, Class) or not cls.is_understood:
            return None
        written = definer.members.binding("__init__") if definer.has_value("__init__") else None
        if isinstance(written, ast.FunctionDef):
            init = functions.define(definer.members.frame(), written)
            given = self._for_parameters(cls, init, depth)
        else:
            given = None if definer.has_value("__init__") else self._for_fields(cls, depth)
        if given is None:
            return None
        return self.here.call(f'"{cls.name}"').given((), given).to(cls)

    def _for_parameters(self, cls: Class, init: Function, depth: int) -> Arguments | None:
        if init.node.args.posonlyargs:
            return None
        self.has_used_a_default |= bool(init.defaults)
        required = list(required_arguments(init).items())[1:]
        return {
            name: self._config(init.annotations.get(name), cls, depth) or value
            for name, value in required
        }

    def _for_fields(self, cls: Class, depth: int) -> Arguments:
        given, names = dict[str, Value](), Bindings(Kind.NAMED)
        for name in cls.fields:
            field, declared = cls.field(name), cls.annotation(name)
            self.has_used_a_default |= bool(field.default or field.factory)
            if not (field.default or field.factory) and field.is_in_init:
                origin = cls.origin(name)
                anything = promises.parameter(declared, name, names, origin, cls)
                given[name] = self._config(declared, cls, depth) or anything
        return given

    def _config(self, annotation: Value | None, owner: Class, depth: int) -> Value | None:
        cls = annotation and generics.without_none(annotation)
        if cls and not _narrows_a_type_variable(owner):
            cls = forms.at_its_bound(cls)
        if not isinstance(cls, Class) or cls.has(Trait.MODEL | Trait.DICTIONARY):
            return None
        if not cls.has(Trait.RECORD) or depth >= _DEEPEST_CONFIG:
            return None
        return self._preset(cls) or self.instance(cls, depth + 1)

    def _preset(self, cls: Class) -> Value | None:
        """What a class method with no parameters makes of a config that has too few defaults."""
        names = [name for name in cls.members.bindings if _takes_only_its_class(cls, name)]
        if not names or all(cls.field(e).default or cls.field(e).factory for e in cls.fields):
            return None
        name = self.pick(names)
        made = self.here.call(f'"{name}"').to(self.here.attribute(cls, name))
        if not isinstance(made, Object) or made.cls is not cls or not made.is_exact:
            return None
        self.has_used_a_default = self.has_used_a_preset = True
        return made


def _narrows_a_type_variable(cls: Class) -> bool:
    """As `class Wide(Model[WideConfig])` does, which is not meant for the bound's defaults."""
    return any(
        isinstance(written, ast.Subscript) and isinstance(base, Class)
        for each in cls.lineage
        for written, base in zip(each.node.bases, each.bases, strict=True)
    )


def _takes_only_its_class(cls: Class, name: str) -> bool:
    written = cls.members.binding(name)
    if not isinstance(written, ast.FunctionDef) or not written.decorator_list:
        return False
    member, given = cls.members.get(name), written.args
    is_free = len(given.args) - len(given.defaults) <= 1 and None not in given.kw_defaults
    return isinstance(member, Descriptor) and member.kind == "classmethod" and is_free
