"""Seeded configs and command lines, right and wrong, with the scripts that read them."""

import json

KEYS = ("a", "b", "c")
_WORDS = (
    *("1", "64", "-3", "1_000", "0.5", "1e-3", "5e5", "1.5e+2", "010", "true", "no", "null"),
    *("relu", "'7'", "[1,2]", "[]", "[[1],[2,x]]", "x/y.bin", "2024-01-02"),
)
_RARE = ("???", "${a}", "${b.c}", "${.b}", "${..a}", "n${c}", "${a.${c}}", "${oc.env:HOME}")


def word(rng):
    return rng.choice(_RARE if rng.random() < 0.08 else _WORDS)


def mapping(rng, depth=0):
    """Lines of YAML. Most keys have one kind at each depth, so that most merges work."""
    lines = []
    for key in rng.sample(KEYS, rng.randint(1, 3)):
        if depth < 2 and rng.random() < (0.85 if key == "b" else 0.1):
            lines += [f"{key}:", *(f"  {line}" for line in mapping(rng, depth + 1))]
        else:
            lines.append(f"{key}: {word(rng)}")
    return lines


def path(rng):
    return ".".join([*["b"] * rng.choice((0, 0, 1, 1, 2)), rng.choice((*KEYS, "a", "a.0", "z"))])


def omegaconf_case(rng):
    def statement():
        key, value = (
            path(rng).removesuffix(".0"),
            rng.choice(("3", "'x'", "None", "[4]", "{'a': 1}")),
        )
        owner, _, last = f"cfg.{key}".rpartition(".")
        return rng.choice(
            (
                f"result.append(cfg.{key} is None)",
                f"result.append({last!r} in {owner})",
                f"result.append({owner}.get({last!r}, 9) == 9)",
                f"result.append(getattr({owner}, {last!r}, 9) == 9)",
                f"result.append(OmegaConf.select(cfg, {key!r}, default=9) == 9)",
                f"result.append(list({owner}.keys()))",
                f"cfg.{key} = {value}",
                f"{owner}[{last!r}] = {value}",
                f"with open_dict(cfg):\n    cfg.{key} = {value}",
                f"OmegaConf.update(cfg, {key!r}, {value})",
                "OmegaConf.resolve(cfg)",
                "cfg = copy.deepcopy(cfg)",
            )
        )

    script = [
        "import copy",
        "from omegaconf import OmegaConf, open_dict",
        "cfg = OmegaConf.load('base.yaml')",
        f"OmegaConf.set_struct(cfg, {rng.random() < 0.25})",
        "cfg = OmegaConf.merge(cfg, OmegaConf.load('run.yaml'), OmegaConf.from_cli())",
        f"OmegaConf.set_struct(cfg, {rng.random() < 0.5})",
        "result = []",
        *(statement() for _ in range(rng.randint(0, 3))),
        f"result.append(OmegaConf.to_container(cfg, resolve={rng.random() < 0.8}))",
    ]
    files = {name: "\n".join(mapping(rng)) for name in ("base.yaml", "run.yaml")}
    return "\n".join(script), files, [f"{path(rng)}={word(rng)}" for _ in range(rng.randint(0, 2))]


STRUCTURED = """
from dataclasses import dataclass, field
from typing import Any, List, Optional
from omegaconf import MISSING, OmegaConf
@dataclass
class Inner:
    a: float = 0.5
    b: Optional[int] = None
    c: List[int] = field(default_factory=lambda: [1])
@dataclass
class Middle:
    b: Inner
    a: bool = False
    c: Any = "${a}"
@dataclass
class Outer:
    a: int = 4
    b: Middle = field(default_factory=lambda: Middle(Inner(a=2)))
    c: str = MISSING
cfg = OmegaConf.merge(OmegaConf.structured(Outer), OmegaConf.from_cli())
result = OmegaConf.to_container(cfg, resolve=True)
"""


def structured_case(rng):
    return STRUCTURED, {}, [f"{path(rng)}={word(rng)}" for _ in range(rng.randint(1, 2))]


