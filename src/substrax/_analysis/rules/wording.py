"""Puts a mismatch into words: what fails, where its sizes were set, and the calls on the way."""

from collections.abc import Iterator

from substrax._analysis.domain.events import Event
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.places import Module, Origin
from substrax._analysis.finding import Related
from substrax._analysis.rules.placing import Claim

_LONGEST_EXPRESSION, _MOST_CALLS = 50, 3
_PLAIN_WORDS = ("The", "A", "An", "This", "Argument", "Attribute", "Field", "Index", "With")


def _sources(mismatch: Mismatch) -> Iterator[tuple[str, Origin]]:
    by_origin: dict[Origin, dict[str, None]] = {}
    for what, origin in mismatch.origins:
        by_origin.setdefault(origin, {})[what] = None
    for origin, shown in by_origin.items():
        yield (
            f"{' and '.join(shown)} {'are' if len(shown) > 1 else 'is'} from {origin.what}",
            origin,
        )


def _way_in(event: Event[Mismatch], reader: Module) -> str:
    """The innermost calls, and the code at their end."""
    titles = [f'"{each.title}"' for each in event.calls[1:] if each.title != "lambda"]
    calls = f"through {', '.join(list(dict.fromkeys(titles))[-_MOST_CALLS:])}, " if titles else ""
    written = event.about.expression or ""
    code = f"in {written} " if 0 < len(written) <= _LONGEST_EXPRESSION else ""
    return f"{calls}{code}{event.site.origin('').place(reader)}"


def of_a_mismatch(event: Event[Mismatch], reader: Module) -> Claim:
    mismatch, first = event.about, event.calls[0].site if event.calls else event.site
    problem, sources = mismatch.problem, list(_sources(mismatch))
    related = [Related(each.module.path, each.line, words) for words, each in sources]
    if declared := mismatch.declared_at:
        related.append(Related(declared.module.path, declared.span.line, "The annotation"))
        problem = f"{problem} {declared.origin('').place(reader)}"
    if event.calls:
        inside = (*(each.site for each in event.calls[1:]), event.site)
        notes = (*(f'"{each.title}" is called' for each in event.calls[1:]), problem)
        related += (
            Related(e.module.path, e.span.line, n) for e, n in zip(inside, notes, strict=True)
        )
        opening = problem.partition(" ")[0]
        problem = problem.replace(opening, opening.lower(), opening in _PLAIN_WORDS)
        problem = f'In this call of "{event.calls[0].title}", {problem} ({_way_in(event, reader)})'
    elif mismatch.layer:
        problem = f"In {mismatch.layer}, {problem}"
    set_at = ", and ".join(f"{words} {each.place(reader)}" for words, each in sources)
    message = f"{problem}: {set_at}" if set_at else problem
    return Claim(
        (first,), message, mismatch.fix, related=(*dict.fromkeys(related),), is_one_per_line=False
    )
