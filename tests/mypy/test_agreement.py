import json
import random

import pytest

from substrax.records import UnsupportedAnnotationError, dump_record, read_record
from tests.support import checkers, generate

COUNT = 600


@pytest.mark.parametrize(
    "postponed", ["", "from __future__ import annotations\n"], ids=["eager", "postponed"]
)
def test_the_plugin_accepts_exactly_what_reads_back_equal(tmp_path, postponed):
    rng = random.Random(len(postponed))
    kinds = [*generate.LEAVES, *generate.BAD_LEAVES, *(generate.kind(rng) for _ in range(COUNT))]
    source = postponed + generate.source_of(kinds)
    # A module for each call would be slow, and one module says each thing once. So the calls
    # carry ignore comments, and mypy tells which of them were needed.
    calls = [
        f"read_record(R{i}, {{}})  # type: ignore[record-field, record-frozen]\n"
        for i in range(len(kinds))
    ]
    header = "from records import *\nfrom substrax.records import read_record\n"
    checkers.write(
        tmp_path,
        {
            "records.py": source,
            "calls.py": header + "".join(calls),
            "mypy.ini": checkers.PLUGIN_CONFIG,
        },
    )
    found = checkers.mypy(tmp_path, "calls.py", "--warn-unused-ignores")
    assert {each.code for each in found} == {"unused-ignore"}
    accepted = {
        each.line - 3
        for each in found
        if "[" not in each.message.replace("[record-field, record-frozen]", "")
    }

    module = generate.imported(source, f"agreement_records{len(postponed)}")
    for index, kind in enumerate(kinds):
        cls = getattr(module, f"R{index}")
        if index not in accepted:
            with pytest.raises(UnsupportedAnnotationError):
                read_record(cls, {})
                pytest.fail(f"only the plugin refuses {kind.annotation}")
            continue
        for _ in range(5):
            record = cls(eval(kind.value(rng), vars(module)))
            read_back = read_record(cls, json.loads(json.dumps(dump_record(record))))
            assert read_back == record, kind.annotation
            assert type(read_back.value) is type(record.value), kind.annotation
    assert COUNT / 4 < len(accepted) < COUNT
