"""What each launch does when it is really run: `{raises, at}` or `{parameters}`, by its label.

`parameters` is the number of values that the script gives to its optimizers.
"""

import ast
import json
import os
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from tests.benchmarks.mutants.edits import Edit, applied
from tests.launches.environments import python_of, workplace

_HERE = Path(__file__).parent


def _file(title):
    return _HERE / "outcomes" / f"{title}.json"


def recorded(title):
    """By project, and then by label."""
    return json.loads(_file(title).read_text()) if _file(title).exists() else {}


def log_of(project, number):
    """The output of the real run. It quotes the project, and so stays outside ours."""
    return workplace() / "logs" / f"{project.name}-{number}.txt"


def with_few_turns(text, line):
    [loop] = (e for e in ast.walk(ast.parse(text)) if isinstance(e, ast.For) and e.lineno == line)
    return applied(text, Edit("", loop.iter, ast.Call(ast.Name("few_turns"), [loop.iter], [])))


def start_tracer(python, cache_folder):
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(cache_folder),
        "JAX_PLATFORMS": "cpu",
        "JAX_COMPILATION_CACHE_DIR": str(cache_folder),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "OPENBLAS_NUM_THREADS": "1",
        "HYDRA_FULL_ERROR": "1",
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([python, _HERE / "tracer/serve.py"], env=variables, text=True, **pipes)


def outcome_of(project, launch, tracer, log):
    with tempfile.TemporaryDirectory() as scratch:
        top = project.lay_out(launch, Path(scratch).resolve())
        for path, line in (each.split(":") for each in project.loops):
            (top / path).write_text(with_few_turns((top / path).read_text(), int(line)))
        request = {
            "top": str(top),
            "folder": str(top / project.folder),
            "command": project.command(launch),
            "devices": launch.devices,
            "import_paths": project.import_paths(top),
            "stand_ins": project.stand_ins,
            "trained": project.trained,
            "log": str(log),
        }
        log.parent.mkdir(parents=True, exist_ok=True)
        print(json.dumps(request), file=tracer.stdin, flush=True)
        return json.loads(tracer.stdout.readline() or "null")


def _outcomes(project, known, tracer_in):
    for number, launch in enumerate(project.launches):
        label, log = project.label(launch), log_of(project, number)
        found = known.get(label) or outcome_of(project, launch, tracer_in(project.environment), log)
        if number == 0 and "parameters" not in (found or {}):
            print(f"{project.name}: its first launch, {label}, must run. See {log}", flush=True)
            return
        if found is None:
            print(f"{project.name}: {label} crashed or took too long. See {log}", flush=True)
        else:
            yield label, found


def trace(title, projects):
    """Records the launches that have no outcome yet, and says whether all now have one."""
    truth = recorded(title)
    with ExitStack() as stack:

        @cache
        def tracer_in(name):
            return stack.enter_context(start_tracer(python_of(name), workplace() / "cache" / name))

        for project in projects:
            truth[project.name] = dict(_outcomes(project, truth.get(project.name, {}), tracer_in))
            _file(title).parent.mkdir(exist_ok=True)
            _file(title).write_text(json.dumps(truth, indent=1) + "\n")
    return all(len(truth[each.name]) == len(each.launches) for each in projects)
