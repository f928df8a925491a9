"""A record's field has an annotation that cannot read back equal.

A class is a [record](records.md) if it sets `__pydantic_config__`, or is given to a function of
`substrax.records`: directly, as `cls`, through `functools.partial`, or through a function bound to
`Record`. Other dataclasses are left alone.

The finding is on the field's line if its class is in the module being checked. Otherwise it is at
that module's first call, with the path to the field and the place where it is defined.

```python
from collections.abc import Sequence
from dataclasses import dataclass

from substrax.records import read_record


@dataclass(frozen=True)
class Wrong:
    widths: Sequence[int]  # finds: record-field


@dataclass(frozen=True)
class Right:
    widths: tuple[int, ...]


read_record(Wrong, {"widths": [64]})
read_record(Right, {"widths": [64]})
```
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from substrax._analysis.finding import Claim
from substrax._spec.codes import Code

CODE = Code.RECORD_FIELD

if TYPE_CHECKING:
    from substrax._analysis.classes.records import Records


def claims(records: "Records") -> Iterator[Claim]:
    return records.claims(CODE)
