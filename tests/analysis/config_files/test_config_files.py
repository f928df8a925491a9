"""What a launch learns from each way of reading a config, and what it reports."""

import subprocess
import sys
from textwrap import dedent

import pytest

from substrax._spec.codes import Code
from tests.support.config_files import LOST, Project
from tests.support.launching import launch

IMPORTS = """
import copy, json, os, sys, tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
import hydra, pydantic, yaml
from hydra.utils import instantiate
from omegaconf import MISSING, DictConfig, OmegaConf, open_dict
from substrax.records import UNKNOWN_FIELDS_REFUSED, load_record, read_record
@dataclass(frozen=True)
class Run:
    width: int
    rate: float = 0.1
"""
FILES = {
    "run.yaml": "# a comment\nrate: 1e-3\nwidth: 64\n",
    "run.json": '{\n"rate": 1e-3,\n"width": 64}',
    "run.toml": "rate = 1e-3\n\nwidth = 64\n",
    "merged.yaml": "base: &base {a: 1, b: 2}\nrun:\n  <<: *base\n  b: 3\n",
    "broken.yaml": "a: 1\n b: 2\n",
    "broken.json": '{"a": 1,\n}',
    "broken.toml": "a = 1\nb = text\n",
    "twice.yaml": "a: 1\na: 2\n",
    "conf/config.yaml": "defaults:\n- model: small\n- _self_\nwidth: 64\ndata: ???\nseed: null\n",
    "conf/other.yaml": "width: 8\n",
    "conf/model/small.yaml": """
        _target_: layers.Model
        width: ${width}
        norm: {_target_: layers.Norm, size: '${..width}'}
        make: {_target_: layers.Norm, _partial_: true, size: 1}
        """,
    "layers.py": """
        class Norm:
            def __init__(self, size, scale=1):
                self.size, self.scale = size, scale
        class Model:
            def __init__(self, width, norm, make, depth=1):
                self.width, self.norm, self.other, self.depth = width, norm, make(scale=2), depth
        """,
}


def task(expression, before=""):
    return f"""{dedent(before)}
result = []
@hydra.main(config_path="conf", config_name="config", version_base=None)
def main(cfg):
    result.append({expression})
main()
"""


@pytest.fixture
def project(tmp_path):
    return lambda script, **files: Project(tmp_path, IMPORTS + dedent(script), FILES | files)


STORED = """
    from hydra.core.config_store import ConfigStore
    @dataclass
    class Big:
        depth: int = 24
    store = ConfigStore.instance()
    store.store(group="model", name="big", node=Big)
"""
UNION = """
    @dataclass(frozen=True)
    class Sgd:
        kind: Literal["sgd"]
        momentum: float = 0.0
    @dataclass(frozen=True)
    class Adam:
        kind: Literal["adam"]
    @dataclass(frozen=True)
    class Job:
        optimizer: Sgd | Adam
"""

