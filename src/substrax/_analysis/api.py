"""The analysis as its fronts see it."""

from substrax._analysis.finding import Finding, Note, Report, Span
from substrax._analysis.project.source import Finder, Source


def analyse(source: Source, find: Finder, *, with_facts: bool = False) -> Report:
    """The result depends only on `source` and on what `find` answers."""
    from substrax.mypy.shapes import messages
    from substrax.mypy.shapes.flow.source import Source as Old

    def load(name: str) -> Old | None:
        found = find(name)
        return found and Old(found.name, found.text, found.is_package)

    found = list(messages.messages_in(Old(source.name, source.text, source.is_package), load))
    return Report(
        tuple(
            Finding(source.path, Span(*e.place), e.code, e.text, e.fix, tuple(e.lines))
            for e in found
            if e.code
        ),
        revealed=tuple(Note(Span(*e.place), e.text) for e in found if not e.code),
    )