HYDRA = """
import os, sys, hydra
from omegaconf import OmegaConf
with hydra.initialize_config_dir(os.path.abspath("conf"), version_base=None):
    result = OmegaConf.to_container(hydra.compose("config", sys.argv[1:]))
"""
_GROUPS = ("model", "data", "model/norm", "run")
_LISTED = {
    "": (
        *("model: small", "model: small", "data: small", "data: big", "data: null", "base"),
        *("data: [small, big]", "data@b.c: big", "optional run: none", "run: ${model}"),
        *("data/big", "data/big@_here_", "run: ???", "model@_global_: big"),
    ),
    "model": ("norm: small", "norm@_here_: big", "/data@c: big", "norm/big"),
    "run": ("override /model: big", "override /data: small", "/base@a"),
}
_ODD = (
    "(1,2)",
    "1,2",
    "{a:1}",
    "{z:{a:2}}",
    "a b",
    "a=b",
    "[1,",
    "",
    "'a,b'",
    "[1, 2]",
    "1.",
    "TRUE",
)


def _hydra_file(rng, group, most):
    choices = _LISTED.get(group, ())
    listed = list(dict.fromkeys(rng.sample(choices, min(len(choices), rng.randint(0, most)))))
    if listed and rng.random() < 0.7:
        listed.insert(rng.randint(0, len(listed)), "_self_")
    listed.sort(key=lambda each: each.startswith("override"))
    has_header = group and rng.random() < (0.7 if group == "run" else 0.15)
    header = [f"# @package {rng.choice(('_global_', '_global_', 'b.z'))}"] if has_header else []
    defaults = ["defaults:", *(f"  - {each}" for each in listed)] if listed else []
    return "\n".join([*header, *defaults, *mapping(rng)])


def hydra_case(rng):
    def override():
        if rng.random() < 0.4:
            group = rng.choice((*_GROUPS, "model", "data@b.c"))
            option = rng.choice(("small", "big", "big", "bgi", "[big]", "null"))
            return rng.choice((f"{group}={option}", f"+{group}={option}", f"~{group}"))
        key = rng.choice(("", "", "model.", "data.")) + path(rng)
        value = rng.choice(_ODD) if rng.random() < 0.2 else word(rng)
        return rng.choice((f"{key}={value}", f"+{key}={value}", f"++{key}={value}", f"~{key}"))

    files = {
        f"conf/{group}/{option}.yaml": _hydra_file(rng, group, 1)
        for group in _GROUPS
        for option in ("small", "big")
    }
    files |= {
        "conf/config.yaml": _hydra_file(rng, "", 3),
        "conf/base.yaml": "\n".join(mapping(rng)),
    }
    return HYDRA, files, [override() for _ in range(rng.randint(0, 2))]


RECORD = """
import sys
from dataclasses import dataclass
from typing import Literal
from substrax.records import load_record
@dataclass(frozen=True)
class Inner:
    a: float = 0.5
    b: int | None = None
    c: tuple[int, ...] = (1,)
@dataclass(frozen=True)
class Middle:
    b: Inner = Inner(a=2.0, b=7)
    a: bool | Literal["relu", "gelu"] = False
    c: str | None = "x"
@dataclass(frozen=True)
class Outer:
    a: int
    b: Middle = Middle()
    c: str = ""
result = load_record(Outer, ["base.json", "run.yaml"], overrides=sys.argv[1:])
"""
_FITTING = {
    "a": ("8", "0x10", "1_000"),
    "c": ("1.10", "relu", "'7'", "no"),
    "b.a": ("yes", "relu", "false"),
    "b.c": ("None", "null", "007"),
    "b.b.a": ("1e-3", "2", ".5"),
    "b.b.b": ("None", "3"),
    "b.b.c": ("[1,2]", "[]"),
}


def record_case(rng):
    def setting():
        key = rng.choice(list(_FITTING))
        return (key, rng.choice(_FITTING[key])) if rng.random() < 0.8 else (path(rng), word(rng))

    key, value = setting()
    steps = key.split(".")
    text = "\n".join(f"{'  ' * depth}{step}:" for depth, step in enumerate(steps)) + f" {value}"
    base = rng.choice(({"a": 1}, {"a": 2, "b": {"c": "y", "b": {"c": [3, 4]}}}, {"a": 3}, {}))
    files = {"base.json": json.dumps(base, indent=1), "run.yaml": text}
    return RECORD, files, ["=".join(setting()) for _ in range(rng.randint(0, 2))]
