"""`checkpoint-unsaved` and `checkpoint-shared`: the attributes that change during a run."""

from collections.abc import Iterator

from mypy import nodes, types

from substrax._spec.codes import Code
from substrax.mypy.checkpoints import attributes as actions
from substrax.mypy.checkpoints.facts import GET, SET
from substrax.mypy.checkpoints.implementer import Finding, Implementer
from substrax.mypy.checkpoints.layout import Layout, shown

_CONSTRUCTORS = ("__init__", "__post_init__", "__setstate__")

_LIST = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"}
_DICT = {"update", "setdefault", "pop", "popitem", "clear", "move_to_end", "subtract"}
_SET = {
    "add",
    "discard",
    "remove",
    "pop",
    "clear",
    "update",
    "difference_update",
    "intersection_update",
}
_IN_PLACE = {actions.ITEM_SET, actions.AUGMENTED}

# What changes a value of each class in place. Other classes' methods are unknown.
_CHANGED_BY = {
    "builtins.list": _LIST | _IN_PLACE,
    "builtins.dict": _DICT | _IN_PLACE,
    "typing._TypedDict": _DICT | _IN_PLACE,
    "numpy.ndarray": {"fill", "sort", "put", "partition", "resize"} | _IN_PLACE,
    "builtins.set": _SET,
    "collections.deque": _LIST | {"appendleft", "extendleft", "popleft", "rotate"},
    "typing.Iterator": {"__next__", "send"},
}
# Nearly every method of these draws a number.
_GENERATORS = (
    "random.Random",
    "numpy.random._generator.Generator",
    "numpy.random.mtrand.RandomState",
)
_ONLY_READS = {actions.PASSED, "getstate", "get_state"}
_COPY_WITH = {
    "builtins.list": "list(self.{})",
    "builtins.dict": "dict(self.{})",
    "typing._TypedDict": "self.{}.copy()",
    "numpy.ndarray": "self.{}.copy()",
}
_CERTAIN = {actions.ASSIGNED, actions.MEMBER_SET, *_IN_PLACE}


def _class_of(declared: types.Type | None) -> types.Instance | None:
    typ = types.get_proper_type(declared)
    if isinstance(typ, types.UnionType):
        present = [
            each
            for each in typ.items
            if not isinstance(types.get_proper_type(each), types.NoneType)
        ]
        return _class_of(present[0]) if len(present) == 1 else None
    if isinstance(typ, types.TypedDictType):
        return typ.fallback
    return typ if isinstance(typ, types.Instance) else None


def _changes_in_place(value: types.Instance | None, action: str) -> bool:
    if value is None:
        return False
    if action.startswith(actions.INSIDE):
        if value.type.has_base("numpy.ndarray"):
            return action.removeprefix(actions.INSIDE) in _CHANGED_BY["numpy.ndarray"]
        item = _class_of(value.args[-1]) if value.args else None
        return _changes_in_place(item, action.removeprefix(actions.INSIDE))
    if any(map(value.type.has_base, _GENERATORS)):
        return action not in _ONLY_READS
    return any(action in by and value.type.has_base(name) for name, by in _CHANGED_BY.items())


def _during_the_run(cls: Implementer) -> Iterator[tuple[str, str, str]]:
    """Each (attribute, action, method) outside construction and `set_state`."""
    names = {name for noted in cls.facts.values() for name in noted.get("methods", ())}
    setting_up = cls.reach(*_CONSTRUCTORS, SET).methods
    helpers = {name for _, name in setting_up}
    running = cls.reach(*(names - helpers)).methods
    for owner, name in sorted(running | setting_up, key=lambda each: (each[1], each[0].fullname)):
        method = cls.method(owner, name)
        if method is None or name in (*_CONSTRUCTORS, SET):
            continue
        for attribute, done in method["actions"].items():
            # A public helper of the constructor, such as `advance`, may also be called later.
            fills_anew = actions.ASSIGNED in done and set(done) - {actions.ASSIGNED, actions.PASSED}
            builds_on_it = attribute in method["uses"] and not fills_anew
            if (owner, name) in running or (builds_on_it and not name.startswith("_")):
                yield from ((attribute, action, name) for action in done)


def _variable(cls: Implementer, attribute: str) -> nodes.Var | None:
    node = cls.node(attribute)
    return node if isinstance(node, nodes.Var) and not node.is_classvar else None


def unsaved(cls: Implementer) -> Iterator[Finding]:
    saving, restoring = cls.reach(GET), cls.reach(SET)
    followed = all(name in cls.facts[cls.definer(name) or cls.info] for name in (GET, SET))
    if saving.unknown or restoring.unknown or not followed or cls.info.fallback_to_any:
        return
    done = saving.uses | restoring.touched
    for attribute, action, method in _during_the_run(cls):
        variable = _variable(cls, attribute)
        if variable is None or attribute in done:
            continue
        certain = action.removeprefix(actions.INSIDE) in _CERTAIN
        if certain or _changes_in_place(_class_of(variable.type), action):
            done.add(attribute)
            yield Finding(
                Code.CHECKPOINT_UNSAVED,
                attribute,
                variable if variable.info.module_name == cls.info.module_name else None,
                f'Attribute "{attribute}" of "{cls.info.name}" changes in "{method}", '
                'but is neither saved nor set by "set_state"',
                "Add it to the state or reset it in set_state; "
                "mark a cache with # type: ignore[checkpoint-unsaved]",
            )


def _handed(layout: Layout, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Layout, str]]:
    yield from ((path, layout, attribute) for attribute in layout.handed)
    for key, inner in layout.keys.items():
        yield from _handed(inner, (*path, key))


def shared(cls: Implementer) -> Iterator[Finding]:
    changes = list(_during_the_run(cls))
    for path, layout, attribute in _handed(cls.layout(GET), ()):
        variable = _variable(cls, attribute)
        value = _class_of(variable.type) if variable else None
        copy = next(
            (each for name, each in _COPY_WITH.items() if value and value.type.has_base(name)), None
        )
        if value is None or copy is None or (attribute, actions.ASSIGNED, GET) in changes:
            continue
        changing = [
            (a, method)
            for name, a, method in changes
            if name == attribute and _changes_in_place(value, a)
        ]
        # Copying an array copies all of it, but copying a list or a dictionary leaves the items.
        deep = [
            each
            for each in changing
            if each[0].startswith(actions.INSIDE) and not value.type.has_base("numpy.ndarray")
        ]
        found = deep if layout.handed[attribute] else changing
        if found:
            what = "the items of " if layout.handed[attribute] else ""
            where = f" as {shown(path)}" if path else ""
            yield Finding(
                Code.CHECKPOINT_SHARED,
                attribute,
                layout.at or cls.own_method(GET) or cls.own_method(found[0][1]),
                f'"get_state" of "{cls.info.name}" hands over {what}"{attribute}"{where}, which '
                f'"{found[0][1]}" changes in place, so an asynchronous save would write later data',
                f"Store a copy: {('copy.deepcopy(self.{})' if deep else copy).format(attribute)}",
            )
