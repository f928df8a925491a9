import json
import math
import random
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated, Literal

import jsonschema
import pytest
import yaml
from pydantic import AfterValidator, ValidationError

from substrax.records import (
    UnsupportedAnnotationError,
    dump_record,
    load_record,
    read_record,
    record_schema,
    save_record,
)
from substrax.typing import JsonValue
from tests.records.configs import Adam, Config, Layer, Sgd
from tests.support import generate


@pytest.fixture
def load(tmp_path):
    def load(text, suffix="yaml", cls=Config):
        path = tmp_path / f"run.{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_record(cls, path)

    return load


TEXTS = [
    *("no", "off", "On", "True", "2024-01-02", "12:30", "1.10", "007", "0x1F", "1e3", "1_000"),
    *(".inf", "NaN", "None", "=", "<<", "2024-01-02 03:04:05"),
]


@pytest.mark.parametrize(
    ("annotation", "written", "value"),
    [
        *((str, text, text) for text in TEXTS),
        *((float, text, float(text)) for text in ("3e-4", "1E3", "-.5", "1.", "1_000.5", "inf")),
        *((int, text, int(text, 0)) for text in ("100_000", "+3", "0x10", "0o17", "-0")),
        *((bool, text, True) for text in ("True", "TRUE", "yes", "on")),
        (bool, "off", False),
        (int, "007", 7),
        (float, "-.inf", -math.inf),
        (float, "!!float 1", 1.0),
        (int | None, "None", None),
        (int | None, "", None),
        (str | None, "~", None),
        (str | None, "'null'", "null"),
        (str | None, "1.10", "1.10"),
        (int | str, "007", "007"),
        (int | str, "!!str 7", "7"),
        (bool | str, "no", "no"),
        (Literal["on", "off", "1.10"], "1.10", "1.10"),
        (Literal["off"] | bool, "off", "off"),
        (Literal[1, "auto"], "1", 1),
        (Decimal, "1.10", Decimal("1.10")),
        (date, "2024-01-02", date(2024, 1, 2)),
        (dict[int, str], "{1: 2}", {1: "2"}),
        (dict[str, int], "{no: 1, 1.10: 2}", {"no": 1, "1.10": 2}),
        (tuple[str, int], "[1, 1]", ("1", 1)),
        (Annotated[str, AfterValidator(str.upper)], "1e3", "1E3"),
        (JsonValue, "[no, 3e-4, true, null, 007, 1:30]", ["no", 3e-4, True, None, "007", "1:30"]),
    ],
    ids=str,
)
def test_an_unquoted_word_is_read_by_its_field(load, holding, annotation, written, value):
    assert repr(load(f"value: {written}\n", cls=holding(annotation)).value) == repr(value)


SAME = {
    "yaml": "# é\nname: café\noptimizer:\n  kind: sgd\n  rate: 3e-4\nwidths:\n- 8\n",
    "YML": "---\n{name: café, optimizer: {kind: sgd, rate: 3e-4}, widths: [8,]}\n---\n",
    "toml": '"$schema"="a"\nname = "café"\nwidths = [8]\n[optimizer]\nkind = "sgd"\nrate = 3e-4\n',
}


@pytest.mark.parametrize("suffix", SAME)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_read_as_editors_save_them(load, suffix, encoding):
    content = SAME[suffix].replace("\n", "\r\n").encode(encoding)
    assert load(content, suffix) == Config("café", optimizer=Sgd("sgd", 3e-4), widths=(8,))


def test_anchors_and_merge_keys(load):
    text = "layers:\n- &a {width: &n 1, name: *n}\n- &b {width: 2, <<: *a}\n- <<: [*b, *a]\n"
    assert load(text).layers == (Layer(1, "1"), Layer(2, "1"), Layer(2, "1"))
    assert load("# nothing yet\n") == Config()


