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
    if mismatch.rival:
        other = mismatch.rival.origin("").place(annotation.module)
        message = f"This annotation and the one {other} disagree {place}. {mismatch.problem}"
        fix = "Correct one of the two"
    elif mismatch.declared_at and mismatch.declared_at.holds(annotation):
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


def _weakness(event: Event[Mismatch]) -> tuple[bool, int, tuple[str, int, int]]:
    return event.about.rival is not None, len(event.calls), event.site.start


def _disputed(recording: Recording) -> dict[object, tuple[Site, Event[Mismatch]]]:
    """By annotation. A line that fails on computed values as well is itself what is wrong."""
    failing = {each.site.start for each in mismatches.computed(recording)}
    found: dict[object, tuple[Site, Event[Mismatch]]] = {}
    for event in sorted(mismatches.sure(recording), key=_weakness):
        if (annotation := event.about.rests_on) and event.site.start not in failing:
            found.setdefault(annotation.start, (annotation, event))
    return found


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    own = _disputed(recording)

    def is_disputed(site: Site) -> bool:
        there = own if site.module is recording.module else _disputed(recorder(site.module))
        return site.start in there and not there[site.start][1].about.rival

    for annotation, event in own.values():
        # One that is reported for another reason explains why the two disagree.
        if event.about.rival and is_disputed(event.about.rival):
            continue
        if annotation.module is recording.module or not is_disputed(annotation):
            yield _finding(event, annotation, recording.module)
