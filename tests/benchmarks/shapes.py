"""How many right and wrong pairs substrax tells apart, beside Pyrefly with its shape stubs."""

import ast
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.timing import print_row
from tests.support import checkers
from tests.support.checkers import CASES

GROUPS = {
    "Operations": ["operations"],
    "Named sizes": ["jaxtyped"],
    "Models": ["model_mlp", "model_cnn", "model_transformer"],
}
PEER = ["pyrefly", "jax-pyrefly-stubs", "pyrefly-numpy-stubs", "flax", "jaxtyping"]


def with_declared_names(text):
    """Pyrefly reads jaxtyping only under a decorator that lists the names."""

    def declare(definition):
        shapes = " ".join(re.findall(r'\[Array, "(.*?)"\]', definition[0]))
        names = dict.fromkeys(re.findall(r"(?:(?<!\S)\*)?[a-z]+", shapes))
        return f'{definition[1]}@static_jaxtyping("{" ".join(names)}")\n{definition[0]}'

    declared = re.sub(r"(?m)^( *)def .*\[Array, .*$", declare, text)
    return f"from shape_extensions import static_jaxtyping\n{declared}"


def by_pyrefly(folder):
    python = folder / ".peer/bin/python"
    for command in (["venv", folder / ".peer"], ["pip", "install", "--python", python, *PEER]):
        subprocess.run([sys.executable, "-m", "uv", "-q", *command], check=True)
    (folder / "pyrefly.toml").touch()
    options = ["--output-format=min-text", "--python-interpreter-path", python]
    return checkers.run("pyrefly", "check", *options, cwd=folder, python=python).stdout


def by_substrax(folder):
    return checkers.run("substrax", "check", cwd=folder).stdout


def score(folder, output, files):
    """Of the pairs: how many, those told apart, and those whose right one is flagged."""
    flagged = {"right": set(), "wrong": set()}
    written = {"right": set(), "wrong": set()}
    for name in files:
        lines = {int(line) for line in re.findall(rf"\b{name}\.py:(\d+):", output)}
        for node in ast.parse((folder / f"{name}.py").read_text()).body:
            title = getattr(node, "name", "").lower().replace("_", "")
            if title[:5] in flagged:
                written[title[:5]].add((name, title[5:]))
                if lines.intersection(range(node.lineno, node.end_lineno + 1)):
                    flagged[title[:5]].add((name, title[5:]))
    unpaired = written["right"] ^ written["wrong"]
    assert not unpaired, f"Give each of these the name of its twin: {sorted(unpaired)}"
    return len(written["wrong"]), len(flagged["wrong"] - flagged["right"]), len(flagged["right"])


if __name__ == "__main__":
    print_row("Checker", *GROUPS)
    for title, check, adapt in [
        ("substrax", by_substrax, str),
        ("Pyrefly", by_pyrefly, with_declared_names),
    ]:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for name in (name for files in GROUPS.values() for name in files):
                text = (CASES / f"array_shape/{name}.py").read_text()
                (folder / f"{name}.py").write_text(adapt(text))
            output = check(folder)
            scores = [score(folder, output, files) for files in GROUPS.values()]
            print_row(title, *(f"{s} of {n}, {false} false" for n, s, false in scores))
