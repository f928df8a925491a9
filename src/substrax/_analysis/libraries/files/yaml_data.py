"""YAML, through PyYAML's own parser. This is imported only once a config is read."""

import re
from enum import Enum, auto
from typing import Any

import yaml

from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.files.data import DEEPEST, MOST_VALUES, Datum, Spot
from substrax._spec.words import Word

_LIBRARY: Any = yaml  # Its stubs leave the nodes and the loaders' methods untyped.
_TAG = "tag:yaml.org,2002:"
_SCALARS = frozenset(_TAG + name for name in ("null", "bool", "int", "float", "str"))
_WITH_EXPONENT = re.compile(r"[-+]?\d+(_\d+)*(\.[\d_]*)?[eE][-+]?\d+", re.ASCII)


class Dialect(Enum):
    """Who decides what a word without quotes means."""

    PYYAML = auto()
    OMEGACONF = auto()
    """`1e-3` is a number, a date is text, and no key may come twice."""
    RECORDS = auto()
    """Its field does, so it is left a `Word`. No key may come twice."""
    CUSTOM = auto()
    """The program has taught PyYAML other words, so what looks like text may be anything."""


class _Reader:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self._loader, self._dialect = _LIBRARY.SafeLoader(text), dialect

    def document(self, spot: Spot) -> Datum:
        node = self._loader.get_single_node()
        if node is None:
            return Datum(None, spot.origin())
        self._check_keys(node, spot)
        return self._datum(node, spot, node)

    def _check_keys(self, node: Any, spot: Spot) -> None:
        """Before any mapping is merged into another, which repeats keys rightly."""
        if node.id == "scalar" or self._dialect in (Dialect.PYYAML, Dialect.CUSTOM):
            return
        seen: set[str] = set()
        pairs: list[Any] = node.value if node.id == "mapping" else [(None, e) for e in node.value]
        for key, value in pairs:
            if getattr(key, "tag", None) == f"{_TAG}str":
                if key.value in seen:
                    origin = spot.under(key.value).origin(key.start_mark.line + 1)
                    problem = f'The key "{key.value}" appears twice in one mapping'
                    raise Refusal(problem, "Keep one of them", origin)
                seen.add(key.value)
            self._check_keys(value, spot)

    def _datum(self, node: Any, spot: Spot, at: Any) -> Datum:
        return Datum(self._content(node, spot), spot.origin(at.start_mark.line + 1))

    def _content(self, node: Any, spot: Spot) -> object:
        if node.id == "scalar":
            return self._scalar(node)
        if node.tag == f"{_TAG}seq" and node.id == "sequence":
            return [self._datum(e, spot.under(index), e) for index, e in enumerate(node.value)]
        if node.tag != f"{_TAG}map" or node.id != "mapping":
            return NotImplemented
        self._loader.flatten_mapping(node)
        keys = [self._key(key) for key, _ in node.value]
        if any(key is NotImplemented for key in keys):
            return NotImplemented
        pairs = zip(keys, node.value, strict=True)
        return {key: self._datum(value, spot.under(str(key)), at) for key, (at, value) in pairs}

    def _key(self, node: Any) -> object:
        if node.id != "scalar":
            return NotImplemented
        is_text = self._dialect is Dialect.RECORDS or (
            self._dialect is Dialect.CUSTOM and node.tag == f"{_TAG}str"
        )
        return node.value if is_text else self._scalar(node)

    def _scalar(self, node: Any) -> object:
        # An anchor or a tag before it makes the node longer than its text.
        written = node.start_mark.buffer[node.start_mark.pointer : node.end_mark.pointer]
        is_word = node.style is None and not re.match(r"(&\S+\s+)?!", written)
        if is_word and self._dialect is Dialect.RECORDS:
            return Word(node.value)
        if is_word and self._dialect is Dialect.CUSTOM and node.tag == f"{_TAG}str":
            return NotImplemented
        if is_word and self._dialect is Dialect.OMEGACONF:
            if node.tag == f"{_TAG}timestamp":
                return node.value
            if _WITH_EXPONENT.fullmatch(node.value):
                return float(node.value.replace("_", ""))
        try:
            return self._loader.construct_object(node) if node.tag in _SCALARS else NotImplemented
        except (ValueError, LookupError):
            return NotImplemented


def _check_size(text: str, loader: type) -> None:
    """Counts what the aliases stand for, and never builds it."""
    anchors: dict[str, tuple[int, int]] = {}
    opened: list[tuple[str, int, list[int]]] = []
    total = 0
    for event in _LIBRARY.parse(text, loader):
        size, height = 0, 0
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor or ""] = MOST_VALUES, 0  # It may hold itself.
            opened.append((event.anchor or "", total, [0]))
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start, heights = opened.pop()
            height = max(heights) + 1
            anchors[anchor] = total - start, height
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchors.get(event.anchor or "", (1, 0))
        elif isinstance(event, yaml.ScalarEvent):
            size = 1
        total += size
        if total > MOST_VALUES or len(opened) + height > DEEPEST:
            raise Unsure
        if opened:
            opened[-1][2].append(height)


def parse(text: str, spot: Spot, dialect: Dialect) -> Datum:
    try:
        _check_size(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except _LIBRARY.MarkedYAMLError as error:
        raise _malformed(text, error, spot) from None
    except (yaml.YAMLError, UnicodeError):
        raise Unsure from None
    try:
        return _Reader(text, dialect).document(spot)
    except yaml.YAMLError:
        raise Unsure from None


def _malformed(text: str, error: Any, spot: Spot) -> Refusal | Unsure:
    """PyYAML's two parsers differ a little, and the program may use either."""
    try:
        _check_size(text, yaml.SafeLoader)
    except yaml.YAMLError:
        origin = spot.origin(error.problem_mark.line + 1)
        fix = "Check its indentation, brackets and quotes"
        return Refusal(f'"{spot.source.name}" is not valid YAML: {error.problem}', fix, origin)
    return Unsure()
