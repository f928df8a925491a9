"""Fourier transforms, filters and images."""

from substrax._analysis.domain import dims, promotion, sizes
from substrax._analysis.domain.dims import Dims, show
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import ONE, Size
from substrax._analysis.domain.values import Array, Value
from substrax._analysis.libraries.arrays.signatures import INEXACT, by_text, checked, described
from substrax._analysis.libraries.rows import Arguments, Row, Rule

_FFT, _SIGNAL = ("numpy.fft", "jax.numpy.fft"), ("jax.scipy.signal",)
_TWO = sizes.exactly(2)


def _transformed(call: Arguments, axes: list[int], lengths: Dims | None) -> Value:
    array = call.array("a")
    if not axes or not array.dims:
        raise Unsure
    shape, places = dims.located(array.dims, axes, call.name)
    if len(set(places)) < len(places) or (lengths is not None and dims.rank(lengths) != len(axes)):
        raise Unsure
    new = [dims.size(each) for each in lengths or [shape[place] for place in places]]
    if any((sizes.number_of(each) or 0) < 0 for each in new):
        raise Unsure
    new[-1] = _last_length(call.function, new[-1], is_given=lengths is not None)
    changed = dict(zip(places, new, strict=True))
    return Array(tuple(changed.get(i, dim) for i, dim in enumerate(shape)), INEXACT, array.library)


def _last_length(function: str, length: Size | None, *, is_given: bool) -> Size | None:
    if function.startswith(("rfft", "ihfft")):
        return sizes.add(sizes.floor_divide(length, _TWO), ONE)
    if function.startswith(("irfft", "hfft")) and not is_given:
        return sizes.multiply(sizes.subtract(length, ONE), _TWO)
    return length


def _along_one(call: Arguments) -> Value:
    if call.has("n") and not isinstance(call.get("n"), Size):
        # It may be `None`.
        return _transformed(call, [call.number("axis", -1)], (None,))
    return _transformed(
        call, [call.number("axis", -1)], (call.size("n"),) if call.has("n") else None
    )


def _along_many(call: Arguments) -> Value:
    lengths = call.shape("s") if call.has("s") else None
    if call.has("axes"):
        return _transformed(call, call.numbers("axes"), lengths)
    if call.function.endswith("2"):
        return _transformed(call, [-2, -1], lengths)
    count = dims.known_rank(call.array("a").dims)
    if lengths is not None and dims.rank(lengths) != count:
        raise Unsure
    return _transformed(call, [*range(count)], lengths)


def _resize(call: Arguments) -> Value:
    image, target = call.array("image"), call.shape("shape")
    if dims.ranks_differ(image.dims, target):
        problem = f"{call.name} cannot turn {show(image.dims)} into {show(target)}"
        raise dims.wrong_rank(problem, "Give a size for every axis, the batch too", image.dims)
    if dims.rank(target) is not None:
        call.learn("image", (None,) * len(target))
    elif dims.rank(image.dims) is not None:
        target = dims.merged(target, (None,) * len(image.dims))
    return Array(target, promotion.NUMERIC, image.library)


def _filter(*modes: str) -> Rule:
    """The first mode is the default."""
    lengths = {"full": "m+n-1", "same": "m|n", "valid": "m|n-m&n+1"}
    return by_text("mode", {e: described(f"a: m, v: n -> {lengths[e]} :number") for e in modes})


_SIGNAL_FILTER = by_text(
    "mode",
    {
        "full": described("a: m, b: n -> m+n-1", "a: m p, b: n q -> m+n-1 p+q-1"),
        "same": described("a: m, b: n -> ?", "a: m p, b: n q -> ? ?"),
        "valid": described("a: m, b: n -> m|n-m&n+1", "a: m p, b: n q -> m|n-m&n+1 p|q-p&q+1"),
    },
)

ROWS = (
    Row("fft ifft rfft irfft hfft ihfft", "a n axis norm", _along_one, _FFT),
    Row("fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn", "a s axes norm", _along_many, _FFT),
    Row("fftshift ifftshift", "x axes", checked("x: ... -> ... :same"), _FFT),
    Row("fftfreq", "n d * dtype", checked("-> n"), _FFT),
    Row("rfftfreq", "n d * dtype", checked("-> n/2+1"), _FFT),
    Row("dct idct", "a|x type n axis norm", _along_one, ("jax.scipy.fft",)),
    Row("dctn idctn", "a|x type s axes norm", _along_many, ("jax.scipy.fft",)),
    Row("fft", "x fft_type fft_lengths", checked("-> *"), ("jax.lax",)),
    Row("bartlett blackman hamming hanning kaiser", "M beta", checked("-> M")),
    Row("convolve", "a v mode", _filter("full", "same", "valid")),
    Row("correlate", "a v mode", _filter("valid", "same", "full")),
    Row("convolve correlate", "a|in1 b|in2 mode method", _SIGNAL_FILTER, _SIGNAL),
    Row("convolve2d correlate2d fftconvolve", "a|in1 b|in2 mode", _SIGNAL_FILTER, _SIGNAL),
    Row("detrend", "data axis type bp", checked("data: ... -> ..."), _SIGNAL),
    Row("welch csd istft", "* **", checked("-> * :number, *"), _SIGNAL),
    Row("stft", "* **", checked("-> ?, ?, *"), _SIGNAL),
    Row("resize", "image shape method antialias", _resize, ("jax.image",)),
    Row("scale_and_translate", "image shape * **", _resize, ("jax.image",)),
    Row(
        "map_coordinates",
        "input coordinates order mode cval",
        described("coordinates: n *x -> * :number"),
        ("jax.scipy.ndimage",),
    ),
)
