"""What substrax finds in a model and in its mutants."""

import sys
from collections import Counter

from substrax._analysis.api import analyse
from substrax._analysis.project import environments
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Search
from tests.benchmarks.mutants.scratch import DRIVER, lay_out, with_driver_appended
from tests.benchmarks.mutants.tables import Score

# These are about code that runs, and so neither find a mutant nor are refuted by a run.
_RUNNING = ("key-reuse", "array-broadcast")


class _Project:
    def __init__(self, model, folder):
        self.model, self.folder, self.files = model, lay_out(model, folder), Files()
        self.faults = set()

    def report(self, name, path, text, **options):
        """On the module `name`, when the model's file holds `text`."""
        self.files.overlay(str(self.folder / self.model.path), text.encode())
        installed = [str(each.folder) for each in self.model.dependencies]
        folders = [*installed, *sys.path[1:]]
        search = Search(self.files, [], environments.of_folders(folders, is_fallback=False))
        source = self.files.source(name, str(self.folder / path))
        report = analyse(
            source, search.finder(str(self.folder)), search.versions(source.path), **options
        )
        self.faults.update(f"{path}:{each.span.line}: {each.message}" for each in report.faults)
        return report

    def findings(self, text):
        """Those of the model's file, and those of the driver."""
        modules = (self.model.module, self.model.path), ("driver", DRIVER)
        found = [self.report(name, path, text).findings for name, path in modules]
        return [[each for each in findings if each.code not in _RUNNING] for findings in found]


def score(sample, folder):
    project = _Project(sample.model, folder)
    own, driven = project.findings(sample.model.text)
    mutated = [project.findings(each.text) for each in sample.mutants]
    facts = _facts(project, sample.array_lines)
    return Score(
        with_driver=[_has_more(a + b, own + driven) for a, b in mutated],
        alone=[_has_more(a, own) for a, _ in mutated],
        false_alarms=[f"{each.path}:{each.span.line}: {each.message}" for each in own + driven],
        known=[bool(line) and all(map(_is_known, line)) for line in facts],
        reasons=[reason for line in facts for reason in _reasons(line)],
        faults=sorted(project.faults),
    )


def _has_more(findings, unchanged):
    def places(findings):
        return Counter((each.path, each.span.line, each.code) for each in findings)

    return bool(places(findings) - places(unchanged))


def _facts(project, lines):
    model = project.model
    report = project.report(model.module, model.path, with_driver_appended(model), with_facts=True)
    return [[each for each in report.facts if each.span.line == line] for line in lines]


def _is_known(fact):
    return fact.shape is not None and "?" not in fact.shape and "..." not in fact.shape


def _reasons(facts):
    if not facts:
        return {"no fact: not reached, or not taken for an array"}
    return {each.reason or "no reason given" for each in facts if not _is_known(each)}
