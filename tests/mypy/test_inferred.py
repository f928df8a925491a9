"""The plugin hands the rules the classes that only mypy can infer."""

from tests.support import checkers

PROJECT = {
    "kinds.py": """
        from dataclasses import dataclass
        from typing import Annotated
        from pydantic import PlainValidator
        Key = Annotated[bytes, PlainValidator(bytes.fromhex)]
        @dataclass(frozen=True)
        class Run:
            key: Key
        class Log:
            seen: list[int]
        def logs() -> list[Log]: return []
    """,
    "main.py": """
        from kinds import Run, logs
        from substrax.records import dump_record
        from substrax.typing import CheckpointState
        def save(runs: list[Run]) -> None:
            for _, run in enumerate(runs):
                dump_record(run)
                dump_record(run)
        class Trainer:
            def __init__(self) -> None:
                self.losses = max([[0.0]], key=len)
            def step(self) -> None:
                self.losses.clear()
            def get_state(self) -> CheckpointState:
                return {"seen": max(logs(), key=id).seen, "losses": list(self.losses)}
            def set_state(self, state: CheckpointState) -> None:
                print(state)
    """,
}


def test_each_is_reported_once_and_follows_edits_in_every_mode(modes):
    checkers.write(modes.folder, PROJECT)
    modes.check()
    for name, right, wrong, line, code in [
        ("kinds.py", "PlainValidator(bytes.fromhex)", "'a note'", 6, "record-field"),
        ("kinds.py", "list[int]", "set[int]", 14, "checkpoint-value"),
        ("main.py", "list(self.losses)}", "self.losses}", 14, "checkpoint-shared"),
    ]:
        modes.edit(name, right, wrong, [("main.py", line, code)])
        assert checkers.run("substrax", "check", cwd=modes.folder).returncode == 0
        modes.edit(name, wrong, right)
