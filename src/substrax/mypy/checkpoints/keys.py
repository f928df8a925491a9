"""`checkpoint-key` and `checkpoint-unread`: what is saved against what is restored."""

import difflib
from collections.abc import Iterator

from substrax._spec.codes import Code
from substrax.mypy.checkpoints.facts import GET, SET
from substrax.mypy.checkpoints.implementer import Finding, Implementer
from substrax.mypy.checkpoints.layout import Layout, shown

type Path = tuple[str, ...]


def findings(cls: Implementer) -> Iterator[Finding]:
    saved, read = cls.layout(GET), cls.layout(SET)
    yield from _compared(cls, saved, read, ())
    yield from _swapped(cls, dict(_shared_keys(saved, read, ())))


def _compared(cls: Implementer, saved: Layout, read: Layout, path: Path) -> Iterator[Finding]:
    unread = [key for key in saved.keys if key not in read.keys]
    missing = [key for key, each in read.keys.items() if key not in saved.keys and each.required]
    for key in () if saved.open else missing:
        nearest = difflib.get_close_matches(
            key, unread, n=1, cutoff=0.5
        ) or difflib.get_close_matches(key, saved.keys, n=1)
        # One slip of the pen is one finding.
        unread = [each for each in unread if each not in nearest]
        suggestion = f'; did you mean "{nearest[0]}"?' if nearest else ""
        yield Finding(
            Code.CHECKPOINT_KEY,
            (*path, key),
            read.keys[key].at or cls.own_method(GET),
            f'"set_state" of "{cls.info.name}" needs {shown((*path, key))}, '
            f'which "get_state" never saves{suggestion}',
            f'Save it in get_state, or read it with .get("{key}", default) if it is optional',
        )
    for key in () if read.open else unread:
        yield Finding(
            Code.CHECKPOINT_UNREAD,
            (*path, key),
            saved.keys[key].at or cls.own_method(SET),
            f'"get_state" of "{cls.info.name}" saves {shown((*path, key))}, '
            'which "set_state" never restores',
            "Restore it in set_state, or stop saving it",
        )
    for key, inner in saved.keys.items():
        if key in read.keys:
            # Whoever gets the whole of a dictionary gets all that is inside it.
            read.keys[key].open |= read.open
            yield from _compared(cls, inner, read.keys[key], (*path, key))


def _shared_keys(
    saved: Layout, read: Layout, path: Path
) -> Iterator[tuple[Path, tuple[Layout, Layout]]]:
    for key, target in read.keys.items():
        if (source := saved.keys.get(key)) is not None:
            if len(source.attributes) == len(target.attributes) == 1:
                yield (*path, key), (source, target)
            yield from _shared_keys(source, target, (*path, key))


def _swapped(cls: Implementer, pairs: dict[Path, tuple[Layout, Layout]]) -> Iterator[Finding]:
    by_move = {
        (*source.attributes, *target.attributes): path for path, (source, target) in pairs.items()
    }
    reported: set[Path] = set()
    for (origin, destination), path in by_move.items():
        other = by_move.get((destination, origin))
        if origin != destination and other is not None and other not in reported:
            reported.add(path)
            yield Finding(
                Code.CHECKPOINT_KEY,
                frozenset({path, other}),
                pairs[path][1].at or pairs[other][1].at or cls.own_method(GET),
                f'"set_state" of "{cls.info.name}" restores {shown(path)} into "{destination}" '
                f'and {shown(other)} into "{origin}", but they were saved the other way round',
                "Restore each key into the attribute that it was saved from",
            )
