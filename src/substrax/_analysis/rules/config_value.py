"""A key, option or value is refused by what reads the config.

The command line and the config files of a [launch](plan.md) are read as the script's own
library would read them. The message gives the nearest name, and the file and line or the argument.

```python
import argparse

import jax.numpy as jnp

parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=64)
right = jnp.ones(parser.parse_args(["--width", "128"]).width)
wrong = parser.parse_args(["--widht", "128"])  # finds: config-value
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.CONFIG_VALUE


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
