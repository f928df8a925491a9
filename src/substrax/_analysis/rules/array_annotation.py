"""A jaxtyping annotation that nothing enforces disagrees with the code.

Without `@jaxtyped`, `@beartype` or `@typechecked`, an annotation is only a claim. A value does not
fit it, or a line would fail if it were true. The program may well run, so the finding is given
once, on the annotation, and names that line. What the code computes is believed over the claim.

```python
from jaxtyping import Array, Float


def wrong(x: Float[Array, "n d"]) -> Float[Array, "n"]:  # finds: array-annotation
    return x.sum(axis=1, keepdims=True)


def right(x: Float[Array, "n d"]) -> Float[Array, "n 1"]:
    return x.sum(axis=1, keepdims=True)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.places import Module, Site
from substrax._analysis.finding import Finding, Home, Related
from substrax._analysis.rules import mismatches
from substrax._analysis.rules.placing import Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_ANNOTATION


def _finding(event: Event[Mismatch], annotation: Site, reader: Module) -> Finding:
    mismatch, place = event.about, event.site.origin("").place(annotation.module)
    if mismatch.declared_at and mismatch.declared_at.holds(annotation):
        message = f"This annotation does not fit the code {place}. {mismatch.problem}"
        fix = "Correct the annotation, or else the value"
    else:
        sizes = "some sizes" if mismatch.is_about_names else "all"
        message = (
            f"The code {place} fails for {sizes} that this annotation allows. {mismatch.problem}"
        )
        fix = f"Correct the annotation. If it is right: {mismatch.fix}"
    own = annotation if annotation.module is reader else event.sites[0]
    related = (Related(event.site.module.path, event.site.span.line, mismatch.problem),)
    finding = Finding(reader.path, own.span, CODE.value, message, fix, tuple(own.lines), related)
    if own is annotation:
        return finding
    written = Related(annotation.module.path, annotation.span.line, "The annotation")
    home = Home(annotation.module.path, annotation.span)
    return finding._replace(related=(written, *related), home=home)


def _disputed(recording: Recording) -> dict[object, tuple[Site, Event[Mismatch]]]:
    """By annotation. A line that fails on computed values as well is itself what is wrong."""
    failing = {each.site.start for each in mismatches.computed(recording)}
    found: dict[object, tuple[Site, Event[Mismatch]]] = {}
    for event in sorted(mismatches.sure(recording), key=lambda e: (len(e.calls), e.site.start)):
        if (annotation := event.about.rests_on) and event.site.start not in failing:
            found.setdefault(annotation.start, (annotation, event))
    return found


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    for start, (annotation, event) in _disputed(recording).items():
        is_ours = annotation.module is recording.module
        if is_ours or start not in _disputed(recorder(annotation.module)):
            yield _finding(event, annotation, recording.module)
