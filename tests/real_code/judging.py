"""Compares what was found with the findings that have been judged.

Each set has a file in `judged/`, which lists the findings of each project, one to a line:

    "owner/name" = [
        { file = "train.py", line = 1, code = "key-reuse", verdict = "bug", reason = "Why" },
    ]

The third cell of a notebook is the file "demo.ipynb#3".
"""

import tomllib
from collections import Counter
from pathlib import Path

from tests.real_code.scanning import Place
from tests.real_code.sets import SETS

VERDICTS = {
    "bug": "the code fails or does the wrong thing; for keys, independent draws share a stream",
    "annotation": "the code runs, and an annotation is wrong about it",
    "harmless": "what the message says is so, and nothing comes of it",
    "meant": "what the message says is so, and the author wants it",
    "false": "what the message says is not so",
}
_WORTH_FIXING = ("bug", "annotation")
_FIELDS = {"file", "line", "code", "verdict", "reason"}


def judged_in(title):
    path = Path(__file__).with_name("judged") / f"{title}.toml"
    return read_judged(path.read_text(encoding="utf-8"), {each.name for each in SETS[title]})


def read_judged(text, names):
    """The verdict on each place. `names` are those of the set's projects."""
    judged = {}
    for name, rows in tomllib.loads(text).items():
        if name not in names:
            raise ValueError(f'"{name}" is not in this set, and has findings: {rows}')
        for row in rows:
            if set(row) != _FIELDS or not row["reason"] or row["verdict"] not in VERDICTS:
                raise ValueError(f"Needs a place, a reason and one of {[*VERDICTS]}: {row}")
            place = Place(name, row["file"], row["line"], row["code"])
            if place in judged:
                raise ValueError(f"Judged twice: {place}")
            judged[place] = row["verdict"]
    return judged


def problems(name, scan, judged, describe=lambda place: ""):
    """`describe` gives what is printed after an unjudged finding."""
    expected = {place for place in judged if place.project == name}
    unjudged, vanished = scan.findings.keys() - expected, expected - scan.findings.keys()
    return [
        *(f"Unjudged: {e} {scan.findings[e].message}{describe(e)}" for e in sorted(unjudged)),
        *(f"Vanished: {place} ({judged[place]})" for place in sorted(vanished)),
        *(f"Fault: {name}: {fault}" for fault in scan.faults),
    ]


def summary(places, judged):
    """How many of these findings have each verdict, and the share that is worth fixing."""
    counts = Counter(judged.get(place, "unjudged") for place in places)
    if not (total := counts.total()):
        return "No findings"
    worth = sum(counts[verdict] for verdict in _WORTH_FIXING)
    listed = ", ".join(f"{counts[verdict]} {verdict}" for verdict in (*VERDICTS, "unjudged"))
    return f"{listed}. Worth fixing: {worth} of {total} ({worth / total:.0%})"
