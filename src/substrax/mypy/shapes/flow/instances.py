"""Instances of a project's classes: how they are built, and what their attributes hold."""

from __future__ import annotations

import ast
import contextlib
from dataclasses import dataclass, field

from substrax.mypy.shapes import sizes, values
from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.clash import Clash, blaming
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.flow import annotated, calls, classes, following, functions
from substrax.mypy.shapes.flow.frame import Frame
from substrax.mypy.shapes.operations import transforms
from substrax.mypy.shapes.sizes import Kind, Origin, Size
from substrax.mypy.shapes.values import Array, Call, Items, Operation, Value


@dataclass(eq=False)
class Instance(values.Object):
    cls: classes.Class
    is_exact: bool = False
    """We saw it made. If not, it may be of a subclass."""
    made_by: Call | None = None
    """Most objects are never looked into, so `__init__` is run only when one is."""
    is_self: bool = False
    is_built: bool = False
    is_being_built: bool = False
    attributes: dict[str, Value] = field(default_factory=dict[str, Value])
    bindings: Bindings = field(default_factory=lambda: Bindings(Kind.NAMED))

    def _build(self) -> None:
        if self.is_built:
            return
        self.is_built = True
        definer = self.cls.definer("__init__")
        init = definer and definer.members.get("__init__")
        if definer is None or not isinstance(init, functions.Function):
            return
        frame = definer.members.frame()
        call = self.made_by or calls.new_call(frame, definer.node, "its class", [])
        if self.made_by is None:
            # Another object's settings may be equal in a way that its class does not show.
            any_arguments = functions.any_arguments(init, Bindings(Kind.NAMED))
            call.keywords = any_arguments if self.is_self else {"**": None}
        reserve, frame.program.reserve = frame.program.reserve, 0
        with contextlib.suppress(Clash):
            self.run_init(frame, init, call.after(self))
        frame.program.reserve = reserve

    def run_init(self, frame: Frame, init: Value, call: Call) -> None:
        self.is_being_built = True
        try:
            calls.invoke(frame, init, call)
        finally:
            self.is_being_built = False

    def runs_its_own_methods(self) -> bool:
        """A model's methods are seldom overridden out of sight, and other classes' often are."""
        if self.is_exact or self.is_being_built:
            return True
        self._build()
        modules = (self.cls.home.source, self.cls.home.program.checked)
        has_subclass = any(self.cls.node.name in each.changes.bases for each in modules)
        return not has_subclass and any(map(_holds_a_layer, self.attributes.values()))

    def store(self, name: str, value: Value, origin: Origin) -> None:
        subject = f'Attribute "{name}"'
        self._build()
        bindings = self.bindings.copy() if self.is_being_built else Bindings(Kind.MEASURED)
        annotation = self.cls.annotation(name)
        if not self.is_being_built:
            self.attributes[name] = None
            values.forget(value)
        else:
            # A store is not undone with its branch, so it only ever adds to what may be there.
            is_defaulted = name not in self.attributes and self._has_default(name)
            old = None if is_defaulted else self.attributes.get(name, value)
            self.attributes[name] = values.configured(values.join(old, value), origin)
        annotated.check(annotation, value, bindings, subject, converts=self.cls.is_validated)

    def lose_settings(self) -> None:
        """It is handed to unknown code, as a config is to `setattr` or to an argument parser."""
        node = self.cls.node
        is_frozen = any(self.cls.home.source.mentions(e, "frozen") for e in node.decorator_list)
        if self.is_exact and "dataclasses.dataclass" in self.cls.marks and not is_frozen:
            self.attributes = dict.fromkeys(self.cls.fields)

    def _has_default(self, name: str) -> bool:
        definer = self.cls.definer(name)
        binding = definer and definer.members.binding(name)
        return bool(definer) and not (isinstance(binding, ast.AnnAssign) and binding.value is None)

    def attribute(self, frame: Frame, name: str) -> Value:
        if isinstance(self._member(name), calls.Descriptor | functions.Function | Operation):
            return self.method(frame, name)
        self._build()
        annotation, origin = self.cls.annotation(name), self._origin(name)
        if {name, "*"} & self.cls.changing:
            return annotated.result(frame, annotation, origin)
        if name not in self.attributes and not self.is_being_built:
            self.attributes[name] = self._unset(name, annotation, origin)
        promise = annotated.promised(annotation, self.bindings, origin)
        return annotated.narrowed(self.attributes.get(name), promise)

    def _unset(self, name: str, annotation: Value, origin: Origin) -> Value:
        """An attribute that no `__init__` that we have followed sets."""
        if name in ("replace", "_replace") and self.cls.is_record:
            return transforms.partial(values.Name("dataclasses.replace"), [self])
        if self.is_exact and self.cls.definer("__init__") is None:
            return self._member(name)
        return annotated.parameter(annotation, name, self.bindings, origin)

    def _origin(self, name: str) -> Origin:
        owner, node = self.cls.fields.get(name, (self.cls, self.cls.node))
        return owner.home.origin(f'"{self.cls.node.name}.{name}"', node)

    def _member(self, name: str, after: classes.Class | None = None) -> Value:
        definer = self.cls.definer(name, after)
        is_field = definer is not None and name in definer.fields and not self.is_exact
        return definer.members.get(name) if definer and not is_field else None

    def method(self, frame: Frame, name: str, after: classes.Class | None = None) -> Value:
        member = self._member(name, after)
        if name in self.cls.changing or (name in self.attributes and after is None):
            return None
        if isinstance(member, calls.Descriptor):
            if member.kind == "property":
                call = Call([self], {}, self._origin(name), lambda f, c: calls.invoke(frame, f, c))
                return calls.invoke(frame, member.function, call)
            return self.cls.attribute(frame, name) if self.is_exact else None
        binds = isinstance(member, functions.Function) or getattr(member, "binds", False)
        return transforms.partial(member, [self]) if binds and name not in self.cls.fields else None

    def items(self, frame: Frame) -> Items | None:
        if classes.NAMED_TUPLE not in self.cls.marks:
            return None
        return Items(tuple(self.attribute(frame, name) for name in self.cls.fields))

    def item(self, frame: Frame, index: Value) -> Value:
        key, row, place = values.text_of(index), self.items(frame), sizes.number_of(index)
        if row and place is not None and 0 <= place < len(row.items):
            return row.items[place]
        is_key = classes.TYPED_DICT in self.cls.marks and key in self.cls.fields
        return self.attribute(frame, key) if key and is_key else None


