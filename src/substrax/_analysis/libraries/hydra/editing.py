"""Makes, changes and merges OmegaConf's configs."""

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import Variadic
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Constant,
    Dict,
    Items,
    List,
    Object,
    OneOf,
    Unknown,
    Value,
)
from substrax._analysis.libraries.configs.reading import Refusal, launch_of
from substrax._analysis.libraries.files import data, schemas
from substrax._analysis.libraries.files.data import DEEPEST, MOST_VALUES, Datum
from substrax._analysis.libraries.files.refusals import wrong_type
from substrax._analysis.libraries.hydra import converting, sections
from substrax._analysis.libraries.hydra.converting import MISSING, is_interpolation
from substrax._analysis.libraries.hydra.sections import (
    EXTENSIBLE,
    OPEN,
    SCHEMA,
    STRUCT,
    ListConfig,
    Schema,
    Section,
)
from substrax._analysis.libraries.traits import Trait
from substrax._spec.names import closest
from substrax._spec.tree import Form, Node

_FLAGS = (STRUCT, OPEN, EXTENSIBLE, SCHEMA)


class NewKey(Refusal):
    """A section that takes no new keys is given one."""

    def __init__(self, section: Section, key: str, origin: Origin) -> None:
        self.name, close = section.name_of(key), closest(key, section.keys)
        self.close = f'Did you mean "{close}"?' if close else ""
        owner = f'"{section.schema.name}"' if section.schema else "The config"
        fix = "Declare it as a field" if section.schema else "Add it inside open_dict(config)"
        problem = f'{owner} has no key "{self.name}", and takes no new ones'
        super().__init__(problem, self.close or fix, origin)


