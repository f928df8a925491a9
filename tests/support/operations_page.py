"""Prints `docs/operations.md` from the rules: `python -m tests.support.operations_page`."""

import itertools
from collections import defaultdict

from substrax._analysis.libraries import members, table
from substrax._analysis.libraries.rows import METHOD

_STATS = "jax.scipy.stats"
_INTRODUCTION = """# Operations

The calls that [shapes](shapes.md) are followed through, beside operators, indexing and `.at[...]`.
This page is generated from the rules by `python -m tests.support.operations_page`.
"""


def _grouped(rows):
    """The names that each set of modules has. The densities of `jax.scipy.stats` are one line."""
    homes_of = defaultdict(dict)
    for row in rows:
        for home, name in itertools.product(row.homes, row.names.split()):
            is_density = home.startswith(f"{_STATS}.")
            shown = f"{home.removeprefix(f'{_STATS}.')}.*" if is_density else name
            homes_of[shown][_STATS if is_density else home] = None
    names_in = defaultdict(list)
    for name, homes in homes_of.items():
        shown = ", ".join("methods" if home == METHOD else f"`{home}`" for home in sorted(homes))
        names_in[shown].append(f"`{name}`")
    return names_in


def families():
    """The rows under each heading."""
    found = defaultdict(list)
    for package in table.every_package():
        for heading, rows in package.families.items():
            found[heading] += rows
    return found


def page():
    attributes = ", ".join(f"`{name}`" for name in members.ATTRIBUTES)
    lines = [_INTRODUCTION, f"An array's attributes: {attributes}."]
    for family, rows in families().items():
        lines += [f"\n## {family}\n", "| In | Names |", "|---|---|"]
        lines += [f"| {homes} | {' '.join(names)} |" for homes, names in _grouped(rows).items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
