"""An array's dtype cannot be right.

None of the dtypes that an array can have is one that is needed, or a path is given to a plain
function for an array.

```python
import numpy as np

from substrax.arrays import NDArray, Shape

type Pixels = NDArray[Shape["*", "*"], np.uint8]


def wrong(image: Pixels) -> Pixels:
    return image / 2  # finds: array-dtype


def right(image: Pixels) -> Pixels:
    return image // 2
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import mismatches
from substrax._analysis.rules.placing import Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_DTYPE


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return mismatches.findings(CODE, recording, recorder)