KNOWN = [
    "with open('run.yaml') as f:\n    result = yaml.safe_load(f)",
    "result = yaml.load(Path('merged.yaml').read_text(), Loader=yaml.FullLoader)",
    "result = json.load(open(os.path.join(os.path.dirname(__file__), 'run.json')))",
    "result = json.loads((Path(__file__).resolve().parents[0] / 'run.json').read_text())",
    "with (Path('conf').parent / 'run').with_suffix('.toml').open('rb') as f:\n"
    "    result = tomllib.load(f)",
    "result = yaml.safe_load(open(f'{Path.cwd()}/conf/../run.yaml').read())",
    "result = yaml.safe_load(open('twice.yaml'))",
    "result = json.load(open('run.json'))\njson.dumps(result)\nyaml.dump(result)",
    "result = dict(**OmegaConf.load('run.yaml')), {**OmegaConf.create('a: 1')}",
    "cfg = OmegaConf.load('run.yaml')\nresult = len(cfg), [e for e in cfg], dict(cfg.items())",
    "cfg = OmegaConf.create({'a': 1})\nresult = isinstance(cfg, DictConfig), isinstance(cfg, dict)",
    "cfg = OmegaConf.create({'a': [2, 3]})\ncfg.a.append(4)\nresult = tuple(cfg.a)",
    "cfg = OmegaConf.create({'a': 1, 'b': {'c': '${a}'}})\nnew = copy.deepcopy(cfg)\nnew.a = 2\n"
    "result = cfg.b.c, new.b.c",
    """
    @dataclass
    class Open:
        width: int = MISSING
    result = OmegaConf.to_object(OmegaConf.merge(Open, {'width': '8'}))
    """,
    "cfg = OmegaConf.load('run.yaml')\nOmegaConf.to_yaml(cfg)\nprint(cfg)\nresult = cfg.width",
    """
    def flat(config):
        found = {}
        for key, value in config.items():
            found.update(flat(value) if isinstance(value, DictConfig) else {key: value})
        return found
    cfg = OmegaConf.load('merged.yaml')
    result = flat(cfg), cfg.run.b
    """,
    "result = load_record(Run, 'run.toml', overrides=['rate=2'])",
    "result = read_record(Run, {'width': 8, 'other': 1})",
    "result = read_record(Run, OmegaConf.load('run.yaml'))",
    dedent(UNION) + "result = read_record(Job, {'optimizer': {'kind': 'sgd'}})",
    "result = instantiate({'_target_': 'layers.Norm', '_args_': [3]}, scale=4)",
]


@pytest.mark.parametrize("script", KNOWN)
def test_the_values_are_those_of_the_real_reader(project, script):
    assert project(script).judged() == "known"


@pytest.mark.parametrize(
    ("script", "arguments"),
    [
        (task("instantiate(cfg.model, depth=3)"), ["width=32"]),
        (task("cfg.width"), ["--config-name", "other", "hydra.run.dir=out"]),
        (task("cfg.model.depth", STORED), ["model=big", "model.depth='12'"]),
    ],
)
def test_hydra_calls_the_task_with_its_config(project, script, arguments):
    assert project(script).judged(*arguments) == "known"


SET_STRUCT = "cfg = OmegaConf.load('run.yaml')\nOmegaConf.set_struct(cfg, True)\n"
REFUSED = [
    ("yaml.safe_load(open('rnu.yaml'))", "", 'Did you mean "run.yaml"?', None),
    ("json.load(open(sys.argv[1]))", "rnu.json", 'Did you mean "run.json"?', None),
    ("yaml.safe_load(open('broken.yaml'))", "", "is not valid YAML", ("broken.yaml", 2)),
    ("json.load(open('broken.json'))", "", "is not valid JSON", ("broken.json", 1)),
    ("tomllib.load(open('broken.toml', 'rb'))", "", "is not valid TOML", ("broken.toml", 2)),
    ("OmegaConf.load('twice.yaml')", "", '"a" appears twice', ("twice.yaml", 2)),
    (SET_STRUCT + "cfg.merge_with_cli()", "widht=8", 'mean "width"', ("widht=8", 1)),
    ("OmegaConf.create({'ab': 1, 'c': '${abb}'}).c", "", 'mean "ab"', ("main", 13)),
    (task("0"), "model=smal", 'mean "small"', ("model=smal", 1)),
    (task("0"), "model.widht=8", 'mean "width"', ("model.widht=8", 1)),
    (task("0"), "--width=8", "unrecognized arguments", None),
    (task("cfg.data"), "", '"data" is ???', ("conf/config.yaml", 5)),
    (task("dict(**cfg)"), "", '"data" is ???', ("conf/config.yaml", 5)),
    (task("0", STORED), "model=big model.depth=1.5", "declared as int", ("model.depth=1.5", 1)),
    ("instantiate({'_target_': 'layers.Nrom'})", "", 'mean "Norm"', ("main", 13)),
    ("load_record(Run, ['run.json', 'merged.yaml'])", "", 'no field "base"', ("merged.yaml", 1)),
    ("load_record(Run, 'run.yaml', overrides=sys.argv[1:])", "rat=1", 'mean "rate"', ("rat=1", 1)),
    ("read_record(Run, {'width': 1.5})", "", "declared as int, and is given 1.5", ("main", 13)),
    (
        dedent(UNION) + "read_record(Job, {'optimizer': {'kind': 'adm'}})",
        "",
        '"adam"',
        ("main", 24),
    ),
]


