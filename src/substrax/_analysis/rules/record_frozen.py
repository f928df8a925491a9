"""A record is not a frozen dataclass.

The same holds for the records inside a record.

```python
from dataclasses import dataclass

from substrax.records import dump_record


@dataclass
class Wrong:  # finds: record-frozen
    steps: int


@dataclass(frozen=True)
class Right:
    steps: int


dump_record(Wrong(10))
dump_record(Right(10))
```
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from substrax._analysis.finding import Claim
from substrax._spec.codes import Code

CODE = Code.RECORD_FROZEN

if TYPE_CHECKING:
    from substrax._analysis.classes.records import Records


def claims(records: "Records") -> Iterator[Claim]:
    return records.claims(CODE)
