"""The shape rules as mypy runs them."""

from substrax.mypy.shapes import digests
from tests.support import checkers

PROJECT = {
    "settings.py": """
        def describe() -> str:
            return "small"
        WIDTH = 3
    """,
    "kinds.py": """
        from substrax.arrays import NDArray, Shape
        Pair = NDArray[Shape[2]]
    """,
    "parts/__init__.py": "from parts.weights import weights as weights",
    "parts/weights.py": """
        import numpy as np
        from settings import WIDTH
        def weights():
            return np.ones((WIDTH, 2))
    """,
    "head.py": """
        from kinds import Pair
        def use(x: Pair) -> None: ...
    """,
    "main.py": """
        import numpy as np
        from head import use
        from parts import weights
        def run() -> None:
            use(np.ones(3) @ weights())
            np.ones(2) + np.ones(3)  # type: ignore[array-shape]
    """,
}


def test_findings_follow_edits_to_other_modules_in_every_mode(modes):
    checkers.write(modes.folder, PROJECT)
    modes.check()
    wrong = [("main.py", 5, "array-shape")]
    [found] = modes.edit("settings.py", "3", "4", wrong)
    assert found.message.endswith('3 is from "ones" on line 5, and 4 is from "WIDTH" in settings')
    modes.edit("parts/weights.py", "(WIDTH, 2)", "(WIDTH - 1, 2)")
    modes.edit("kinds.py", "[2]", "[5]", wrong)
    modes.edit("main.py", "weights())", "weights() @ np.ones((2, 5)))")
    modes.edit("parts/weights.py", "2))", "7))", wrong)


def test_an_edit_inside_a_function_with_no_arrays_leaves_its_importers_fresh(tmp_path):
    checkers.write(tmp_path, PROJECT | {"mypy.ini": checkers.QUICK_CONFIG})
    assert checkers.mypy(tmp_path, ".", "--warn-unused-ignores") == []
    checkers.write(tmp_path, {"settings.py": PROJECT["settings.py"].replace("small", "large")})
    log = checkers.run("mypy", "-v", ".", "--warn-unused-ignores", cwd=tmp_path).stderr
    assert "Writing settings " in log
    assert "Writing main " not in log


def test_a_class_after_a_one_line_function_is_part_of_the_digest():
    text = b"def f(): ...\nclass Config:\n    dim: int\n    width = 3\n"
    assert digests.digest(text) != digests.digest(text.replace(b"3", b"4"))


def test_reveal_type_and_paths_beside_the_pydantic_plugin(tmp_path):
    config = checkers.QUICK_CONFIG.replace("substrax.mypy", "substrax.mypy, pydantic.mypy")
    config += "[pydantic-mypy]\ninit_typed = True"
    program = """
        from pathlib import Path
        import numpy as np
        from pydantic import BaseModel, validate_call
        from substrax.arrays import JaxArray, NDArray, Shape
        class Scan(BaseModel):
            volume: NDArray[Shape[3, 4], np.uint8]
            mask: JaxArray[Shape(3, 4)] | None = None
            count: int = 0
        @validate_call
        def opened(volume: NDArray[Shape[3, 4]]) -> None: ...
        def plain(volume: NDArray[Shape[3, 4]]) -> None: ...
        scan = Scan(volume=Path("a.zarr"), mask="a.zarr")
        opened(Path("a.zarr"))
        reveal_type(scan.volume.T)
        plain(Path("a.zarr"))  # finds: array-dtype
        Scan(volume=np.zeros((4, 3), np.uint8))  # finds: array-shape
        Scan(volume=[], count="1")  # finds: arg-type
        other: NDArray[Shape[3], missing]  # finds: name-defined
    """
    checkers.write(tmp_path, {"mypy.ini": config, "scan.py": program})
    result = checkers.run("mypy", "scan.py", cwd=tmp_path)
    checkers.assert_same(checkers.errors_in(result), checkers.marked(tmp_path))
    assert "scan.py:14: note: Revealed shape is (4, 3), and dtype is uint8" in result.stdout
