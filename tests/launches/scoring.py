"""What `substrax plan` says of each launch, against what the launch really does."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.launches.environments import workplace
from tests.launches.truth import log_of
from tests.real_code.home import staged

_SECONDS = 120
# These are about harm that raises nothing, so they neither find a launch nor are refuted by a run.
_RUNNING = ("key-reuse", "array-annotation", "array-broadcast")


class Plan(NamedTuple):
    findings: list[dict]
    parameters: int | None = None
    fault: str = ""
    """Why the command gave no plan."""

    @property
    def places(self):
        return {(each["file"], each["line"], each["code"]) for each in self.findings}


class Result(NamedTuple):
    label: str
    outcome: dict
    plan: Plan
    valid: Plan
    """That of the project's first launch."""
    command: str = ""
    log: Path | None = None

    @property
    def raises(self):
        return "raises" in self.outcome

    @property
    def is_found(self):
        return self.raises and bool(self.plan.places - self.valid.places)

    @property
    def is_flagged(self):
        return not self.raises and bool(self.plan.findings)

    @property
    def is_counted(self):
        return not self.raises and self.plan.parameters is not None

    @property
    def is_miscounted(self):
        return self.is_counted and self.plan.parameters != self.outcome["parameters"]

    @property
    def errors(self):
        """What `plan` may never do, whatever share it finds."""
        said = {
            f"FAULT: {self.plan.fault}": self.plan.fault,
            "FLAGGED, though it runs": self.is_flagged,
            f"MISCOUNTED as {self.plan.parameters}": self.is_miscounted,
        }
        return [text for text, holds in said.items() if holds]

    @property
    def is_missed(self):
        return not (self.is_found or self.is_counted)


def read_plan(output):
    plan = json.loads(output)
    return Plan([e for e in plan["findings"] if e["code"] not in _RUNNING], plan["parameters"])


def _planned(command, folder, import_paths):
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *import_paths]))
    try:
        done = subprocess.run(
            [Path(sys.executable).with_name(command[0]), *command[1:]],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": paths},
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Plan([], fault=f"no answer in {_SECONDS} s")
    try:
        return read_plan(done.stdout)
    except (ValueError, KeyError):
        return Plan([], fault=done.stderr.strip().rpartition("\n")[2] or "it printed no plan")


def _copy_for(project, launch):
    """It is kept, for `--missed` to point to, and is shared by the launches of the same text."""
    text = repr((project.repository, launch.change and launch.change.made(project)))
    parent = workplace() / "copies" / hashlib.sha256(text.encode()).hexdigest()[:12]
    if not parent.exists():
        with staged(parent) as target:
            project.lay_out(launch, target)
    return parent / project.name


def plan_of(project, launch, python):
    """The plan, and a line for a shell that gives it again."""
    top = _copy_for(project, launch)
    options = ["--devices", str(launch.devices), "--format", "json", "--python", python]
    command = ["substrax", "plan", *options, *project.command(launch)]
    folder, paths = top / project.folder, project.import_paths(top)
    variables = "".join(f"PYTHONPATH=$PYTHONPATH:{shlex.quote(each)} " for each in paths)
    again = f"cd {shlex.quote(str(folder))} && {variables}{shlex.join(command)}"
    return _planned(command, folder, paths), again


def results_of(project, outcomes, python):
    valid = None
    for number, launch in enumerate(project.launches):
        label = project.label(launch)
        if label not in outcomes:
            raise SystemExit(f"{project.name}: {label} has no recorded outcome. Run with --trace")
        plan, again = plan_of(project, launch, python)
        valid = valid or plan
        yield Result(label, outcomes[label], plan, valid, again, log_of(project, number))


def shares(results):
    """Found, flagged, counts given, and counts equal to jax's."""
    raising = sum(each.raises for each in results)
    running, counted = len(results) - raising, sum(each.is_counted for each in results)
    return (
        (sum(each.is_found for each in results), raising),
        (sum(each.is_flagged for each in results), running),
        (counted, running),
        (counted - sum(each.is_miscounted for each in results), counted),
    )
