"""Findings as the protocol's diagnostics."""

from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types

from substrax._analysis.finding import Finding, Related, Span
from substrax._server.checker import Checked, Checker
from substrax._server.documents import Document

SOURCE = "substrax"
_RULES = Path(__file__).with_name("rules.md").as_uri()

type Published = dict[str, list[types.Diagnostic]]
"""By the URI of a file or of a cell."""


def _related(checker: Checker, related: Related) -> types.DiagnosticRelatedInformation:
    if document := checker.open_at(related.path):
        source = checker.current(document).source
        text = source.place(related.line).text.encode(errors="replace")
        line, start = related.line, len(text) - len(text.lstrip())
        location = document.location(source, Span(line, start, line, len(text)))
    else:
        start_of_line = types.Position(related.line - 1, 0)
        whole_line = types.Range(start_of_line, types.Position(related.line, 0))
        location = types.Location(Path(related.path).as_uri(), whole_line)
    return types.DiagnosticRelatedInformation(location, related.message)


def of_a_finding(checker: Checker, checked: Checked, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=checked.document.location(checked.source, finding.span).range,
        message=f"{finding.message}\n{finding.fix}" if finding.fix else finding.message,
        severity=types.DiagnosticSeverity.Error,
        code=finding.code,
        code_description=types.CodeDescription(f"{_RULES}#{finding.code}"),
        source=SOURCE,
        related_information=[_related(checker, each) for each in finding.related] or None,
    )


def nothing(document: Document) -> Published:
    return {part.uri: [] for part in document.parts}


def of_findings(checker: Checker, checked: Checked, findings: Sequence[Finding]) -> Published:
    found = nothing(checked.document)
    for each in findings:
        part = checked.document.parts[checked.document.part_at(checked.source, each.span.line)]
        found[part.uri].append(of_a_finding(checker, checked, each))
    return found


def of_wrong_settings(document: Document, problem: str) -> Published:
    found, start = nothing(document), types.Position(0, 0)
    for part in document.parts[:1]:
        message, warning = f"Nothing is checked: {problem}", types.DiagnosticSeverity.Warning
        found[part.uri] = [
            types.Diagnostic(types.Range(start, start), message, warning, source=SOURCE)
        ]
    return found