def _holds_a_layer(value: Value, depth: int = 0) -> bool:
    if isinstance(value, Items):
        return any(_holds_a_layer(each, depth) for each in (*value.items, value.each))
    if isinstance(value, Instance) and depth < 3:
        return any(_holds_a_layer(each, depth + 1) for each in value.attributes.values())
    return isinstance(value, Operation) and value.is_layer


@dataclass(eq=False)
class Super(values.Known):
    instance: Instance
    after: classes.Class

    def attribute(self, frame: Frame, name: str) -> Value:
        return self.instance.method(frame, name, self.after)


def super_of(frame: Frame, call: Call) -> Value:
    function = frame.function
    if function is None or function.owner is None or call.arguments or not function.node.args.args:
        return None
    instance = frame.variables.current.get(function.node.args.args[0].arg)
    return Super(instance, function.owner) if isinstance(instance, Instance) else None


def self_in(cls: classes.Class, method: str) -> Instance:
    if method == "__init__":
        return Instance(cls, is_self=True, is_built=True, is_being_built=True)
    cls.sample = cls.sample or Instance(cls, is_self=True)
    return cls.sample


def construct(frame: Frame, cls: classes.Class, call: Call) -> Value:
    definer = cls.definer("__init__")
    if not cls.is_understood or (cls.is_record and definer not in (None, cls)):
        calls.lose_track(call)
        return None if "?" in cls.marks else Instance(cls)
    instance = Instance(cls, is_exact=True, is_built=True)
    init = definer and definer.members.get("__init__")
    if isinstance(init, functions.Function):
        frame.program.note_equal_settings(following.named_arguments(init, call.after(instance)))
    if isinstance(init, functions.Function) and not any(map(_is_concrete, call.everything)):
        instance.made_by, instance.is_built = call, False
    elif definer is not None:
        instance.run_init(frame, instance.method(frame, "__init__"), call)
    elif cls.is_record:
        _fill(instance, call)
    return instance


def _is_concrete(value: Value) -> bool:
    """Whether an argument could make an `__init__` clash that is right by itself."""
    if isinstance(value, Items):
        return any(map(_is_concrete, value.items))
    is_config = isinstance(value, Instance) and value.is_exact and value.cls.is_record
    return is_config or isinstance(value, Array) or sizes.number_of(value) is not None


def _fill(record: Instance, call: Call) -> None:
    cls = record.cls
    known = call.arguments[: call.arguments.index(GAP)] if GAP in call.arguments else call.arguments
    places: dict[str, int | str] = {name: name for name in call.keywords if name in cls.fields}
    places |= dict(zip(cls.positional_fields(), range(len(known)), strict=False))
    if len(places) < len(call.arguments) + len(call.keywords) or cls.has_validators:
        record.attributes = dict.fromkeys(cls.fields)  # Any default may have been replaced.
    bindings = Bindings(Kind.MEASURED)
    for name in (name for name in cls.fields if name in places and not cls.rewrites(name)):
        place, subject = places[name], f'Field "{cls.node.name}.{name}"'
        value = call.at(place)
        with blaming(place):
            annotated.check(
                cls.annotation(name), value, bindings, subject, converts=cls.is_validated
            )
        is_converted = cls.is_validated and not isinstance(value, Array | Size | Instance)
        # A dictionary's entries can be set anywhere.
        is_kept = not is_converted and classes.TYPED_DICT not in cls.marks
        record.attributes[name] = values.configured(value, call.origin) if is_kept else None


def replaced(call: Call) -> Value:
    record = next(iter(call.arguments), None)
    if not isinstance(record, Instance) or not record.cls.is_record:
        return None
    _fill(Instance(record.cls), Call([], call.keywords, call.origin, call.invoke))
    return Instance(record.cls)