def test_the_dates_of_toml(load):
    config = load("name = 2024-01-02\nday = 2024-01-02\nstart = 2024-01-02 03:00:00Z\n", "toml")
    assert (config.name, config.day) == ("2024-01-02", date(2024, 1, 2))
    assert config.start == datetime(2024, 1, 2, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    ("suffix", "text", "says"),
    [
        ("yaml", "name: a\nsteps: 1\nname: b", r'"name" appears twice.*line 3'),
        ("yaml", "head: {<<: {}, <<: {}}", r"Write <<: \[\*a, \*b\]"),
        ("yaml", "\nname: !!python/object/apply:os.getcwd []", r"name\n.*!!python/object.*line 2"),
        ("yaml", "head: !include a.yaml", "!include"),
        ("yaml", "free: &a [*a]", "inside its own anchor"),
        ("yaml", "free: *a", "has no anchor"),
        ("yaml", "name: a\n---\nname: b", "second document.*line 2"),
        ("yaml", "head:\n\twidth: 1", "line 2.*spaces"),
        ("yaml", "name: {{ name }}", "quote a value"),
        ("yaml", "\nname: \x01", "control characters.*line 2"),
        ("yaml", b"\nname: caf\xe9", "line 2 is not UTF-8"),
        ("yaml", "head:\n\xa0\xa0width: 1", "no-break space.*line 2"),
        ("yaml", "name:\xa0a\nsteps: 1", "Line 1 has a no-break space"),
        ("toml", "name = \u201ca\u201d", "curly quote"),
        ("yaml", "name:", "quote it"),
        ("yaml", "steps: 010", "octal"),
        ("yaml", "steps: 1e5", "no exponent"),
        ("yaml", "steps: 12:30", "valid integer"),
        ("yaml", "clip: 1e999", "valid number"),
        ("yaml", "clip: '3e-4'", "without quotes"),
        ("yaml", "clip: ${rate}", "OmegaConf"),
        ("yaml", "optimizer:\n  kind: sgd\n\n  rate: x", r"valid number \(line 4\)"),
        ("yaml", "layers:\n- width: 1\n- name: a", r"required \(line 3\)"),
        ("yaml", "free: &a\n  width: x\nhead:\n  <<: *a", r"integer \(line 2\)"),
        ("yaml", "\nstep: 1", r'did you mean "steps"\? \(line 2\)'),
        ("yaml", "head: {width: 1, $schema: a}", "Unexpected"),
        ("toml", "steps = 1\nsteps = 2\n", "twice.*line 2"),
        ("toml", "name = run", "line 1.*quotes"),
        ("toml", "name = 1.10", "quote it"),
        ("toml", "name = 12:30:00", "quote it"),
        ("toml", 'note = """\n[a]\n"""\n"widths" = [\n 1.5, # ]\n "x"]', r"line 5(?s:.*)line 6"),
        ("toml", "[[layers]]\nwidth = 1\n[[layers]]\n\nwidth = 'x'", r"integer \(line 5\)"),
        ("toml", "free = {a = [[1], {}]}\noptimizer.rate = true", r"number \(line 2\)"),
        ("json", '{"name": "a",\n "layers": [{"width": 1},\n {"width": []}]}', r"\(line 3\)"),
        ("json", '{"name": "a" // b\n}', "a comment.*line 1"),
        ("json", '{\n"name": "a",\n"name": "b"}', "2 times.*line 2"),
        ("json", '/* b */ {"name": "a"}', "a comment"),
        ("json", '{"name": "a", # b\n}', "a comment"),
        ("json", '{"name": "a",\n}', "trailing comma"),
        ("json", '{"widths": [1, ]}', "trailing comma"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_names_the_file_the_line_and_the_cause(load, suffix, text, says):
    with pytest.raises(ValidationError, match=rf"Config in .*run\.{suffix}(?s:.*){says}"):
        load(text, suffix)


@pytest.mark.parametrize("suffix", ["yaml", "toml"])
def test_json_under_another_suffix_still_opens(load, suffix):
    record = Config("\x7f\u2028", clip=math.inf, free={"k" * 2000: [-math.inf, 1e-07]})
    assert load(json.dumps(dump_record(record), indent=2, ensure_ascii=False), suffix) == record


def test_a_schema_key_is_allowed_by_the_reader_and_by_the_schema():
    data = {"$schema": "run.schema.json", "steps": 3}
    assert read_record(Config, data) == Config(steps=3)
    jsonschema.validate(data, record_schema(Config))


@pytest.mark.parametrize("suffix", ["yaml", "toml"])
def test_awkward_text_reads_back_equal(tmp_path, suffix):
    texts = [*TEXTS, "", "~", "089", " a", "a\n\nb ", "\x85\u2028\ufeff\0\r", "😀: #", "a " * 99]
    record = Config(optimizer=Adam(), free={text: [text] for text in texts}, clip=1e-07)
    path = tmp_path / f"run.{suffix}"
    save_record(record, path)
    assert load_record(Config, path) == record
    assert suffix == "toml" or yaml.safe_load(path.read_bytes()) == dump_record(record)


@pytest.mark.parametrize("suffix", ["yaml", "toml"])
def test_generated_records_read_back_equal_or_are_refused_by_name(tmp_path, suffix):
    rng = random.Random(suffix)
    kinds = [*generate.LEAVES, *(generate.kind(rng) for _ in range(200))]
    module, path = (
        generate.imported(generate.source_of(kinds), f"records_in_{suffix}"),
        tmp_path / f"a.{suffix}",
    )
    compared = 0
    for index, kind in enumerate(kinds):
        cls = getattr(module, f"R{index}")
        try:
            record_schema(cls)
            save_record(record := cls(eval(kind.value(rng), vars(module))), path)
        except UnsupportedAnnotationError:
            continue
        except ValidationError as error:
            assert (suffix, error.errors()[0]["type"]) == ("toml", "toml_value")
            continue
        read_back = load_record(cls, path)
        assert (read_back, type(read_back.value)) == (record, type(record.value)), kind.annotation
        compared += 1
    assert compared > 80


def test_what_toml_cannot_hold_is_refused_by_name(tmp_path, refusals, holding):
    path = tmp_path / "run.toml"
    save_record(Config(), path)
    record = replace(Config(), steps=2**63, free={"a": [None]})
    assert refusals(save_record, record, path) == [
        ("toml_value", ("steps",)),
        ("toml_value", ("free", "a", 0)),
    ]
    assert refusals(save_record, holding(int | None)(None), path) == [("toml_value", ("value",))]
    assert load_record(Config, path) == Config()


_UNDER_A_CAP = """
import resource, sys
from dataclasses import make_dataclass
from pydantic import ValidationError
from substrax.records import load_record
from substrax.typing import JsonValue
resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sys.argv[1:]:
    try:
        load_record(make_dataclass("Run", [("a0", JsonValue)], frozen=True), path)
    except ValidationError as error:
        print(error.errors()[0]["type"])
"""


def _chain(first, later, count):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {later.replace('*', f'*a{n}')}\n" for n in range(count)
    )


def test_what_is_past_a_limit_is_refused_within_a_cap_on_memory_and_time(tmp_path):
    cases = {
        "laughs.yaml": (_chain("[1]", "[*, *, *, *]", 40), "too_many_aliases"),
        "merges.yaml": (_chain("{a: 1}", "{<<: [*, *]}", 60), "too_many_aliases"),
        "long.yaml": (_chain("x" * 2**20, f"[{'*, ' * 5000}]", 1), "too_many_aliases"),
        "stacked.yaml": (_chain("1", "[" * 100 + "*" + "]" * 100, 50), "recursion_loop"),
        "flow.yaml": ("a0: " + "[" * 10**6, "recursion_loop"),
        "block.yaml": ("- " * 10**6, "recursion_loop"),
        "tag.yaml": ("a0: !!python/object/apply:time.sleep [99]", "yaml_tag"),
        "twice.yaml": ("a0: 1\n" * 10**6, "duplicate_key"),
        "large.yaml": ("- 1\n" * (2**22 + 1), "file_too_large"),
        "arrays.toml": ("a0 = " + "[" * 10**6, "recursion_loop"),
        "dots.toml": ("a0" + ".a" * 10**6 + " = 1", "recursion_loop"),
        "table.toml": ("[a0" + ".a" * 10**6 + "]", "recursion_loop"),
    }
    for name, (text, _) in cases.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-c", _UNDER_A_CAP, *cases]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.stdout.split() == [error for _, error in cases.values()], result.stderr


@pytest.mark.parametrize("suffix", ["yaml", "toml"])
def test_nesting_up_to_the_limit_reads_back(tmp_path, suffix):
    free = 1
    for level in range(249):
        free = {"a": free} if level > 5 else [free]
    save_record(Config(free=free), tmp_path / f"a.{suffix}")
    assert load_record(Config, tmp_path / f"a.{suffix}").free == free


def test_json_loads_no_other_library(tmp_path):
    program = (
        "import sys, dataclasses, substrax.records as r\n"
        "c = dataclasses.make_dataclass('C', [('a', int)], frozen=True)\n"
        "r.save_record(c(1), 'a.json'); r.load_record(c, 'a.json', overrides=['a=2'])\n"
        "print({'yaml', 'tomli_w', 'tomllib', 'numpy', 'jax'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"set()\n"


def _mixed(rng, depth):
    kind = rng.choice([int, list, dict, dict]) if depth else int
    items = [] if kind is int else [_mixed(rng, depth - 1) for _ in range(rng.randrange(5))]
    if kind is dict:
        return dict(zip(rng.sample(["z", "a", "a.b", "", "1", "é"], 6), items, strict=False))
    return items if kind is list else rng.choice([1, "a\n", 0.5, True])


@pytest.mark.parametrize("suffix", ["json", "yaml", "toml"])
def test_a_dictionary_keeps_its_order(tmp_path, suffix):
    rng, path = random.Random(0), tmp_path / f"run.{suffix}"
    for _ in range(100):
        record = Config(layers=(Layer(1),), free=_mixed(rng, 4))
        save_record(record, path)
        assert repr(load_record(Config, path)) == repr(record)


def test_toml_keeps_headers_where_the_order_allows(tmp_path, holding):
    record = holding(dict[str, Layer | int])({"a": Layer(1), "b": 2, "c": Layer(3)})
    save_record(record, tmp_path / "a.toml")
    assert (tmp_path / "a.toml").read_text() == (
        '[value]\na.width = 1\na.name = ""\nb = 2\n\n[value.c]\nwidth = 3\nname = ""\n'
    )
