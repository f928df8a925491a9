"""A partition or an axis name does not fit the mesh or the array.

A `PartitionSpec` names an axis that the mesh lacks, uses one twice, has more entries than the
array has axes, or splits a size that does not divide. Or a collective such as `psum` is over a
name that no `pmap`, `vmap` or `shard_map` around it binds.

```python
import jax
from jax.sharding import NamedSharding, PartitionSpec

mesh = jax.make_mesh((1,), ("data",))
wrong = NamedSharding(mesh, PartitionSpec("batch"))  # finds: sharding-spec
right = NamedSharding(mesh, PartitionSpec("data"))
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.SHARDING_SPEC


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
