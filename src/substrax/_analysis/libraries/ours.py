"""The record of substrax itself."""

from substrax._analysis.libraries.files import records
from substrax._analysis.libraries.package import Package

PACKAGE = Package(
    {"Configs": records.ROWS},
    homes={
        r"substrax\.(arrays|records)\._[a-z]\w+": r"substrax.\1",
    },
)
