"""A shape or dtype annotation is malformed.

The annotation would raise when Python evaluates it. [Arrays](arrays.md#shapes) has the forms.

```python
from substrax.arrays import NDArray, Shape

type Wrong = NDArray[Shape["batch dim"]]  # finds: array-spec
type Right = NDArray[Shape["batch", "dim"]]
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import mismatches
from substrax._analysis.rules.placing import Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_SPEC


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return mismatches.findings(CODE, recording, recorder)
