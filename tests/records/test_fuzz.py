"""Whatever a file holds, it is read or refused with a `ValidationError`."""

import json
import random

import pytest
from pydantic import ValidationError

from substrax.records import dump_record, load_record
from tests.support import generate

PIECES = [*b'{}[]",:\\-.e0', 0, 0xFF, 0xC3]
WORDS = [b"NaN", b"1e999", b"9" * 5000, b'"\\ud800"', b"[" * 300, b"null", b"\xef\xbb\xbf", b"-0"]


def damaged(rng, content):
    start = rng.randrange(len(content))
    filling = rng.choice([b"", bytes([rng.choice(PIECES)]), rng.choice(WORDS), content[start:]])
    return content[:start] + filling + content[start + rng.randrange(4) :]


@pytest.mark.parametrize("seed", range(2))
def test_damaged_files(tmp_path, seed):
    rng, path, read, refused = random.Random(seed), tmp_path / "run.json", 0, 0
    for cls, _, make in generate.supported_records(seed, 100, f"fuzzed_records{seed}"):
        for _ in range(30):
            data = generate.mutated(rng, dump_record(make())) if rng.random() < 0.5 else None
            content = json.dumps(data or dump_record(make())).encode()
            path.write_bytes(content if data else damaged(rng, content))
            try:
                assert isinstance(load_record(cls, path), cls)
                read += 1
            except ValidationError as error:
                assert "run.json" in str(error)
                refused += 1
    assert read > 50 and refused > 500
