"""Builds the stub package of each installed library."""

import ast
import gc
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from substrax._stubs import native, syntax
from substrax._stubs.installed import Installed
from substrax._stubs.merge import Outcome, merge
from substrax._stubs.outline import PRELUDE, outline
from substrax._stubs.places import CORRECTIONS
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


def build(installed: Installed) -> list[Package]:
    # The collector would walk the growing syntax trees again and again, for nothing.
    gc.disable()
    try:
        return [_package(name, installed) for name in installed.versions]
    finally:
        gc.enable()


def _root_of(package: str, installed: Installed) -> Path:
    inner = "orbax/checkpoint" if package == "orbax" else package  # A namespace package.
    root = installed.folder_of(inner)
    if root is None:
        raise StubsError(f"{package} is installed, but its folder is missing. Install it again")
    return root.parent if package == "orbax" else root


def _parsed(path: Path) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(path.read_bytes(), path)


def _package(name: str, installed: Installed) -> Package:
    version = installed.versions[name]
    package = Package(name=name, version=version)
    root, folder = _root_of(name, installed), f"{name}-stubs"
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
    is_native = name == "jaxlib"
    stubs = (
        _native_stubs(root, installed, corrections) if is_native else _outlined_stubs(name, root)
    )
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
    root: Path, installed: Installed, corrections: dict[str, ast.Module]
) -> Iterator[tuple[str, ast.Module]]:
    # An old jaxlib has no such module, and some describe it themselves.
    if any(root.glob("_jax.*")) and not (root / "_jax").is_dir() and not any(root.glob("_jax.pyi")):
        users = [
            _root_of(each, installed) for each in ("jax", "jaxlib") if each in installed.versions
        ]
        yield from native.stubs(users, corrections)