@pytest.mark.parametrize(("script", "line", "words", "place"), REFUSED)
def test_what_a_reader_refuses_is_reported_with_its_place(project, script, line, words, place):
    made = project(script + "\nresult = 0")
    assert isinstance(made.run(*line.split()), BaseException)
    first = made.follow(*line.split()).refusals[0]
    assert first.code is Code.CONFIG_VALUE
    assert words in f"{first.problem} {first.fix}"
    assert (first.origin and (first.origin.module.name, first.origin.line)) == place


@pytest.mark.parametrize(
    "script",
    [
        "OmegaConf.load('run.yaml').widht",
        "OmegaConf.load('run.yaml')['widht']",
        SET_STRUCT + "with open_dict(cfg):\n    cfg.depth = 1\ncfg.widht = 1",
    ],
)
def test_a_key_that_the_code_misspells_is_a_runtime_error(project, script):
    made = project(script + "\nresult = 0")
    assert isinstance(made.run(), AttributeError | KeyError)
    [refusal] = made.follow().refusals
    assert (refusal.code, refusal.fix) == (Code.RUNTIME_ERROR, 'Did you mean "width"?')


SILENT = [
    "try:\n    OmegaConf.load('run.yaml').depth\nexcept AttributeError:\n    pass",
    "try:\n    OmegaConf.load('local.yaml')\nexcept FileNotFoundError:\n    pass",
    "if os.path.exists('local.yaml'):\n    OmegaConf.load('local.yaml')",
    "Path('new.json').write_text('1')\nresult = json.load(open('new.json'))",
    "with open('run.json', 'w') as f:\n    f.write('2')\nresult = json.load(open('run.json'))",
    "os.chdir('conf')\nresult = yaml.safe_load(open('other.yaml'))",
    "result = yaml.safe_load(open(os.environ.get('NO_SUCH_NAME', 'run.yaml')))",
    "f = open('run.yaml')\nf.readlines()\nresult = yaml.safe_load(f)",
    "cfg = OmegaConf.create({'a': {'b': 1}})\neval('lambda c: c.a.update(b=2, z=3)')(cfg)\n"
    "result = cfg.a.b, cfg.a.z",
    "cfg = OmegaConf.create()\nif os.getpid():\n    cfg.a = 1\nresult = cfg.a",
    "cfg = OmegaConf.create({'a': 1})\ndel cfg['a']\nresult = cfg.get('a', 2)",
    "cfg = OmegaConf.create({'a': 1})\nsetattr(cfg, chr(98), 2)\nresult = cfg.a, cfg.b",
    "cfg = OmegaConf.create({'a': 1})\ndel cfg.a\nresult = 'a' in cfg",
    "OmegaConf.register_new_resolver('twice', lambda n: 2 * n, replace=True)\n"
    "result = OmegaConf.create({'a': '${twice:4}'}).a",
    """
    @dataclass(frozen=True)
    class Lax:
        __pydantic_config__ = {"extra": "ignore"}
        width: int
    result = load_record(Lax, "run.yaml")
    """,
    task("cfg.model.depth", "import registry"),
]
REGISTRY = """
    from hydra.core.config_store import ConfigStore
    ConfigStore.instance().store(group="model", name="huge", node={"depth": 96})
"""


@pytest.mark.parametrize("script", SILENT)
def test_a_look_alike_that_runs_is_silent(project, script):
    made = project("result = 0\n" + dedent(script), **{"registry.py": REGISTRY})
    assert made.judged("model=huge") in ("known", "vague")


