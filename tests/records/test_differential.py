"""Against the plain recipe: `json.dumps`, then pydantic's strict JSON mode."""

import json
import random
import re

import jsonschema
import pytest
from pydantic import TypeAdapter, ValidationError

from substrax.records import dump_record, read_record, record_schema
from tests.support import generate

# The recipe reads these loosely (True for 1), or cannot read them at all.
_DELIBERATE = re.compile(r"Literal\[(1|True|Color)|Level|Access|Rate")


@pytest.fixture(scope="module")
def records():
    return list(generate.supported_records(seed=1, count=500, name="differential_records"))


def outcome(read, data):
    try:
        # The recipe reads the number 1.0 as Decimal("1"), which is equal.
        return re.sub(r"(Decimal\('\d+)\.0'", r"\1'", repr(read(data)))
    except ValidationError as error:
        return sorted((each["type"], tuple(map(str, each["loc"]))) for each in error.errors())


def test_reads_give_the_recipes_values_error_types_and_paths(records):
    rng, compared = random.Random(2), 0
    for cls, annotation, make in records:
        if _DELIBERATE.search(annotation):
            continue
        recipe = TypeAdapter(cls)
        for _ in range(30):
            data = dump_record(make())
            data = generate.mutated(rng, data) if rng.random() < 0.9 else data
            if "date" in annotation.lower() and re.search(r"'[-\d.E+]{1,6}'", str(data)):
                continue  # The recipe reads a bare number as seconds since 1970.
            ours = outcome(lambda each, c=cls: read_record(c, each), data)
            theirs = outcome(
                lambda each, r=recipe: r.validate_json(json.dumps(each), strict=True), data
            )
            if re.search("Union|Nested", annotation) and isinstance(theirs, list):
                # Members are named more briefly, and records are picked by their tag.
                assert isinstance(ours, list), (annotation, data)
                assert {path[:1] for _, path in ours} == {path[:1] for _, path in theirs}
            else:
                assert ours == theirs, (annotation, data)
            compared += 1
    assert compared > 5000


def test_dumps_give_the_recipes_values(records):
    for cls, annotation, make in records:
        record = make()
        # The recipe writes infinity as None in places, and a set in no fixed order.
        if "inf" not in repr(record) and "set[" not in annotation and "Box" not in annotation:
            expected = TypeAdapter(cls).dump_python(record, mode="json", warnings=False)
            assert json.dumps(dump_record(record)) == json.dumps(expected), annotation


def test_the_schema_agrees_with_the_reader(records):
    rng = random.Random(3)
    for cls, annotation, make in records:
        schema = record_schema(cls)
        jsonschema.Draft202012Validator.check_schema(schema)
        validator = jsonschema.Draft202012Validator(schema)
        assert validator.is_valid(dump_record(make())), annotation
        for _ in range(10):
            data = generate.mutated(rng, dump_record(make()))
            # To JSON Schema 1.0 is an integer, and it cannot list a flag's combinations.
            if not re.search(r"\d\.0\b|e\+", str(data)) and "Access" not in annotation:
                accepted = isinstance(outcome(lambda each, c=cls: read_record(c, each), data), str)
                assert validator.is_valid(data) == accepted, (annotation, data)
