"""The record of einops."""

from substrax._analysis.libraries.einops import operations
from substrax._analysis.libraries.package import Package

PACKAGE = Package(
    {"einops": operations.ROWS},
    homes={r"einops\.(?:einops|packing)": "einops"},
    errors=("einops.",),
)
