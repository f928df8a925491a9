"""Each reader of a command line is judged by its real library, on generated lines."""

import random

import pytest

from tests.support import command_lines
from tests.support.judging import SCALE

ABSL = """
import enum, sys
from absl import flags

class Kind(enum.Enum):
    SMALL = 1
    LARGE = 2

FLAGS = flags.FLAGS
flags.DEFINE_integer("width", 8, "", lower_bound=0, short_name="w")
flags.DEFINE_float("rate", 1, "", upper_bound=10)
flags.DEFINE_bool("train", True, "")
flags.DEFINE_enum("mode", "a", ["a", "b"], "")
flags.DEFINE_enum_class("kind", "small", Kind, "")
flags.DEFINE_list("tags", "x, y", "")
flags.DEFINE_spaceseplist("parts", None, "")
flags.DEFINE_multi_integer("sizes", [1, 2], "")
flags.DEFINE_alias("speed", "rate")
NAME = flags.DEFINE_string("title", None, "")
flags.mark_flag_as_required("title")
flags.register_validator("width", lambda width: width != 16)
rest = FLAGS(sys.argv)
result = (
    FLAGS.width, FLAGS.rate, FLAGS.train, FLAGS.mode, FLAGS.kind.value, FLAGS.tags, FLAGS.parts,
    FLAGS["sizes"].value, NAME.value, rest[1:],
)
"""
ABSL_OPTIONS = {
    **dict.fromkeys(("--width", "-w", "-width", "--sizes"), "3 0x10 0o7 12"),
    **dict.fromkeys(("--rate", "--speed"), "3 1e-3 11"),
    **dict.fromkeys(("--train", "--notrain"), ""),
    **{"--train=F": "", "--mode": "a b", "--kind": "large SMALL", "--tags": "a,b a"},
    **{"--parts": "a,b", "--undefok": "widt,rate", "--verbosity": "1", "--": ""},
}

CONFIG = """
from ml_collections import config_dict

def get_config(size="4"):
    config = config_dict.ConfigDict({"model": {"depth": 2, "shape": (1, 2)}, "stages": [1]})
    config.model.width = int(size)
    config.model.hidden = 4 * config.model.get_ref("width")
    config.rate, config.title, config.train, config.nothing = 0.1, "run", False, None
    config.steps = config_dict.placeholder(int)
    config.any = config_dict.placeholder(object)
    config.data = dict(batch=2)
    return config
"""
CONFIG_FILE = """
import sys
from absl import flags
from ml_collections import config_flags

CONFIG = config_flags.DEFINE_config_file("config", None)
flags.mark_flag_as_required("config")
rest = flags.FLAGS(sys.argv)
result = CONFIG.value.to_dict(), rest[1:]
"""
CONFIG_DICT = f"""{CONFIG}
import sys
from absl import flags
from ml_collections import config_flags

config_flags.DEFINE_config_dict(
    "config", get_config(), lock_config=False, accept_new_attributes=True
)
rest = flags.FLAGS(sys.argv)
result = flags.FLAGS.config.to_dict(), rest[1:]
"""
CONFIG_OPTIONS = {
    **dict.fromkeys((f"--config.model.{e}" for e in ("depth", "width", "hidden")), "3 16"),
    **{"--config.model.shape": "(3,4) 5 [6] a", "--config.rate": "1 2e-3", "--config.title": "a"},
    **{"--config.train": "", "--noconfig.train": "", "--config.steps": "7"},
    **{"--config.any": "3 true a (1,)", "--config.data": "{'size':3}"},
    **{"--config.stages": "[2]", "--config.nothing": "1"},
}
CONFIG_DATACLASS = """
import dataclasses, sys
from absl import flags
from ml_collections import config_flags

@dataclasses.dataclass
class Model:
    width: int = 4
    shape: tuple[int, ...] = (1, 2)

@dataclasses.dataclass
class Config:
    model: Model = dataclasses.field(default_factory=Model)
    rate: float = 0.1
    steps: int | None = None
    train: bool = False

CONFIG = config_flags.DEFINE_config_dataclass("config", Config())
flags.FLAGS(sys.argv)
config = CONFIG.value
result = config.model.width, config.model.shape, config.rate, config.steps, config.train
"""

