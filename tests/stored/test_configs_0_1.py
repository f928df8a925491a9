"""`configs_0_1` was written by release 0.1. Every later release must read it, so never rewrite it.

That release left `${...}` and `???` unquoted in YAML, and moved a TOML table behind its scalars.
"""

import math
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict

import pytest
from pydantic import AfterValidator, BaseModel, ValidationError

from substrax.records import CustomValidated, load_record
from substrax.typing import JsonValue

FOLDER = Path(__file__).with_name("configs_0_1")


class Pair(NamedTuple):
    text: str
    size: int


class Options(TypedDict):
    text: str
    size: NotRequired[int]


class Service(BaseModel):
    address: str


@dataclass(frozen=True)
class Shell:
    command: str
    kind: Literal["shell"] = "shell"
    length: int = field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "length", len(self.command))


@dataclass(frozen=True)
class Wait:
    kind: Literal["wait"]


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    steps: tuple[Shell | Wait, ...]
    checked: Annotated[Shell, AfterValidator(lambda shell: shell)]
    service: CustomValidated[Service]
    pair: Pair
    options: Options
    by_number: dict[int, str]
    free: JsonValue
    note: str | None
    day: date
    price: Decimal
    rate: float = 1e-3
    resume: Path | None = None


RUN = Run(
    "???",
    Path("runs/${rate}"),
    (Shell("echo ${HOME} " * 20 + "é"), Wait("wait"), Shell("a\n${b}\n"), Shell("${a}: #b")),
    Shell("${oc.env:USER}"),
    Service(address="${host}"),
    Pair("${a}", 1),
    {"text": "\\${a}"},
    {1: "???"},
    {
        "table": {"${key}": "${value}"},
        "texts": ["???", "${a}", "None", "none", "1e-400", "x:1"],
        "mixed": ["???", {}, [], "${a}"],
        "numbers": [5e-324, 0.1 + 0.2, 1e22, 0.0, -math.inf],
    },
    "None",
    date(2024, 2, 29),
    Decimal("1E-400"),
)


@pytest.mark.parametrize("suffix", ["yaml", "toml", "json"])
def test_a_saved_config_opens_whole(suffix):
    assert load_record(Run, FOLDER / f"run.{suffix}") == RUN


def test_it_opens_with_the_line_ends_of_windows_and_with_overrides(tmp_path):
    path = tmp_path / "run.yaml"
    path.write_text((FOLDER / "run.yaml").read_text("utf-8"), "utf-8", newline="\r\n")
    assert load_record(Run, path, overrides=["rate=2"]) == replace(RUN, rate=2.0)
    with pytest.raises(ValidationError, match=r"1 validation error.*\nnote\n.*OmegaConf"):
        load_record(Run, path, overrides=["note=${name}"])


@pytest.mark.parametrize(
    ("saved", "typed"),
    [
        ("rate: 0.001\n", ""),
        ("rate: 0.001\n", "rate: 1e-3\n"),
        ("rate: 0.001\n", "rate: 0.001  # tuned\n"),
        ("rate: 0.001\nresume: null\n", "resume: null\nrate: 0.001\n"),
        ("  kind: shell\n", ""),
    ],
)
def test_a_file_that_it_could_not_have_saved_is_taken_as_typed(tmp_path, saved, typed):
    path = tmp_path / "run.yaml"
    path.write_text((FOLDER / "run.yaml").read_text("utf-8").replace(saved, typed, 1), "utf-8")
    with pytest.raises(ValidationError, match=r"folder\n.*OmegaConf"):
        load_record(Run, path)