class Editor:
    """Each method raises `Refusal` where OmegaConf would raise."""

    def __init__(self, call: Call) -> None:
        self.call, self.state, self.launch = call, call.host.state, launch_of(call)
        self._depth = self._count = 0

    def empty(self, origin: Origin | None = None) -> Section:
        return sections.new(origin or self.call.origin, is_whole=self.launch.is_whole)

    def loaded(self, datum: Datum) -> Value:
        if datum.items is not None:
            return sections.listed([self.loaded(each) for each in datum.items])
        if datum.entries is None:
            return data.scalar(datum.content, datum.origin)
        if not all(isinstance(key, str) for key in datum.entries):
            return Unknown(datum.origin)
        section = self.empty(datum.origin)
        for key, each in datum.entries.items():
            _fill(section, key, self.loaded(each), each.origin)
        return section.held

    def made(self, value: Value, origin: Origin | None = None) -> Value:
        """A value as a config holds it, which is a copy of any container."""
        self._depth, self._count = self._depth + 1, self._count + 1
        try:
            if self._depth > DEEPEST or self._count > MOST_VALUES:
                raise Unsure
            return self._made(value, origin or self.call.origin)
        finally:
            self._depth -= 1

    def _made(self, value: Value, origin: Origin) -> Value:
        if section := sections.of(value):
            return self.copy(section).held
        if row := values.items_of(value):
            items = (e if isinstance(e, Variadic) else self.made(e, origin) for e in row.items)
            return ListConfig(Items(tuple(items)))
        if isinstance(value, Dict):
            return self._of_dictionary(value, origin)
        cls = value.cls if isinstance(value, Object) else value
        if schemas.dataclass_of(cls):
            instance = value if isinstance(value, Object) else None
            return self.structured(schemas.lowered(cls), instance).held
        is_other_dataclass = isinstance(cls, schemas.Declaring) and cls.has(Trait.RECORD)
        if is_other_dataclass or isinstance(value, OneOf):
            return Unknown(origin)
        return identities.as_setting(value, origin)

    def _of_dictionary(self, dictionary: Dict, origin: Origin) -> Value:
        section = self.empty(origin)
        for key, each in dictionary.content.entries.items():
            name = key.value if isinstance(key, Constant) else None
            if not isinstance(name, str):
                return Unknown(origin)
            place = origin._replace(what=f'"{name}"')
            _fill(section, name, self.made(each, place), place)
        if not dictionary.content.is_complete:
            section.held.slots[OPEN] = TRUE
        return section.held

    def copy(self, section: Section) -> Section:
        copy = self.empty(section.held.origin)
        copy.held.slots |= {e: section.held.slots[e] for e in _FLAGS if e in section.held.slots}
        if section.is_open:
            copy.held.slots[OPEN] = TRUE
        copy.stand_beside(section)
        for key in section.keys:
            stored, origin = section.held.slots[sections.slot(key)], section.origin_of(key)
            is_sure = section.has(key)
            _fill(copy, key, self.made(stored, origin) if is_sure else _MAYBE, origin)
        return copy

    def structured(self, record: Node, instance: Object | None = None) -> Section:
        section = self.empty(self.call.origin._replace(what=f'"{record.name}"'))
        section.held.slots[SCHEMA] = Schema(record)
        for field in record.fields:
            origin = self.call.origin._replace(what=f'"{record.name}.{field.name}"')
            if instance is not None:
                value = self.call.host.attribute(instance, field.name)
            elif (value := schemas.default_of(field, self.call) or MISSING) is MISSING:
                value = field.node.source if field.node.form is Form.RECORD else MISSING
            value = self.made(value, origin)
            _fill(section, field.name, self._typed(value, field.node, field.name, origin), origin)
        return section

    def _typed(self, value: Value, hint: Node, name: str, origin: Origin) -> Value:
        """`value` has been made, and nothing else holds it."""
        wanted, section = schemas.without_none(hint)[0], sections.of(value)
        if wanted.form is Form.JSON:
            return value
        if section is None and not isinstance(value, List):
            return converting.scalar(value, hint, name, origin)
        if wanted.form in converting.SCALARS:
            raise wrong_type(name, hint, "a mapping" if section else "a list", origin)
        if section and section.schema and wanted.form is Form.RECORD:
            return value
        items = values.fixed_items(value)
        if items is None or wanted.form not in schemas.SEQUENCES:
            return Unknown(origin)
        # The versions of OmegaConf differ on what they check of a tuple.
        inner = wanted.args[0] if wanted.form is Form.LIST else schemas.UNTOLD
        if inner.form in converting.SCALARS and any(isinstance(e, Object | List) for e in items):
            return Unknown(origin)  # Only some versions refuse it.
        return sections.listed([self._typed(each, inner, f"{name}[]", origin) for each in items])

    def forget(self, section: Section) -> None:
        escape(self.state, [section.held])

    def _write(self, section: Section, key: str, value: Value, origin: Origin) -> None:
        self.state.write(section.held, sections.slot(key), value)
        section.notes.origins[key] = origin
        section.adopt(value, key)

    def _check_key(self, section: Section, key: str, origin: Origin) -> None:
        is_new = sections.slot(key) not in section.held.slots
        if is_new and section.is_closed and not section.may_have_others:
            raise NewKey(section, key, origin)

    def set(
        self, section: Section, key: str, value: Value, origin: Origin, *, may_add: bool = False
    ) -> None:
        if not may_add:
            self._check_key(section, key, origin)
        made = self.made(value, origin)
        self._write(
            section, key, self._typed(made, section.hint(key), section.name_of(key), origin), origin
        )

    def delete(self, section: Section, key: str) -> None:
        self.state.write(section.held, sections.slot(key), None)

    def merge(self, target: Section, source: Section) -> None:
        if source.is_open:
            self.forget(target)
        for key in source.keys:
            if source.has(key):
                self._merge_key(target, source, key)
            else:
                self._write(
                    target, key, UNKNOWN if target.has(key) else _MAYBE, source.origin_of(key)
                )
        for flag in _FLAGS:
            if flag in source.held.slots:
                self.state.write(target.held, flag, source.held.slots[flag])

    def _merge_key(self, target: Section, source: Section, key: str) -> None:
        new, origin = source.stored(key) or UNKNOWN, source.origin_of(key)
        old = target.stored(key)
        if old is None and source.schema is None:
            self._check_key(target, key, origin)
        if new == MISSING and old is not None:
            if source.schema and not isinstance(old, Object):
                kept = self._typed(
                    old, source.hint(key), target.name_of(key), target.origin_of(key)
                )
                self._write(target, key, kept, target.origin_of(key))
        elif inner := sections.of(new):
            self._merge_section(target, key, inner, origin)
        elif isinstance(old, Object) and isinstance(new, List):
            raise _mixed(target.name_of(key), "a mapping", "a list", origin)
        else:
            self.set(target, key, new, origin, may_add=True)

    def _merge_section(self, target: Section, key: str, new: Section, origin: Origin) -> None:
        old, wanted = target.stored(key), schemas.without_none(target.hint(key))[0]
        if is_interpolation(old):
            old = self.made(target.quietly(key))
            self._write(target, key, old if isinstance(old, Object | List) else UNKNOWN, origin)
            old = target.stored(key)
        if isinstance(old, List):
            raise _mixed(target.name_of(key), "a list", "a mapping", origin)
        if wanted.form is Form.RECORD and old in (MISSING, PYTHON_NONE):
            old = self.structured(wanted).held
            self._write(target, key, old, origin)
        if isinstance(old, Unknown | OneOf):
            old = self.empty(origin).held
            old.slots |= {OPEN: TRUE, STRUCT: UNKNOWN}
            self._write(target, key, old if wanted.form is Form.JSON else UNKNOWN, origin)
        if inner := sections.of(old):
            self.merge(inner, new)
        else:
            self.set(target, key, new.held, origin, may_add=True)

    def update(
        self, root: Section, path: str, value: Value, origin: Origin, *, may_add: bool = False
    ) -> None:
        """As `OmegaConf.update` does, merging a mapping into one that is there."""
        *steps, last = sections.steps_of(path) or [""]
        section = root
        for index, step in enumerate(steps):
            old = section.stored(step)
            if isinstance(old, List):
                self._update_list(section, step, [*steps[index + 1 :], last], value, origin)
                return
            if isinstance(old, Unknown | OneOf) and section.has(step):
                return
            if is_interpolation(old):
                raise Unsure
            if not sections.of(old):
                wanted = schemas.without_none(section.hint(step))[0]
                if wanted.form is Form.RECORD or isinstance(old, Unknown):
                    self._write(section, step, UNKNOWN, origin)
                    return
                self.set(section, step, self.empty(origin).held, origin, may_add=may_add)
            inner = sections.of(section.stored(step))
            if inner is None:
                return
            section = inner
        self._update_key(section, last, self.made(value, origin), origin, may_add=may_add)

    def _update_key(
        self, section: Section, key: str, value: Value, origin: Origin, *, may_add: bool
    ) -> None:
        old, new = section.stored(key), sections.of(value)
        if new and (sections.of(old) or isinstance(old, List | Unknown)):
            flag = section.held.slots.get(STRUCT)
            self.state.write(section.held, STRUCT, values.FALSE if may_add else flag)
            self._merge_section(section, key, new, origin)
            self.state.write(section.held, STRUCT, flag)
        elif sections.of(old) and isinstance(value, List):
            raise _mixed(section.name_of(key), "a mapping", "a list", origin)
        else:
            self.set(section, key, value, origin, may_add=may_add)

    def _update_list(
        self, section: Section, key: str, steps: list[str], value: Value, origin: Origin
    ) -> None:
        items = list(values.fixed_items(section.stored(key)) or ())
        index = int(steps[0]) if steps[0].isdecimal() and len(steps[0]) < 7 else len(items)
        if index < len(items) and steps[1:] and (inner := sections.of(items[index])):
            self.update(inner, ".".join(steps[1:]), value, origin, may_add=True)
        elif index < len(items) and not steps[1:] and not isinstance(items[index], Object | List):
            items[index] = value
            self.set(section, key, Items(tuple(items)), origin)
        else:
            self._write(section, key, UNKNOWN, origin)


_MAYBE = OneOf((UNKNOWN, values.UNSET))
"""The value of a key that may not be there."""


def _fill(section: Section, key: str, value: Value, origin: Origin) -> None:
    """For a section that is being made, which no branch can yet have seen."""
    section.held.slots[sections.slot(key)] = value
    section.notes.origins[key] = origin
    section.adopt(value, key)


def _mixed(name: str, old: str, new: str, origin: Origin) -> Refusal:
    return Refusal(
        f'"{name}" is {old}, and {new} cannot be merged into it', f"Give it {old}", origin
    )
