"""Prints `docs/operations.md` from the rules: `python -m tests.support.operations_page`."""

from collections import defaultdict

from substrax._analysis.libraries import table
from substrax._analysis.libraries.rows import METHOD

_INTRODUCTION = """# Operations

The calls that [shapes](shapes.md) are followed through, beside operators, indexing and `.at[...]`.
This page is generated from the rules by `python -m tests.support.operations_page`.
"""


def page():
    attributes = ", ".join(f"`{name}`" for name in table.ATTRIBUTES)
    lines = [_INTRODUCTION, f"An array's attributes: {attributes}."]
    for family, rows in table.FAMILIES.items():
        by_homes = defaultdict(list)
        for row in rows:
            homes = ", ".join("methods" if home == METHOD else f"`{home}`" for home in row.homes)
            by_homes[homes] += [f"`{name}`" for name in row.names.split()]
        lines += [f"\n## {family}\n", "| In | Names |", "|---|---|"]
        lines += [f"| {homes} | {', '.join(names)} |" for homes, names in by_homes.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