TYRO = """
import dataclasses, enum
from typing import Literal, Optional
import tyro

class Kind(enum.Enum):
    SMALL = 1
    VERY_LARGE = 2

@dataclasses.dataclass(frozen=True)
class Model:
    d_model: int = 4
    use_bias: bool = True

@dataclasses.dataclass
class Args:
    run_name: str
    my_model: Model = Model(d_model=9)
    rate: float = 1
    steps: Optional[int] = 3
    seed: int = None
    track: bool = False
    maybe: bool | None = None
    kind: Kind = Kind.SMALL
    mode: Literal["a_b", "c", 3] = "c"
    pair: tuple[int, float] = (1, 2.0)
    sizes: tuple[int, ...] = (1, 2)
    tags: list[str] = dataclasses.field(default_factory=list)
    bare: tuple = (1, 2)
    mesh: tuple[int, int] | None = None

a = tyro.cli(Args)
result = (
    a.run_name, a.my_model.d_model, a.my_model.use_bias, a.rate, a.steps, a.seed, a.track, a.maybe,
    a.kind.value, a.mode, a.pair, a.sizes, a.tags, a.mesh, a.bare,
)
"""
TYRO_OPTIONS = {
    **dict.fromkeys(("--my-model.d-model", "--my_model.d_model", "--rate"), "3 -2"),
    **dict.fromkeys(("--steps", "--seed"), "3 None"),
    **dict.fromkeys(("--track", "--no-track", "--my-model.no-use-bias", "--no_track"), ""),
    **{"--maybe": "True None", "--kind": "VERY_LARGE", "--mode": "a_b 3", "--tags": "a a+b"},
    **{"--pair": "1+2", "--sizes": "1 1+2+3", "--mesh": "2+4 None", "--bare": "3+4 5"},
}
TYRO_FUNCTION = """
import tyro

def main(path: str, /, train: bool, depth=3, *, top_k: int = 1):
    return path, train, depth, top_k

result = tyro.cli(main)
"""
TYRO_COMMANDS = """
import dataclasses
import tyro

@dataclasses.dataclass(frozen=True)
class Adam:
    size: int = 1

@dataclasses.dataclass(frozen=True)
class PlainSGD:
    size: int = 2

@dataclasses.dataclass
class Train:
    size: int = 3
    opt: Adam | PlainSGD = Adam(size=5)

@dataclasses.dataclass
class EvalAll:
    size: int
    opt: Adam = Adam()

args = tyro.cli(Train | EvalAll)
result = args.size, args.opt.size
"""

ARGPARSE = """
import argparse

def doubled(text):
    return 2 * int(text)

common = argparse.ArgumentParser(add_help=False)
common.add_argument("--seed", type=int, default="7")
parser = argparse.ArgumentParser(description=__doc__, parents=[common])
parser.add_argument("-w", "--width", type=int, default=8, choices=range(1, 9))
parser.add_argument("--twice", type=doubled, default=1)
parser.add_argument("--sizes", type=int, nargs="+", default=[1])
parser.add_argument("--tag", action="append", default=["a"], choices=["a", "b"])
parser.add_argument("-v", action="count", default=0)
parser.add_argument("--jit", action=argparse.BooleanOptionalAction)
speed = parser.add_mutually_exclusive_group()
speed.add_argument("--fast", action="store_true")
speed.add_argument("--slow", action="store_const", const=3, dest="delay")
parser.add_argument_group("rates").add_argument("--rate", type=float)
commands = parser.add_subparsers(dest="command")
train = commands.add_parser("train", aliases=["t"])
train.add_argument("steps", type=int, nargs="?", default=5)
train.set_defaults(is_training=True)
result = vars(parser.parse_args())
"""
ARGPARSE_OPTIONS = {
    **dict.fromkeys(("--seed", "-w", "--wid", "--rate"), "3 9"),
    **dict.fromkeys(("-v", "-vv", "--jit", "--no-jit", "--fast", "--slow"), ""),
    **{"--sizes": "1 2+3", "--tag": "a b", "train": "3", "t": ""},
}

_FILES = ("--config=config.py", "--config config.py:6", "--config=config.py", "--config=konfig.py")
READERS = {
    "absl": (ABSL, ABSL_OPTIONS, ("--title=x",)),
    "config file": (CONFIG_FILE, CONFIG_OPTIONS, _FILES),
    "config dict": (CONFIG_DICT, CONFIG_OPTIONS, ("",)),
    "config dataclass": (
        CONFIG_DATACLASS,
        {
            **dict.fromkeys(("--config.model.width", "--config.rate", "--config.steps"), "3"),
            **{"--config.model.shape": "(3,4) 5", "--config.train": "", "--noconfig.train": ""},
            "--config.model.depth": "1",
        },
        ("",),
    ),
    "tyro": (TYRO, TYRO_OPTIONS, ("--run-name x",)),
    "tyro function": (
        TYRO_FUNCTION,
        {"--depth": "2", "--top-k": "2", "--train": "False"},
        ("a --train True", "--train True a"),
    ),
    "tyro commands": (
        TYRO_COMMANDS,
        {"--size": "7", "--opt.size": "8", "opt:adam": "", "opt:plain-sgd": ""},
        ("train", "train opt:adam", "train opt:plain_sgd", "eval-all --size 1"),
    ),
    "argparse": (ARGPARSE, ARGPARSE_OPTIONS, ("", "--twice 4")),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_line_gives_what_the_library_gives_or_is_refused_as_it_is(reader, tmp_path):
    script, options, starts = READERS[reader]
    (tmp_path / "config.py").write_text(CONFIG)
    rng, wrong, outcomes = random.Random(reader), [], []
    for _ in range(30 * SCALE):
        words = command_lines.generated(rng, options, starts)
        real = command_lines.really(script, words, tmp_path)
        followed = command_lines.followed(script, words, tmp_path)
        outcomes.append(real is command_lines.REFUSED)
        ours = command_lines.REFUSED if followed.findings else followed.result
        if command_lines.spelled(ours) != command_lines.spelled(real):
            wrong.append((words, real, followed))
    assert wrong == []
    assert min(outcomes.count(True), outcomes.count(False)) >= 5
