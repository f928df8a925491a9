"""The built stubs, held against the checkers and against the libraries themselves."""

import ast
import importlib
import inspect
import json
import re
import sys
from pathlib import Path

import pytest

from substrax._spec.codes import Code
from substrax._stubs import places, syntax
from tests.support import checkers
from tests.support.checkers import CASES, UNTYPED_CASES
from tests.support.environments import overlay

MISTAKES = "training/mistakes.py"
CORRECT = [
    f"training/{p.name}" for p in sorted(CASES.glob("training/*.py")) if p.stem != "mistakes"
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    python, packages = overlay(tmp_path_factory.mktemp("environment"))
    result = checkers.run("substrax", "stubs", cwd=packages, python=python)
    assert result.returncode == 0 and "left as upstream" not in result.stdout, result
    return python, next(packages.glob("substrax-stubs.[01]"))


def assert_only_the_planted(found, marker):
    lines = (CASES / MISTAKES).read_text().splitlines()
    planted = {number for number, line in enumerate(lines, 1) if line.endswith("# mistake")}
    assert len(planted) >= 30
    assert {each.line for each in found if each.file == MISTAKES} == planted
    judged = [e for e in found if e.code in Code or not e.file.startswith(UNTYPED_CASES)]
    others = [each for each in judged if each.file != MISTAKES]
    expected = [each for each in checkers.marked(CASES, marker) if each[0] != MISTAKES]
    checkers.assert_same(others, expected)


def test_mypy_finds_the_mistakes_and_the_plugin_finds_what_it_does_without_stubs(built, tmp_path):
    options = ("--python-executable", built[0], "--cache-dir", tmp_path)
    assert_only_the_planted(checkers.mypy(CASES, ".", *options), "finds")


def test_pyright_finds_the_mistakes(built):
    found = checkers.pyright(CASES, "training", python=built[0])
    assert {each.file for each in found} == {MISTAKES}
    others = [checkers.Found(*each) for each in checkers.marked(CASES, "pyright finds")]
    assert_only_the_planted(sorted(found + others), "pyright finds")


@pytest.mark.parametrize(
    "command",
    [
        ["ty", "check", "--output-format=concise", "--python"],
        ["pyrefly", "check", "--output-format=min-text", "--python-interpreter-path"],
    ],
    ids=lambda command: command[0],
)
def test_other_checkers_find_mistakes_and_nothing_new(built, command):
    def lines(python):
        output = checkers.run(*command, python, *CORRECT, MISTAKES, cwd=CASES).stdout
        return set(re.findall(r"(training/\w+\.py):(\d+)", output))

    # `idioms.py` asserts exact types, which these two do not always infer.
    new = {name for name, _ in lines(built[0]) - lines(sys.executable)} - {"training/idioms.py"}
    assert new == {MISTAKES}


def built_modules(folder):
    for path in sorted(folder.glob("*-stubs/**/*.pyi")):
        parts = path.relative_to(folder).with_suffix("").parts
        name = ".".join([parts[0].removesuffix("-stubs"), *parts[1:]]).removesuffix(".__init__")
        yield name, ast.parse(path.read_bytes())


def declarations(body, prefix=""):
    """Each name of a module and of its classes, with the statements that declare it."""
    found = {}
    for _, statement in syntax.in_scope(body):
        for name in syntax.bound_names(statement):
            found.setdefault(prefix + name, []).append(statement)
        if isinstance(statement, ast.ClassDef):
            for name, inner in declarations(statement.body, f"{prefix}{statement.name}.").items():
                found.setdefault(name, []).extend(inner)
    return found


def parameter_names(statements):
    functions = [each for each in statements if isinstance(each, syntax.FUNCTIONS)]
    arguments = [each.args for each in functions]
    return {p.arg for each in arguments for p in (*each.args, *each.kwonlyargs)} - {"self"}


def docstrings(statements):
    documented = (*syntax.FUNCTIONS, ast.ClassDef)
    return {ast.get_docstring(each) for each in statements if isinstance(each, documented)} - {None}


def loaded_with_source(folder):
    for name in ("flax.nnx", "grain", "optax", "orbax.checkpoint"):
        importlib.import_module(name)
    for name, stub in built_modules(folder):
        module = sys.modules.get(name)
        source = Path(getattr(module, "__file__", None) or "none")
        if source.suffix == ".py" and not source.with_suffix(".pyi").exists():
            yield module, stub


def test_no_name_parameter_or_docstring_is_lost(built):
    compared = 0
    for module, stub in loaded_with_source(built[1]):
        ours = declarations(stub.body)
        for name, theirs in declarations(ast.parse(inspect.getsource(module)).body).items():
            compared += 1
            assert name in ours, (module, name)
            assert parameter_names(theirs) <= parameter_names(ours[name]), (module, name)
            assert docstrings(theirs[-1:]) <= docstrings(ours[name]), (module, name)
    assert compared > 10_000


def test_every_name_of_the_compiled_module_is_there(built, tmp_path):
    def public(thing):
        return [each for each in dir(thing) if each[:2] != "__"]

    native = importlib.import_module("jaxlib._jax")
    owners = {"_jax": native, "pytree": native.pytree, "_jax.Device": native.Device}
    owners |= {"pytree.PyTreeDef": native.pytree.PyTreeDef}
    uses = [f"{name}.{each}" for name, owner in owners.items() for each in public(owner)]
    lines = ["from jaxlib import _jax", "from jaxlib._jax import pytree", "_jax.Device.no", *uses]
    (tmp_path / "a.py").write_text("\n".join(lines))
    assert len(uses) > 100
    assert [each.line for each in checkers.mypy(tmp_path, "a.py", python=built[0])] == [3]


def test_stubtest_accepts_the_corrections(built, tmp_path):
    corrected = {}
    for path in places.CORRECTIONS.rglob("*.pyi"):
        module = ".".join(path.relative_to(places.CORRECTIONS).with_suffix("").parts)
        module = module.removesuffix(".__init__")
        body = [s for s in ast.parse(path.read_bytes()).body if not isinstance(s, ast.ImportFrom)]
        corrected |= {f"{module}.{name}": module for name in declarations(body) if name[0] != "_"}
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_errors=True\nignore_missing_imports=True\n")
    # To mypy, the scalar types of `jax.numpy` are as upstream declares them.
    modules = sorted(set(corrected.values()) - {"jaxlib._jax.pytree", "jax.numpy"})
    options = ["--concise", "--mypy-config-file", "mypy.ini"]
    result = checkers.run("mypy.stubtest", *options, *modules, cwd=tmp_path, python=built[0])
    # The rest of these modules is as upstream declares it, and stubtest has much to say of that.
    named = {line.partition(" ")[0]: line for line in result.stdout.splitlines()}
    allowed = json.loads(Path(__file__).with_name("stubtest_allowlist.json").read_text())
    disputed = {name: line for name, line in named.items() if name in corrected}
    assert len(named) > 100, result.stdout
    assert disputed.keys() == {name for names in allowed.values() for name in names}, disputed
