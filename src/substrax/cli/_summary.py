"""The lines under the count of findings, which say what that count is worth."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from substrax._analysis.finding import Coverage, printable
from substrax.cli._report import count
from substrax.cli._results import Results

_MOST_PLACES, _MOST_UNCHECKED = 3, 10


def lines(results: Results) -> Iterator[str]:
    """They do not depend on the order in which the files were analysed."""
    coverage = dict(sorted(results.coverage.items()))
    files = f"{count(len(coverage), 'file')} checked{_silenced(results.silenced.values())}"
    for each in filter(None, [files, _known(results, coverage), _spent(results, coverage)]):
        yield f"  {printable(each)}"


def unchecked(results: Results) -> Iterator[str]:
    """The lines that tell what unresolved imports have hidden."""
    found = sorted(results.unchecked)
    if not found:
        return
    yield "Not checked, because of unresolved imports:"
    for path, each in found[:_MOST_UNCHECKED]:
        yield f"  {results.where(path, each.line)}: {each.what}"
    if len(found) > _MOST_UNCHECKED:
        yield f"  and {len(found) - _MOST_UNCHECKED} more"
    modules = ", ".join(sorted({each.module for _, each in found}))
    yield f"Install these in the project's environment: {modules}"


def _silenced(silencers: Collection[str]) -> str:
    if not silencers:
        return ""
    each = (f"{number} by {silencer}" for silencer, number in sorted(Counter(silencers).items()))
    return f"; {count(len(silencers), 'finding')} silenced ({', '.join(each)})"


def _known(results: Results, coverage: Mapping[str, Coverage]) -> str:
    operations = sum(each.operations for each in coverage.values())
    if not operations:
        return "No array operations seen"
    # Rounded down, so that 100% means all.
    share = 100 * sum(each.known for each in coverage.values()) // operations
    text = f"Shapes known in {share}% of {count(operations, 'array operation')}"
    lost = Counter[tuple[str, int, str]]()
    for loss in (loss for each in coverage.values() for loss in each.losses):
        lost[loss.path, loss.line, loss.what] += loss.operations
    for (path, line, what), number in lost.most_common(1):
        text += f"; most lost ({number}) at {results.where(path, line)}: {what}"
    return text


def _spent(results: Results, coverage: Mapping[str, Coverage]) -> str:
    places: dict[str, list[str]] = {}
    for path, each in coverage.items():
        for span, budget in sorted(set(each.spent)):
            places.setdefault(budget, []).append(results.where(path, span.line))
    budgets = "; ".join(f"{budget} at {_listed(each)}" for budget, each in places.items())
    return budgets and f"Checked only in part: {budgets}"


def _listed(places: Sequence[str]) -> str:
    listed, more = ", ".join(places[:_MOST_PLACES]), len(places) - _MOST_PLACES
    return f"{listed} and {more} more" if more > 0 else listed
