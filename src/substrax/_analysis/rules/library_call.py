"""A call is refused or ignored by its library, whatever the sizes.

A shape that holds a tuple is one such call.
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.LIBRARY_CALL


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