@pytest.mark.parametrize(
    "script",
    [
        task("cfg.data"),
        task("cfg.seed"),
        task("cfg.added.later"),
        task("OmegaConf.to_container(cfg)['added']"),
        "result = [OmegaConf.load('local.yaml')]",
        "result = [OmegaConf.merge({'a': 1}, OmegaConf.from_cli()).b]",
        "result = [read_record(Run, {}).width]",
    ],
)
def test_what_a_command_line_may_yet_give_is_unknown(project, script):
    followed = project(script).follow(is_whole=False)
    assert (followed.result, followed.refusals) == ([LOST], [])


@pytest.mark.parametrize(
    ("script", "arguments", "place"),
    [
        ("result = [yaml.safe_load(open('run.yaml'))['width']]", [], ("run.yaml", 3)),
        ("result = [json.load(open('run.json'))['width']]", [], ("run.json", 3)),
        ("result = [tomllib.load(open('run.toml', 'rb'))['width']]", [], ("run.toml", 3)),
        ("result = [load_record(Run, 'run.yaml').width]", [], ("run.yaml", 3)),
        (task("instantiate(cfg.model).norm.size"), [], ("conf/config.yaml", 4)),
        (task("cfg.model.width"), ["width=8"], ("width=8", 1)),
    ],
)
def test_a_size_knows_its_line_or_its_argument(project, script, arguments, place):
    [size] = project(script).follow(*arguments).value.content.items
    assert (size.origin.what, size.origin.module.name, size.origin.line) == ('"width"', *place)


@pytest.mark.parametrize("kind", ["int", "float", "bool", "str", "tuple[int, int] | None"])
def test_a_model_of_pydantic_refuses_what_the_real_one_does(project, kind):
    made = project(f"""
        class Config(pydantic.BaseModel):
            a: {kind}
        Config(**OmegaConf.from_cli())
        result = 0
        """)
    for word in ("3", "1", "2.5", "2.0", "large", "'8'", "'1.0'", "true", "'Yes'"):
        assert made.judged(f"a={word}") in ("known", "found"), word


def test_a_missing_file_of_data_is_no_mistake(project):
    script = "json.load(open('statistics.json')), yaml.safe_load(open('data/about.yaml'))"
    assert project(script).follow().refusals == []


def test_a_shape_finding_names_the_line_and_the_argument(tmp_path):
    script = "import hydra, jax.numpy as jnp" + task("jnp.ones(cfg.a) @ jnp.ones(cfg.b)")
    files = {"train.py": script, "conf/config.yaml": "b: 4\na: 4\n"}
    assert launch(tmp_path, files).findings == ()
    [finding] = launch(tmp_path, files, "b=5").findings
    assert '4 is from "a" on line 2 of conf/config.yaml' in finding.message
    assert '5 is from "b" on the command line' in finding.message


def _doubling(form):
    return "k0: &k0 {a: 1}\n" + "".join(form.format(n + 1, n) + "\n" for n in range(40))


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        ("yaml.safe_load", _doubling("k{0}: &k{0} [*k{1}, *k{1}]")),
        ("yaml.safe_load", _doubling("k{0}: &k{0} {{<<: [*k{1}, *k{1}]}}")),
        ("yaml.safe_load", "a: &a [*a]"),
        ("yaml.safe_load", "[" * 10_000 + "]" * 10_000),
        ("yaml.safe_load", "!!python/object/apply:os.getpid []"),
        ("json.load", "[" * 10_000 + "]" * 10_000),
        ("tomllib.load", "a." * 10_000 + "a = 1"),
        (
            "(lambda f: OmegaConf.load(f).k40)",
            "k0: ''\n" + "".join(f"k{n + 1}: ${{k{n}}}${{k{n}}}\n" for n in range(40)),
        ),
    ],
    ids=range(8),
)
def test_a_config_that_is_past_a_limit_is_unknown(project, reader, text):
    followed = project(f"result = {reader}(open('large'))", large=text).follow()
    assert (followed.result, followed.refusals) == (LOST, [])


def test_no_parser_is_imported_before_a_config_is_read():
    program = """
import sys
from substrax._analysis.libraries import table
table.every_row()
assert {"yaml", "omegaconf", "hydra", "pydantic"}.isdisjoint(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
