"""What a failed import hides is unknown, and unknown is silent."""

# pyright: basic
from dataclasses import dataclass

from not_installed import Config, Mixin, frozen  # type: ignore[import-not-found]  # pyright finds: reportMissingImports

from substrax.records import read_record

type Configs = list[Config]


class Derived(Mixin):  # type: ignore[misc]
    size: int


@frozen
class Decorated:
    size: int


@dataclass(frozen=True)
class Run:
    config: Config
    configs: Configs
    by_config: dict[Config, int]
    either: Config | str
    derived: Derived
    decorated: Decorated
    raw: bytes  # finds: record-field


read_record(Run, {})
read_record(Config, {})
read_record(Decorated, {})
