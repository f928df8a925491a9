"""Writes `docs/rules.md` with its table and the analysis's rules made from their files."""

from substrax._analysis.api import RULES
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
    """The sections of the rules that need mypy are written in the page itself."""
    old = (ROOT / "docs/rules.md").read_text("utf-8")
    written = old[old.index("## ") : old.index(f"## {RULES[0].CODE}\n")]
    rows = "".join(f"| [`{code}`](#{code}) | {meaning} |\n" for code, meaning in MEANINGS.items())
    table = f"# Rules\n\n| Code | Means |\n|---|---|\n{rows}"
    return table + _INTRODUCTION + written + "\n".join(map(_section, RULES))


if __name__ == "__main__":
    (ROOT / "docs/rules.md").write_text(page(), "utf-8")
