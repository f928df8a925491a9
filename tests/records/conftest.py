from dataclasses import make_dataclass

import pytest
from pydantic import ValidationError


@pytest.fixture
def holding():
    """Makes a record type with one field, `value`."""
    return lambda annotation: make_dataclass("Holder", [("value", annotation)], frozen=True)


@pytest.fixture
def refusals():
    """Calls a function that must raise, and gives the type and path of each error."""

    def call(function, *arguments):
        with pytest.raises(ValidationError) as caught:
            function(*arguments)
        assert str(caught.value)
        return [(each["type"], each["loc"]) for each in caught.value.errors()]

    return call
