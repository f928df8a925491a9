"""The record of optax, and its losses."""

from substrax._analysis.domain import dims, promotion
from substrax._analysis.domain.dims import Dims, show
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.values import Array, Library, Value
from substrax._analysis.libraries import optimizer_calls, optimizers
from substrax._analysis.libraries.arrays.reductions import reduced
from substrax._analysis.libraries.arrays.signatures import broadcasting, checked, described
from substrax._analysis.libraries.jax.package import PACKAGE as JAX
from substrax._analysis.libraries.numerics import indices
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments, Row, having, require_dtype
from substrax._spec import dtypes

_OPTAX = ("optax",)
_CTC = "logits logit_paddings labels label_paddings blank_id log_epsilon"
_SEQUENCES = "logits: b t k, logit_paddings: b t, labels: b n, label_paddings: b n"


def _loss(shape: Dims) -> Array:
    return Array(shape, dtypes.GROUPS["Inexact"], Library.JAX)


def _broadcast(call: Arguments) -> Dims:
    targets = call.array("b").dims if call.has("b") else ()
    return dims.broadcast(call.array("a").dims, targets, call.name)


def _of_equal_shapes(call: Arguments) -> Value:
    shape = call.array("a").dims
    if call.has("b"):
        fix = "It does not broadcast. Drop or add an axis of size 1"
        shape = dims.same(shape, call.array("b").dims, call.name, fix)
    return _loss(shape)


def _over_classes(call: Arguments) -> Value:
    axes = call.numbers("axis") if "axis" in call.given else [call.number("axis", -1)]
    return _loss(reduced(_broadcast(call), axes, call.name))


def _with_integer_labels(call: Arguments) -> Value:
    logits, labels = call.array("logits"), call.array("labels")
    batch = reduced(logits.dims, [call.number("axis", -1)], call.name)
    problem = f"{call.name} gets labels of shape {show(labels.dims)} for logits {show(logits.dims)}"
    fix = "Give one class number for each row. softmax_cross_entropy takes one-hot labels"
    if dims.ranks_differ(batch, labels.dims):
        raise dims.wrong_rank(problem, fix, labels.dims, logits.dims)
    require_dtype(labels, promotion.INTEGER, call.name, fix)
    if not call.has("where"):
        indices.check_along(
            call, "labels", logits.dims, call.number("axis", -1), indices.Effect.NAN
        )
    ranks = [dims.rank(each) for each in (batch, labels.dims)]
    blank = dims.UNKNOWN if ranks == [None, None] else (None,) * (ranks[0] or ranks[1] or 0)
    try:
        return _loss(
            dims.broadcast(dims.merged(batch, blank), dims.merged(labels.dims, blank), call.name)
        )
    except Mismatch as mismatch:
        raise Mismatch(problem, fix, *mismatch.sizes) from None


def _each(call: Arguments) -> Value:
    return _loss(_broadcast(call))


ROWS = having(
    Row("l2_loss squared_error", "a|predictions b|targets", _of_equal_shapes, _OPTAX),
    Row("huber_loss log_cosh", "a|predictions b|targets * delta", _each, _OPTAX),
    Row(
        "sigmoid_binary_cross_entropy sigmoid_focal_loss",
        "a|logits b|labels * alpha gamma",
        _each,
        _OPTAX,
    ),
    Row("softmax_cross_entropy", "a|logits b|labels axis where", _over_classes, _OPTAX),
    Row("safe_softmax_cross_entropy", "a|logits b|labels", _over_classes, _OPTAX),
    Row(
        "kl_divergence convex_kl_divergence generalized_kl_divergence "
        "kl_divergence_with_log_targets",
        "a|log_predictions b|targets|log_targets axis where",
        _over_classes,
        _OPTAX,
    ),
    Row(
        "cosine_similarity cosine_distance",
        "a|predictions b|targets * axis epsilon",
        _over_classes,
        _OPTAX,
    ),
    Row(
        "softmax_cross_entropy_with_integer_labels",
        "logits labels axis where",
        _with_integer_labels,
        _OPTAX,
    ),
    Row("smooth_labels", "a|labels alpha", _each, _OPTAX),
    Row(
        "hinge_loss perceptron_loss sparsemax_loss",
        "a|predictor_outputs|logits b|targets|labels",
        broadcasting("a b", "number"),
        _OPTAX,
    ),
    Row("poly_loss_cross_entropy", "a|logits b|labels epsilon axis where", _over_classes, _OPTAX),
    Row(
        "multiclass_hinge_loss multiclass_perceptron_loss multiclass_sparsemax_loss",
        "scores labels",
        described("scores: n k, labels: n -> n :number"),
        _OPTAX,
    ),
    Row(
        "triplet_margin_loss",
        "anchors positives negatives * norm_degree margin eps",
        described("anchors: ... n, positives: ... n, negatives: ... n -> ..."),
        _OPTAX,
    ),
    Row("ntxent", "embeddings labels temperature", checked("->"), _OPTAX),
    Row("ranking_softmax_loss", "logits labels * where weights", checked("->"), _OPTAX),
    Row("ctc_loss", _CTC, checked(f"{_SEQUENCES} -> b"), _OPTAX),
    Row("ctc_loss_with_forward_probs", _CTC, checked(f"{_SEQUENCES} -> b, t b n+1, t b n"), _OPTAX),
    Row(
        "dice_loss binary_dice_loss multiclass_generalized_dice_loss",
        "predictions targets * **",
        checked("-> *"),
        _OPTAX,
    ),
    broadcasts=True,
)

PACKAGE = Package(
    {"Losses": ROWS, "Optimizers": optimizers.ROWS},
    builds_on=[JAX],
    # A transformation is closures over pytrees of state, of which the rows know all that can be.
    internals=r"optax\.(?:transforms|contrib|_src\.(?:alias|transform|wrappers|combine|base))\b.*",
    homes={
        r"optax\.losses(?:\._\w+)?|optax\._src\.\w+": "optax",
    },
    refusals=optimizer_calls.REFUSALS,
)
