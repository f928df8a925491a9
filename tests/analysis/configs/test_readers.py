"""What a launch makes of its command line, and what it says of a wrong one."""

# ruff: noqa: E501 - each case is one line

import pytest

from tests.support.command_lines import UNKNOWN, followed

PARSER = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=8)
"""
ARGS = f"{PARSER}args = parser.parse_args()\n"
FLAGS = """
from absl import app, flags
FLAGS = flags.FLAGS
flags.DEFINE_integer("width", 8, "")
"""
MAIN = "def main(argv):\n    global result\n    result = {}\napp.run(main)"
CONFIG = """
import ml_collections
config = ml_collections.ConfigDict({"model": {"width": 8}, "rate": 0.1})
"""
FROM_A_FILE = f"""{FLAGS}
from ml_collections import config_flags
config_flags.DEFINE_config_file("config", "base.py")
"""
TYRO = """
import dataclasses, typing, tyro
@dataclasses.dataclass
class Args:
    width: int = 8
"""
MODULES = {
    "base": f"{CONFIG}config.data = None\ndef get_config():\n    return config",
    "options": ARGS,
    "tool": "if __name__ == '__main__':\n    import options",
    "layers": "import depths",
    "depths": "from absl import flags\nDEPTH = flags.DEFINE_integer('depth', 2, '')",
}

GIVES = [
    ("import sys\nresult = int(sys.argv[1]), len(sys.argv)", "3", (3, 2)),
    ("from sys import argv\nresult = argv[1:]", "a b", ["a", "b"]),
    (f"import sys\nsys.argv = sys.argv[:1]\n{ARGS}result = args.width", "--other", 8),
    (f"import sys\nsys.argv.append('--width=2')\n{ARGS}result = args.width", "", 2),
    ("import sys, os\nresult = 1\nif os.getpid():\n    result = 2\n    sys.exit(1)", "", 1),
    ("import sys, os\nresult = 1\nif os.getpid():\n    sys.exit()\nsys.exit(1)", "", UNKNOWN),
    (f"{PARSER}a, rest = parser.parse_known_args()\nresult = a.width, rest", "-x", (8, ["-x"])),
    (f"{PARSER}result = parser.parse_args(['--width', '2']).width", "--width 3", 2),
    (f"{PARSER}parser.set_defaults(run=lambda: 4)\nresult = parser.parse_args().run()", "", 4),
    (f"{ARGS}vars(args)['depth'] = 2\nargs.width = 3\nresult = args.__dict__", "", {"width": 3, "depth": 2}),
    (f"{ARGS}vars(args).pop('width')\nresult = getattr(args, 'width', 1)", "", 1),
    (f"{ARGS}import other\nother.fill(args)\nresult = args.width, args.depth", "", (UNKNOWN,) * 2),
    (f"{ARGS}import other\nother.fill(vars(args))\nresult = args.depth", "", UNKNOWN),
    (f"{PARSER}import other\nother.add(parser)\nresult = parser.parse_args()", "--x", UNKNOWN),
    (f"{PARSER}class No(argparse.Action): ...\nparser.add_argument('--a', action=No)\nresult = parser.parse_args().b", "--no-a", UNKNOWN),
    (f"{PARSER}result = parser.parse_args()", "--help", UNKNOWN),
    (f"{PARSER}try:\n    parser.parse_args()\nexcept SystemExit:\n    pass\nresult = 1", "--x", 1),
    (f"{ARGS}try:\n    args.depth\nexcept AttributeError:\n    pass\nresult = 1", "", 1),
    ("from options import args\nresult = args.width", "--width 3", 3),
    (f"{ARGS}import logging, wandb\nwandb.init(config=vars(args))\nlogging.getLogger().info('%s', args)\nresult = args.width", "", 8),
    (f"import layers, depths{FLAGS}{MAIN.format('FLAGS.depth, depths.DEPTH.value, argv[1:]')}", "--depth 3 a", (3, 3, ["a"])),
    (f"import other{FLAGS}{MAIN.format('FLAGS.width, FLAGS.its')}", "--its=1", (8, UNKNOWN)),
    (f"{FLAGS}{MAIN.format('FLAGS.width')}", "--jax_enable_x64=1 --logtostderr -v 1", 8),
    (f"{FLAGS}FLAGS.set_default('width', 2)\n{MAIN.format('FLAGS.width')}", "", 2),
    (f"{FROM_A_FILE}{MAIN.format('FLAGS.config.model.width')}", "--config.model.width=3", 3),
    (f"{CONFIG}result = config['model.width'], config.get('a', 1), 'rate' in config, len(config), isinstance(config, dict)", "", (8, 1, True, 2, False)),
    (f"{CONFIG}config.update(model=dict(depth=2))\nresult = dict(**config.model)", "", {"width": 8, "depth": 2}),
    (f"{CONFIG}config.lock()\nwith config.unlocked():\n    config.a = 1\nresult = config.a", "", 1),
    (f"{CONFIG}with config.ignore_type():\n    config.rate = 'a'\nresult = config.rate", "", "a"),
    (f"{CONFIG}import other\nconfig.a = [1]\nfrozen = ml_collections.FrozenConfigDict(config)\nother.use(frozen)\nresult = frozen.model.width, frozen.a", "", (8, (1,))),
    (f"{CONFIG}import other\nother.fill(config)\nresult = config.depth", "", UNKNOWN),
    (f"{CONFIG}import copy\nother = copy.deepcopy(config)\nother.model.width = 2\nresult = config.model.width, other.model.width", "", (8, 2)),
    (f"{CONFIG}del config.rate\nresult = 'rate' in config", "", UNKNOWN),
    (f"{TYRO}args = tyro.cli(Args)\nprint(vars(args).items())\nresult = dataclasses.asdict(args)", "--width 2", {"width": 2}),
    (f"{TYRO}    a: typing.Annotated[int, tyro.conf.arg(aliases=['-n'])] = 1\nargs = tyro.cli(Args)\nresult = args.width, args.a", "-n 2", (8, UNKNOWN)),
    (f"import os{FLAGS}FLAGS(['a'])\nsetattr(FLAGS, os.getlogin(), 1)\nresult = FLAGS.width, FLAGS.a", "", (UNKNOWN,) * 2),
    ("from absl.flags import FLAGS, DEFINE_bool\nDEFINE_bool('a', 0, '')\nFLAGS(['', '-a'])\nresult = FLAGS.a", "", True),
    (f"{CONFIG}frozen = ml_collections.FrozenConfigDict(config)\nml_collections.ConfigDict(frozen).model.width = 2\nresult = frozen.model.width, config.model.width", "", (8, 2)),
    (f"import pluggy{FLAGS}{MAIN.format(1)}", "--its=1", 1),
    ("import tool\nresult = 1", "--other", 1),
    ("import os, types\na, b = types.SimpleNamespace(x=1), types.SimpleNamespace()\nresult = (a if os.getpid() else b).x", "", UNKNOWN),
    (f"{TYRO}    a: tuple[int] = (1, 2)\nresult = tyro.cli(Args).width", "--a 1 2 3", 8),
    (f"{TYRO}import other\nresult = tyro.cli(Args, default=other.make()).width", "--its 1 --width 2", 2),
    (f"{CONFIG}class Own(ml_collections.ConfigDict): ...\nown = Own()\nown.a = 1\nown['b'] = 2\nown.update(c=3)\nresult = own['a'], own.to_dict()", "", (UNKNOWN,) * 2),
]  # fmt: skip


@pytest.mark.parametrize(("script", "line", "result"), GIVES)
def test_a_right_line_gives_its_values(script, line, result, tmp_path):
    assert followed(script, line.split(), tmp_path, **MODULES) == (result, [])


REFUSES = [
    (ARGS, "--widht 3", "config-value", 'Did you mean "--width"?'),
    (ARGS, "--width wide", "config-value", 'takes an integer, and is given "wide"'),
    (f"{PARSER}parser.add_argument('data')\nparser.parse_args()", "", "config-value", "required: data"),
    (f"{ARGS}if args.width % 2:\n    parser.error('odd')", "--width 3", "config-value", "line: odd"),
    ("import options", "--widht 3", "config-value", 'Did you mean "--width"?'),
    (f"{ARGS}args.widht", "", "runtime-error", 'Did you mean "width"?'),
    ("import sys\nif len(sys.argv) < 2:\n    sys.exit('usage')", "", "runtime-error", "'usage'"),
    (f"import layers{FLAGS}{MAIN.format(1)}", "--dept=3", "config-value", 'mean "--depth"?'),
    (f"{FLAGS}{MAIN.format('FLAGS.widht')}", "", "runtime-error", 'Did you mean "width"?'),
    (f"{FROM_A_FILE}{MAIN.format(1)}", "--config=bas.py", "config-value", 'mean "base.py"?'),
    (f"import other{FROM_A_FILE}{MAIN.format(1)}", "--config.rat=1", "config-value", 'mean "rate"?'),
    (f"{CONFIG}config.model['widht']", "", "runtime-error", 'Did you mean "width"?'),
    (f"{CONFIG}config.lock().model.widht = 2", "", "runtime-error", "is locked"),
    (f"{CONFIG}config.model.width = 2.5", "", "runtime-error", "is of type int"),
    (f"{TYRO}tyro.cli(Args)", "--widht 3", "config-value", 'Did you mean "--width"?'),
]  # fmt: skip


@pytest.mark.parametrize(("script", "line", "code", "words"), REFUSES)
def test_a_mistake_is_named(script, line, code, words, tmp_path):
    [finding] = followed(script, line.split(), tmp_path, **MODULES).findings
    assert finding.startswith(code)
    assert words in finding


TO_BE_GIVEN = [
    ("import sys\nresult = 8, sys.argv[1]"),
    (f"{PARSER}parser.add_argument('data')\na = parser.parse_args()\nresult = a.width, a.data"),
    (f"{PARSER}parser.add_argument('-n')\na = parser.parse_args()\nresult = a.width, a.n"),
    (f"{PARSER}parser.add_subparsers(required=True)\na = parser.parse_args()\nresult = a.width, a.b"),
    (f"{FLAGS}flags.DEFINE_string('a', None, '', required=True)\n{MAIN.format('FLAGS.width, FLAGS.a')}"),
    (f"{FROM_A_FILE}{MAIN.format('FLAGS.config.model.width, FLAGS.config.data')}"),
    (f"{TYRO}    a: int = tyro.MISSING\nargs = tyro.cli(Args)\nresult = args.width, args.a"),
]  # fmt: skip


@pytest.mark.parametrize("script", TO_BE_GIVEN)
def test_without_a_command_line_what_must_be_given_is_unknown(script, tmp_path):
    assert followed(script, [], tmp_path, is_whole=False, **MODULES) == ((8, UNKNOWN), [])


ADDS = "jnp.ones({}) + jnp.ones(5)"
ORIGINS = [
    (f"{ARGS}{ADDS.format('args.width')}", "--width 3", '"--width 3" on the command line'),
    (f"{FLAGS}{MAIN.format(ADDS.format('FLAGS.width'))}", "--width=3", '"--width=3" on the command line'),
    (f"{TYRO}{ADDS.format('tyro.cli(Args).width')}", "--width 3", '"--width 3" on the command line'),
    (f"{FROM_A_FILE}{MAIN.format(ADDS.format('FLAGS.config.model.width'))}", "", "line 3 of base.py"),
]  # fmt: skip


@pytest.mark.parametrize(("script", "line", "place"), ORIGINS)
def test_a_wrong_size_names_its_argument_or_its_file(script, line, place, tmp_path):
    script = f"import jax.numpy as jnp{script}"
    [finding] = followed(script, line.split(), tmp_path, **MODULES).findings
    assert place in finding
