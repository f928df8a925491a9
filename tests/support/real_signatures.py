"""Writes `libraries/real_signatures.py` from the libraries themselves.

    python -m tests.support.real_signatures OLD_PYTHON...

Each argument is the interpreter of an environment with older libraries, the oldest first. This file
is run there as a script, so it imports nothing of ours at its top.
"""

import importlib.metadata
import inspect
import json
import pkgutil
import re
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

HOMES = (
    *("jax.numpy", "jax.numpy.linalg", "jax.lax", "jax.nn", "jax.nn.initializers", "jax.random"),
    *("optax", "flax.linen", "flax.nnx", "equinox.nn"),
)
LIBRARIES = ("jax", "optax", "flax", "equinox")
_COMPUTING = ("jax.numpy", "jax.numpy.linalg", "jax.lax", "jax.nn")
_NO_LISTS = re.compile(r"<class .list.>")
_HEAD = '''"""The parameters that the libraries really have, in the notation of `refusing.py`.

`tests/support/real_signatures.py` writes this file.
"""

'''


def names():
    from substrax._analysis.libraries import table

    # The row of the optimizer says itself what has changed between versions.
    every = table.every_row().keys() - {"flax.nnx.Optimizer"}
    return sorted(name for name in every if name.rpartition(".")[0] in HOMES)


def _function(name):
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return None


def parameters(name):
    """Each as its name, its kind and whether it is required. None if they are not declared."""
    function = _function(name)
    is_class = inspect.isclass(function)
    if type(function).__name__ == "ufunc" and name.startswith("jax."):
        function = function._ufunc__static_props["call"]
    elif is_class:
        function = function.__init__ if inspect.isfunction(function.__init__) else None
    try:
        found = list(inspect.signature(function).parameters.values())[is_class:]
    except (TypeError, ValueError):
        return None
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in found):
        return None
    return [[each.name, int(each.kind), each.default is each.empty] for each in found]


def _refuses_a_list(name, count, place):
    import jax

    def call(x):
        return _function(name)(*([1.0, 2.0] if i == place else x for i in range(count)))

    try:
        jax.eval_shape(call, jax.ShapeDtypeStruct((2,), "float32"))
    except Exception as error:
        return isinstance(error, TypeError) and bool(_NO_LISTS.search(str(error)))
    return False


def described(name):
    found = parameters(name)
    if found is None:
        return None
    count = sum(required and kind < 2 for _, kind, required in found)
    count = 3 if name == "jax.numpy.where" else count
    places = range(count) if name.rpartition(".")[0] in _COMPUTING else ()
    return {"parameters": found, "arrays": [i for i in places if _refuses_a_list(name, count, i)]}


def survey(wanted):
    warnings.simplefilter("ignore")
    versions = {each: importlib.metadata.version(each) for each in LIBRARIES}
    return {"versions": versions, "functions": {name: described(name) for name in wanted}}


def _was_required(place, parameter, old):
    name, kind, _ = parameter
    same = old[place : place + 1] if kind < 2 else [each for each in old if each[0] == name]
    return any(each[2] and (kind == 3 or name == each[0] or each[1] == 0) for each in same)


def spelled(new, older):
    """The entry of a function. One that some older version lacks, or leaves open, is marked."""
    known = [each for each in older if each]
    words = [] if len(known) == len(older) else ["~"]
    for place, parameter in enumerate(new["parameters"]):
        name, kind, required = parameter
        if kind == 3 and "*" not in words:
            words.append("*")
        is_array = all(place in each["arrays"] for each in (new, *known))
        always = all(_was_required(place, parameter, each["parameters"]) for each in known)
        words.append(
            f"{'!' if is_array else ''}{name}{'=' if not required else '' if always else '?'}"
        )
    former = {e[0] for each in known for e in each["parameters"]} - {
        e[0] for e in new["parameters"]
    }
    counts = [sum(e[1] < 2 for e in each["parameters"]) for each in (new, *known)]
    return " ".join(
        [*words, *(f"-{e}" for e in sorted(former)), *["+"] * (max(counts) > counts[0])]
    )


def text(pythons):
    wanted = names()
    runs = (
        subprocess.run([each, "-I", __file__], input=json.dumps(wanted), stdout=-1, text=True)
        for each in pythons
    )
    new, older = survey(wanted), [json.loads(each.stdout) for each in runs]
    alike = {}
    for name, found in new["functions"].items():
        if found is not None:
            home, _, function = name.rpartition(".")
            entry = spelled(found, [each["functions"][name] for each in older])
            alike.setdefault((home, entry), []).append(function)
    entries = (f"{home} {' '.join(group)}: {entry};" for (home, entry), group in alike.items())
    lines = [
        textwrap.fill(each, 100, subsequent_indent="  ", break_on_hyphens=False)
        for each in sorted(entries)
    ]
    oldest, newest = (
        {name: tuple(map(int, version.split("."))) for name, version in each["versions"].items()}
        for each in (older[0], new)
    )
    table = "\n".join(lines)
    return f'{_HEAD}OLDEST = {oldest}\nNEWEST = {newest}\n\nTABLE = """\n{table}\n"""\n'.replace(
        "'", '"'
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        root = Path(__file__).parents[2]
        target = root / "src/substrax/_analysis/libraries/real_signatures.py"
        target.write_text(text(sys.argv[1:]), "utf-8")
    else:
        print(json.dumps(survey(json.load(sys.stdin))))
