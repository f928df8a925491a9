"""Which functions are tests, by the rules with which unittest and pytest collect them."""

from pathlib import PurePath

from substrax._analysis.domain.values import Name
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.libraries import table

_TEST_FILES = ("test_*.py", "*_test.py", "tests/*.py", "test/*.py")
"""Those that pytest finds by itself, and those that it is pointed to."""


def is_a_test(function: Function) -> bool:
    """A method of a `TestCase`, or one of pytest's tests or fixtures."""
    owner = function.owner
    lineage = owner.lineage if isinstance(owner, Class) else ()
    bases = (base.name for each in lineage for base in each.bases if isinstance(base, Name))
    if any(each in table.package_of(each).test_cases for each in bases):
        return True
    is_collected = any(map(PurePath(function.source.path).match, _TEST_FILES))
    if not is_collected and "pytest" not in function.source.imports:
        return False
    is_a_test = owner.name.startswith("Test") if owner else function.name.startswith("test")
    return is_a_test or "pytest.fixture" in function.decorators
