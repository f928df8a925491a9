"""Compares what was found with the findings that have been judged."""

import tomllib
from pathlib import Path

from tests.real_code.packages import PACKAGES
from tests.real_code.scanning import Place

JUDGED = Path(__file__).with_name("judged.toml")
VERDICTS = ("true", "annotation", "deliberate", "false")


def read_judged(text):
    """The verdict on each place."""
    return dict(map(_judged, tomllib.loads(text)["findings"]))


def _judged(row):
    is_whole = set(row) == {*Place._fields, "verdict", "reason"} and row["reason"]
    if not is_whole or row["verdict"] not in VERDICTS:
        raise ValueError(f"Needs a place, a reason and a verdict among {VERDICTS}: {row}")
    if row["package"] not in {package.name for package in PACKAGES}:
        raise ValueError(f"Names a package that is not scanned: {row}")
    return Place(*(row[field] for field in Place._fields)), row["verdict"]


def problems(name, scan, judged):
    expected = {place for place in judged if place.package == name}
    unjudged, vanished = scan.findings.keys() - expected, expected - scan.findings.keys()
    return [
        *(f"Unjudged: {place} {scan.findings[place]}" for place in sorted(unjudged)),
        *(f"Vanished: {place}" for place in sorted(vanished)),
        *(f"Fault: {fault}" for fault in scan.faults),
    ]
