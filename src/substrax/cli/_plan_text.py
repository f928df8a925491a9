"""A plan in words and columns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from substrax.cli._plan_data import Data, Function, Parameter, Remark
from substrax.cli._report import count

_MOST_ROWS, _MOST_CALLS, _MOST_REMARKS = 60, 3, 3
_UNITS = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")


def lines(data: Data) -> Iterator[str]:
    for section in (_parameters, _memory, _compiled, _following):
        if found := list(section(data)):
            yield from ("", *found)


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The last is of figures, and stands to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *cells, figure in rows:
        left = (each.ljust(width) for each, width in zip(cells, widths, strict=False) if width)
        yield f"  {'  '.join(left)}  {figure.rjust(widths[-1])}".rstrip()


def _rows(tree: Sequence[Parameter]) -> Iterator[tuple[str, ...]]:
    """A branch gets a line of its own only if it has several children."""
    forks = {
        tuple(a["path"][:end])
        for a, b in pairwise(tree)
        for end in range(1, len(a["path"]))
        if a["path"][:end] == b["path"][:end] and a["path"][end:][:1] != b["path"][end:][:1]
    }
    shown = set[tuple[str, ...]]()
    for leaf in tree:
        path, start, depth = tuple(leaf["path"]), 0, 0
        for end in (each for each in range(1, len(path)) if path[:each] in forks):
            if path[:end] not in shown:
                shown.add(path[:end])
                yield "  " * depth + ".".join(path[start:end]), "", "", "", "", "", ""
            start, depth = end, depth + 1
        yield "  " * depth + ".".join(path[start:]), *_cells(leaf)


def _cells(leaf: Parameter) -> tuple[str, ...]:
    shape, sharding, values = leaf["shape"], leaf["sharding"], leaf["parameters"]
    return (
        "?" if shape is None else str(tuple(shape)),
        leaf["dtype"] or "",
        sharding if sharding and sharding != "P()" else "",
        f"x {leaf['repeats']}" if leaf["repeats"] > 1 else "",
        "never read by the loss" if leaf["unread"] else "",
        "" if values is None else f"{values:,}",
    )


def _parameters(data: Data) -> Iterator[str]:
    total = data["parameters"]
    yield f"Parameters: {'not known' if total is None else format(total, ',')}"
    rows = [row for tree in data["trees"] for row in _rows(tree)]
    yield from _columns(rows[:_MOST_ROWS]) if rows else ()
    if len(rows) > _MOST_ROWS:
        yield f"  and {len(rows) - _MOST_ROWS} more lines, which --format json has"


def _size(number: int) -> str:
    power = min(max(number.bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    return f"{number / 1024**power:.1f} {_UNITS[power]}" if power else f"{number} B"


def _memory(data: Data) -> Iterator[str]:
    figures = data["bytes_per_device"].items()
    rows = [(name.replace("_", " "), _size(e)) for name, e in figures if isinstance(e, int)]
    if rows:
        devices = data["devices"] or 1
        where = f"each of {devices} devices" if devices > 1 else "each device"
        yield f"Memory on {where}, at least (activations are left out)"
        yield from _columns(rows)


def _compiled(data: Data) -> Iterator[str]:
    calls: dict[tuple[str, str, int], list[Function]] = {}
    for each in data["compiled"]:
        calls.setdefault((each["name"], each["file"], each["line"]), []).append(each)
    if calls:
        yield "Compiled"
    for (name, file, line), own in calls.items():
        for each in own[:_MOST_CALLS]:
            arguments = ", ".join(f"{key}: {value}" for key, value in each["arguments"].items())
            yield f"  {file}:{line}: {name}({arguments})"
        if len(own) > _MOST_CALLS:
            yield f"  {file}:{line}: {name}, in {count(len(own) - _MOST_CALLS, 'more way')}"


def _at(remark: Remark) -> str:
    return f"{remark['file']}:{remark['line']}"


def _remarks(title: str, remarks: Sequence[Remark]) -> Iterator[str]:
    yield from (f"  {title} at {_at(each)}: {each['what']}" for each in remarks[:_MOST_REMARKS])
    if len(remarks) > _MOST_REMARKS:
        yield f"  {title} at {count(len(remarks) - _MOST_REMARKS, 'more place')}"


def _following(data: Data) -> Iterator[str]:
    if data["stopped"]:
        extent = f"Followed to {_at(data['stopped'])}, where the script stops"
    else:
        extent = "Followed to the end" if data["complete"] else "Followed in part"
    operations = data["operations"]
    share = 100 * data["known_operations"] // (operations or 1)
    known = f"; shapes known in {share}% of {count(operations, 'array operation')}"
    yield extent + (known if operations else "")
    yield from _remarks("not followed", data["not_followed"])
    yield from _remarks("lost", data["lost"])
    if hint := data["annotate"]:
        yield f"  to check more, annotate {hint['what']} at {_at(hint)} with its shape"
