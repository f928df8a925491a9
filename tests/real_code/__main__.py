"""Scans published JAX code, and fails on a fault or on a finding that is unjudged or gone."""

import argparse
import sys

from tests.real_code.judging import JUDGED, problems, read_judged
from tests.real_code.packages import PACKAGES, ensure_installed, home
from tests.real_code.scanning import scan

_ROW = "{:<24}{:>11}{:>15}{:>9}{:>10}"


def chosen_packages():
    parser = argparse.ArgumentParser(prog="python -m tests.real_code", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PACKAGE", help="default: all of them")
    names, known = parser.parse_args().names, [package.name for package in PACKAGES]
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no package {', '.join(unknown)}; choose from {', '.join(known)}")
    return [package for package in PACKAGES if package.name in (names or known)]


def print_row(title, *scans):
    lines, jax_lines = sum(e.lines for e in scans), sum(e.jax_lines for e in scans)
    seconds, findings = sum(e.seconds for e in scans), sum(len(e.findings) for e in scans)
    print(_ROW.format(title, f"{lines:,}", f"{jax_lines:,}", f"{seconds:.1f}", findings))
    sys.stdout.flush()


def main():
    packages, judged = chosen_packages(), read_judged(JUDGED.read_text(encoding="utf-8"))
    print(f"The packages are in {home()}")
    print(_ROW.format("Package", "Lines", "Importing jax", "Seconds", "Findings"))
    scans = {}
    for package in packages:
        ensure_installed(package)
        scans[package.name] = scan(package)
        print_row(f"{package.name} {package.version}", scans[package.name])
    print_row("Total", *scans.values())
    found = [each for name in scans for each in problems(name, scans[name], judged)]
    print(*found or ["Every finding is judged"], sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
