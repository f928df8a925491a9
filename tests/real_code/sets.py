"""The sets of code that can be scanned, and the choice among them."""

from tests.real_code.packages import PACKAGES
from tests.real_code.repositories import HELD_OUT, RESEARCH

SETS = {"research": RESEARCH, "held-out": HELD_OUT, "packages": PACKAGES}
DEFAULT = ("research", "packages")


def chosen(names):
    """The projects of each set that `names` ask for, by the set's name or their own."""
    names = set(names or DEFAULT)
    known = {name for title in SETS for each in SETS[title] for name in _names(title, each)}
    if unknown := names - known:
        choices = [*SETS, *(each.name for projects in SETS.values() for each in projects)]
        raise ValueError(f"no {', '.join(sorted(unknown))}; choose from {', '.join(choices)}")
    found = {title: [e for e in SETS[title] if names & _names(title, e)] for title in SETS}
    return {title: projects for title, projects in found.items() if projects}


def _names(title, project):
    return {title, project.name, project.name.rpartition("/")[2]}
