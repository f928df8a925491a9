"""The findings do not depend on how mypy is run."""

import pytest

from tests.support import checkers

PROJECT = {
    "kinds.py": """
        import enum
        from typing import Annotated
        from pydantic import Field, PlainValidator
        class Mode(enum.Enum):
            FAST = "fast"
        Key = Annotated[bytes, PlainValidator(bytes.fromhex)]
        type Rate = float
    """,
    "stage.py": """
        from dataclasses import dataclass
        from kinds import Key, Mode, Rate
        @dataclass(frozen=True)
        class Stage:
            mode: Mode
            rate: Rate
            key: Key
            size: int
    """,
    "run.py": """
        from dataclasses import dataclass
        from stage import Stage
        @dataclass(frozen=True)
        class Run:
            stages: list[Stage]
    """,
    "main.py": """
        from run import Run
        from substrax.records import dump_record, read_record
        def first() -> Run:
            return read_record(Run, {})
        dump_record(first())
        def local() -> None:
            import dataclasses
            @dataclasses.dataclass(frozen=True)
            class Local:
                size: int
            dump_record(Local(1))
    """,
    "settings.py": """
        from dataclasses import dataclass
        from run import Run
        from substrax.records import UNKNOWN_FIELDS_REFUSED
        @dataclass(frozen=True)
        class Settings:
            __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
            run: Run
    """,
}


def both(code):
    return [("main.py", 4, code), ("settings.py", 7, code)]


def test_edits_to_a_nested_record_in_another_module(modes):
    checkers.write(modes.folder, PROJECT)
    modes.check()
    found = modes.edit("stage.py", "size: int", "size: bytes", both("record-field"))
    assert found[0].message == (
        'Record field "Run.stages[].size" is "bytes", which JSON cannot carry back '
        "(defined at stage.py:8)"
    )
    for name, right, wrong, code in [
        ("stage.py", "size: int", "size: bytes", None),
        ("stage.py", "size: int", "size: int\n    added: complex", "record-field"),
        ("stage.py", "frozen=True", "frozen=False", "record-frozen"),
        ("kinds.py", '"fast"', "(1, 2)", "record-field"),
        ("kinds.py", "Rate = float", "Rate = complex", "record-field"),
        ("kinds.py", "PlainValidator(bytes.fromhex)", "Field(title='k')", "record-field"),
    ]:
        if code is not None:
            modes.edit(name, right, wrong, both(code))
        modes.edit(name, wrong, right)


BESIDE_PYDANTIC = """
    from dataclasses import dataclass
    import pydantic
    from substrax.records import read_record
    class Model(pydantic.BaseModel):
        size: int
    @dataclass(frozen=True)
    class Run:
        model: Model  # finds: record-field
    @pydantic.dataclasses.dataclass
    class Mutable:  # finds: record-frozen
        size: int
    read_record(Run, {})
    read_record(Mutable, {})
    Model(size=1, other=2)  # finds: call-arg
"""


@pytest.mark.parametrize(
    "plugins", ["substrax.mypy, pydantic.mypy", "pydantic.mypy, substrax.mypy"]
)
def test_beside_pydantics_plugin(tmp_path, plugins):
    config = f"[mypy]\nplugins = {plugins}\n[pydantic-mypy]\ninit_forbid_extra = True\n"
    checkers.write(tmp_path, {"main.py": BESIDE_PYDANTIC, "mypy.ini": config})
    assert checkers.places(checkers.mypy(tmp_path, ".")) == checkers.marked(tmp_path)
    without = checkers.mypy(tmp_path, ".", "--disable-error-code", "record-field")
    assert [each.code for each in without] == ["record-frozen", "call-arg"]
