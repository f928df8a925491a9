"""Shows the analysis's findings through mypy."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from mypy import nodes, types
from mypy.errors import CompileError
from mypy.plugin import FunctionContext

from substrax._analysis.finding import Finding, Report
from substrax._analysis.project import cache, environments, queries
from substrax._analysis.project.checksums import version
from substrax._analysis.project.files import Files, digest_of
from substrax._analysis.project.modules import LIBRARIES, Module, Search, module_named
from substrax._analysis.project.source import Source
from substrax.mypy import _ahead, _internals, _names, _silencing
from substrax.mypy._build import Build

if TYPE_CHECKING:
    from substrax.mypy._handing import Handing

_DIGEST = "text@substrax"


class Adapter:
    """A module's findings depend on the text of others, where mypy follows only their types.

    `_freshness` sees to that for the cache. For the daemon, each module carries a digest of its
    text as a hidden variable, on which the modules that read it depend.
    """

    def __init__(self, build: Build, watch: Callable[[str], None]) -> None:
        self._build = build
        self._files = Files(build.read, watch)
        self._analysed: dict[Module, cache.Analysed] = {}
        self._handings: dict[str, Handing] = {}
        self._asked: dict[str, set[str]] = {}
        self._mentions: dict[str, bool] = {}

    @cached_property
    def _reports(self) -> cache.Reports:
        store = cache.Store(self._build.cache_folder, version())
        project, installed = self._build.search_folders()
        environment = environments.of_folders(installed, is_fallback=self._build.uses_our_python)
        search = Search(self._files, project, environment)
        # The daemon depends on the modules that were read, and would miss a new mention in others.
        search.assumes_mentions = self._build.serves_daemon
        return cache.Reports(search, store)

    @cached_property
    def _ahead(self) -> _ahead.Ahead:
        return _ahead.Ahead(self._reports)

    def digest(self, path: str) -> str:
        return self._files.digest(os.path.abspath(path))

    def said_of(self, name: str, path: str, asked: Sequence[str]) -> str:
        """A digest of all beside its own text that decides what we say of a module."""
        report = self._analyse(_module(name, path)).report
        # Paths are left out, so that mypy's cache can be moved with the project.
        findings = [(*each[1:6], [e[1:] for e in each.related]) for each in report.findings]
        said = [findings, report.revealed, report.faults, sorted(_silencing.ignored_in(path))]
        read = asked and self._reports.fingerprint(_module(name, path), asked)
        return digest_of(ascii([said, read]).encode())

    def asked_for_mypy(self, name: str) -> list[str]:
        return sorted(self._asked.get(name, ()))

    def mentions_records(self, tree: nodes.MypyFile) -> bool:
        if tree.path not in self._mentions:
            is_library = tree.fullname.partition(".")[0] in LIBRARIES or self._build.is_typeshed(
                tree
            )
            source = None if is_library else self._source(tree)
            self._mentions[tree.path] = bool(source and queries.mentions(source, queries.RECORDS))
        return self._mentions[tree.path]

    def _source(self, tree: nodes.MypyFile) -> Source:
        return self._files.source(tree.fullname, os.path.abspath(tree.path))

    @contextmanager
    def handing(self, api: _internals.Checker) -> "Generator[Handing | None]":
        """For the module that is being checked, if its errors are shown."""
        tree = _internals.current_module(api)
        if not self._build.shows_errors(tree):
            yield None
            return
        asked = self._asked.setdefault(tree.fullname, set())
        if tree.fullname not in self._handings:
            from substrax.mypy._handing import Handing

            finder = self._reports.search.finder(_module(tree.fullname, tree.path).root)

            def find(query: str) -> Source | None:
                asked.add(query)
                return finder(query)

            is_shown = self._build.always_shows_errors
            self._handings[tree.fullname] = Handing(self._source(tree), find, is_shown)
        try:
            yield self._handings[tree.fullname]
        except CompileError:
            raise
        except Exception as error:  # mypy would stop, and check nothing else.
            self._build.report((1, 0, 1, 0), [1], f"substrax failed to judge a type: {error!r}")
        if self._build.serves_daemon:
            _internals.depend_on(
                api, (), _digests_of({*asked} - {queries.declarations(tree.fullname)})
            )

    def on_parsed(self, tree: nodes.MypyFile) -> None:
        if self._build.is_daemon:
            self._add_probe(tree)
        elif self._build.works_alone and self._build.may_show_errors(tree.fullname, tree.path):
            self._ahead.expect(_module(tree.fullname, tree.path))

    def on_probe(self, ctx: FunctionContext) -> types.Type:
        self._check(_internals.current_module(ctx.api))
        return ctx.default_return_type

    def on_checked(self, tree: nodes.MypyFile) -> None:
        self._handings.pop(tree.fullname, None)
        if not _has_probe(tree):
            if self._build.is_daemon:
                self._add_probe(tree)
            self._check(tree)

    def _add_probe(self, tree: nodes.MypyFile) -> None:
        """The daemon calls `on_checked` too late for ignore comments, and not on a recheck."""
        function = _internals.builtin(self._build.modules, "function")
        if function and not _has_probe(tree) and self._may_be_read(tree):
            tree.defs.insert(
                0, _internals.new_probe(_names.ANALYSIS_PROBE, function, _internals.position(1, 0))
            )

    def _may_be_read(self, tree: nodes.MypyFile) -> bool:
        is_library = tree.fullname.partition(".")[0] in LIBRARIES
        return self._build.shows_errors(tree) or not (is_library or self._build.is_typeshed(tree))

    def _analyse(self, module: Module) -> cache.Analysed:
        if module not in self._analysed:
            self._analysed[module] = _ahead.analysed(self._reports, module)
        return self._analysed[module]

    def _check(self, tree: nodes.MypyFile) -> None:
        build, module = self._build, _module(tree.fullname, tree.path)
        if build.is_daemon:
            self._files.refresh()
            for each in (self._analysed, self._handings, self._mentions):
                each.clear()
            self.__dict__.pop("_reports", None)
        if build.serves_daemon and self._may_be_read(tree):
            _internals.hide(build.modules, tree, _DIGEST, self._files.digest(module.path))
        if not build.shows_errors(tree):
            return
        report, looked_up = self._analyse(module)
        self._show(module, report)
        if build.serves_daemon:
            _internals.depend_on_names(tree, _digests_of(looked_up))
        if build.is_daemon:
            read = (each for each in looked_up if queries.is_of_a_config(each))
            _silencing.note_configs({e: self._reports.search.paths.fingerprint(e) for e in read})

    def _show(self, module: Module, report: Report) -> None:
        for finding in report.findings:
            text = self._files.source(module.name, module.path).text
            lines = finding.ignorable_lines or (finding.span.line,)
            if not _silencing.is_silenced(module.path, finding.code, lines, text):
                error = self._build.report(finding.span, lines, finding.message, finding.code)
                for note in _notes(finding):
                    self._build.report(finding.span, lines, note, parent=error)
        for span, message in (*report.revealed, *report.faults):
            self._build.report(span, [span.line], message)


def _notes(finding: Finding) -> list[str]:
    """The message names the lines of its own file already."""
    elsewhere = (each for each in finding.related if each.path not in ("", finding.path))
    related = (f"{os.path.relpath(e.path)}:{e.line}: {e.message}" for e in elsewhere)
    return [*filter(None, [finding.fix]), *related]


def _digests_of(asked: Iterable[str]) -> set[str]:
    return {
        f"{queries.module_of(each)}.{_DIGEST}" for each in asked if not queries.is_of_a_path(each)
    }


def _module(name: str, path: str) -> Module:
    return module_named(name, os.path.abspath(path))


def _has_probe(tree: nodes.MypyFile) -> bool:
    return any(_internals.probe_name(each) == _names.ANALYSIS_PROBE for each in tree.defs[:1])
