"""Builds the stub package of each installed library."""

import ast
import gc
import importlib.util
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from substrax._stubs import native, syntax
from substrax._stubs.merge import Outcome, merge
from substrax._stubs.outline import PRELUDE, outline
from substrax._stubs.places import CORRECTIONS, installed_versions
from substrax._stubs.tree import HEADER, StubsError

# The modules to make stubs of. Any other keeps its own source, as the packages are partial.
# optax, orbax and grain do not declare their types, so mypy reads nothing of them but stubs.
_OUTLINED = {
    "jaxlib": (),
    "jax": (
        *(
            f"_src/{each}.py"
            for each in (
                "api",
                "ad_checkpoint",
                "array",
                "callback",
                "config",
                "core",
                "custom_derivatives",
                "debugging",
                "dlpack",
                "dtypes",
                "flatten_util",
                "mesh",
                "mesh_utils",
                "named_sharding",
                "partition_spec",
                "pjit",
                "pmap",
                "profiler",
                "random",
                "shard_map",
                "sharding",
                "sharding_impls",
                "stages",
                "tree",
                "tree_util",
                "xla_bridge",
            )
        ),
        *(
            f"_src/{each}/**/*.py"
            for each in ("image", "nn", "ops", "random", "scipy", "lax/control_flow")
        ),
        *(
            f"_src/lax/{each}.py"
            for each in (
                "convolution",
                "lax",
                "other",
                "parallel",
                "slicing",
                "windowed_reductions",
            )
        ),
        *(f"_src/numpy/{each}.py" for each in ("fft", "linalg", "ufunc_api")),
    ),
    "flax": (
        "nnx/**/*.py",
        "configurations.py",
        "jax_utils.py",
        "linen/pooling.py",
        "serialization.py",
        "struct.py",
        "traverse_util.py",
        "typing.py",
        "training/*.py",
    ),
    "optax": ("**/*.py",),
    "orbax": ("checkpoint/**/*.py",),
    "grain": ("**/*.py",),
}


@dataclass
class Package(Outcome):
    name: str = ""
    version: str = ""
    files: dict[str, str] = field(default_factory=dict[str, str])


def build() -> list[Package]:
    # The collector would walk the growing syntax trees again and again, for nothing.
    gc.disable()
    try:
        return [_package(name, version) for name, version in installed_versions().items()]
    finally:
        gc.enable()


def _root_of(package: str) -> Path:
    inner = "orbax.checkpoint" if package == "orbax" else package  # A namespace package.
    spec = importlib.util.find_spec(inner)
    if spec is None or spec.origin is None:
        raise StubsError(f"{package} is installed, but Python cannot find it. Install it again")
    return Path(spec.origin).parents[inner.count(".")]


def _parsed(path: Path) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(path.read_bytes(), path)


def _package(name: str, version: str) -> Package:
    package = Package(name=name, version=version)
    root, folder = _root_of(name), f"{name}-stubs"
    corrections = {
        path.relative_to(CORRECTIONS / name).as_posix(): _parsed(path)
        for path in sorted((CORRECTIONS / name).rglob("*.pyi"))
    }
    package.files[f"{folder}/py.typed"] = "partial\n"
    if name == "orbax":
        package.files[f"{folder}/__init__.pyi"] = ""  # mypy does not look inside without one.
    if name == "jaxlib":
        # Once a partial stub package exists, pyright no longer reads the package's own stubs.
        for path in root.rglob("*.pyi"):
            package.files[f"{folder}/{path.relative_to(root).as_posix()}"] = path.read_text("utf-8")
    stubs = _native_stubs(root, corrections) if name == "jaxlib" else _outlined_stubs(name, root)
    for relative, stub in stubs:
        if relative in corrections:
            merge(stub, corrections.pop(relative), _module_name(name, relative), package)
        syntax.put_first(stub, ast.parse(PRELUDE).body)
        header = f"{HEADER} {name} {version}, whose licence applies. Do not edit.\n"
        package.files[f"{folder}/{relative}"] = f"{header}{ast.unparse(stub)}\n"
    package.left_out += [
        f"{_module_name(name, each)}, as that module has changed or gone" for each in corrections
    ]
    return package


def _module_name(package: str, relative: str) -> str:
    return f"{package}.{relative.removesuffix('.pyi').replace('/', '.')}".removesuffix(".__init__")


def _outlined_stubs(name: str, root: Path) -> Iterator[tuple[str, ast.Module]]:
    sources = [path for pattern in _OUTLINED[name] for path in root.glob(pattern)]
    by_stub = {path.with_suffix(".pyi"): path for path in (*sources, *root.rglob("*.pyi"))}
    for target, source in sorted(by_stub.items()):
        if not source.stem.endswith("_test"):
            module = _parsed(source)
            outline(module, is_stub=source.suffix == ".pyi")
            yield target.relative_to(root).as_posix(), module


def _native_stubs(
    root: Path, corrections: dict[str, ast.Module]
) -> Iterator[tuple[str, ast.Module]]:
    if (root / "_jax").is_dir() or (root / "_jax.pyi").exists():
        return  # This jaxlib describes the module itself.
    for module, found in native.names().items():
        relative = native.MODULES[module]
        described = {
            each.name: each for each in corrections[relative].body if isinstance(each, ast.ClassDef)
        }
        yield relative, native.stub(module, found, described)
