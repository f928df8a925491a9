"""Writes `docs/rules.md` from the files of the rules."""

import importlib

from substrax._spec.codes import MEANINGS
from tests.support.checkers import ROOT

_INTRODUCTION = """
In the examples, `# finds:` marks the line that is reported. To turn a rule off, name its code in
[`ignore`](checking.md#settings).

"""


def _section(rule):
    summary, _, text = rule.__doc__.strip().partition("\n\n")
    assert summary == f"{MEANINGS[rule.CODE]}."
    return f"## {rule.CODE}\n\n{text}\n"


def page():
    names = (f"substrax._analysis.rules.{code.name.lower()}" for code in MEANINGS)
    rows = "".join(f"| [`{code}`](#{code}) | {meaning} |\n" for code, meaning in MEANINGS.items())
    table = f"# Rules\n\n| Code | Means |\n|---|---|\n{rows}"
    return (
        table + _INTRODUCTION + "\n".join(_section(importlib.import_module(each)) for each in names)
    )


if __name__ == "__main__":
    (ROOT / "docs/rules.md").write_text(page(), "utf-8")
