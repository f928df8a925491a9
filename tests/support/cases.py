"""Reads the files of `typecheck_cases` as modules, for the analysis to take in process."""

from substrax._analysis import versions
from substrax._analysis.api import analyse
from substrax._analysis.project import environments
from substrax._analysis.project.cache import Reports, Store
from substrax._analysis.project.disk import names_in
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Search, module_at
from substrax._analysis.project.source import Source
from tests.support.checkers import CASES

INSTALLED = versions.Versions(
    versions.installed(name for each in environments.own().folders for name in names_in(each))
)
"""The versions that the tests run, and so judge by."""


def sources_in(folder):
    """By module name, so that `.get` is a finder."""
    return {each.name: each for each in map(_source, sorted((CASES / folder).rglob("*.py")))}


def _source(path):
    relative, is_package = path.relative_to(CASES), path.stem == "__init__"
    parts = relative.parent.parts if is_package else relative.with_suffix("").parts
    return Source(".".join(parts), str(relative), path.read_text(encoding="utf-8"), is_package)


_SEARCH = Search(Files(), [str(CASES)], environments.own())


def report_on(name):
    """What the command would find in one file, with the installed libraries at hand."""
    module = module_at(_SEARCH.files, str(CASES / name), [str(CASES)])
    return Reports(_SEARCH, Store(None, "")).make(module, analyse).report
