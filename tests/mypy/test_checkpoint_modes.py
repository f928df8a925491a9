from tests.support import checkers

PROJECT = {
    "base.py": """
        from typing import Any
        class Base:
            def __init__(self) -> None:
                self.step = 0
                self.tag: str = ""
                self.losses: list[float] = []
            def advance(self) -> None:
                self.step += 1
            def get_state(self) -> dict[str, Any]:
                return {"step": self.step}
    """,
    "middle.py": """
        from base import Base
        class Middle(Base):
            pass
    """,
    "main.py": """
        from middle import Middle
        from substrax.typing import CheckpointState
        class Trainer(Middle):
            def get_state(self) -> CheckpointState:
                return {**super().get_state(), "tag": self.tag, "losses": self.losses}
            def set_state(self, state: CheckpointState) -> None:
                self.step = state["step"]
                print(state["tag"], state["losses"])
        class Late(Middle):
            def set_state(self, state: CheckpointState) -> None:
                self.step = state["step"]
    """,
}


def test_edits_to_a_base_class_in_another_module(modes):
    checkers.write(modes.folder, PROJECT)
    modes.check()
    for right, wrong, marks in [
        ('{"step":', '{"count":', [(7, "key"), (6, "unread"), (11, "key"), (10, "unread")]),
        ("self.step += 1", "self.step += 1; self.epoch = 1", [(3, "unsaved"), (9, "unsaved")]),
        ("self.step += 1", "self.losses.append(1)", [(5, "shared"), (9, "unsaved")]),
        ('self.tag: str = ""', 'self.tag: bytes = b""', [(5, "value")]),
    ]:
        modes.edit(
            "base.py", right, wrong, [("main.py", n, f"checkpoint-{code}") for n, code in marks]
        )
        modes.edit("base.py", wrong, right)


def test_a_base_class_gains_a_state(modes):
    checkers.write(
        modes.folder, {"base.py": "class Base:\n    pass\n", "middle.py": PROJECT["middle.py"]}
    )
    counter = """
        from middle import Middle
        class Counter(Middle):
            n = 0
            def add(self) -> None:
                self.n += 1
    """
    checkers.write(modes.folder, {"main.py": counter})
    modes.check()
    methods = (
        "from substrax.typing import CheckpointState as State\n"
        "class Base:\n"
        "    def get_state(self) -> State: return {}\n"
        "    def set_state(self, state: State) -> None: pass\n"
    )
    modes.edit(
        "base.py", "class Base:\n    pass\n", methods, [("main.py", 3, "checkpoint-unsaved")]
    )
