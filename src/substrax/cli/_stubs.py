"""`substrax stubs`."""

import shlex
from pathlib import Path

from substrax._analysis.project.environments import Environment
from substrax._stubs import places
from substrax._stubs.installed import PACKAGES, Installed
from substrax._stubs.tree import StubsError
from substrax.cli import _report

DONE, STALE, FAILED = 0, 1, 2


def _command(place: places.Place) -> str:
    return "substrax stubs" + (f" --out {place.folder}" if isinstance(place, places.Folder) else "")


def _place(out: Path | None, environment: Environment) -> places.Place:
    installed = Installed(environment.folders, environment.redirects)
    if out is not None:
        return places.Folder(out, installed)
    if environment.site_packages is None:
        raise StubsError("no environment was found. Name one with --python, or use --out typings")
    return places.Environment(Path(environment.site_packages), installed)


def run(out: Path | None, environment: Environment, *, remove: bool, check: bool) -> int:
    try:
        place = _place(out, environment)
        return _remove(place) if remove else _check(place) if check else _build(place)
    except StubsError as error:
        _report.tell([f"substrax stubs: {error}"])
    except OSError as error:
        hint = [] if out else ["--out typings writes into the project instead."]
        _report.tell([f"substrax stubs: {error}", *hint])
    return FAILED


def _build(place: places.Place) -> int:
    from substrax._stubs.build import build

    place.refuse_others()
    packages = build(place.installed)
    place.write({name: text for each in packages for name, text in each.files.items()})
    for each in packages:
        print(f"{each.name} {each.version}: {len(each.files)} files, {each.corrected} corrections")
        for reason in each.left_out:
            print(f"  left as upstream has it: {reason}")
    built = {each.name for each in packages}
    if skipped := [name for name in PACKAGES if name not in built]:
        print(f"Not installed, so skipped: {', '.join(skipped)}")
    print(f"Wrote the stubs to {place.folder}")
    if isinstance(place, places.Folder):
        print(f"For mypy, run: {_mypy_command(place.folder)}")
    return DONE


def _mypy_command(folder: Path) -> str:
    """mypy takes a partial stub package only from Python's path, and never as a file to check."""
    return f"PYTHONPATH={shlex.quote(str(folder))} mypy --exclude=-stubs/ ."


def _remove(place: places.Place) -> int:
    print("Removed the stubs" if place.remove() else "There are no stubs to remove")
    return DONE


def _check(place: places.Place) -> int:
    reason = "are missing" if place.manifest() is None else place.staleness()
    if reason is None:
        print("The stubs are up to date")
        return DONE
    _report.tell([f"The stubs {reason}. Run: {_command(place)}"])
    return STALE


def mention_if_stale(environment: Environment) -> None:
    for out in (None, Path("typings")) if environment.site_packages else ():
        place = _place(out, environment)
        if place.manifest() is not None and (reason := place.staleness()):
            _report.tell([f"The stubs {reason}. Run: {_command(place)}"])
