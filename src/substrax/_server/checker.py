"""The open documents as the analysis sees them. All of it runs in one thread."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from substrax._analysis import editing
from substrax._analysis.finding import Fact, Finding, Report
from substrax._analysis.project.environments import is_site_packages
from substrax._analysis.project.files import Files
from substrax._analysis.project.ignores import Ignores
from substrax._analysis.project.modules import Module, ModuleFinder
from substrax._analysis.project.source import Finder, Source
from substrax._server.disk import Disk
from substrax._server.documents import Document
from substrax._workspace import launchers
from substrax._workspace.folder import Folder

type Poll = Callable[[], None]


@dataclass(eq=False)
class Checked:
    """What is known of a document."""

    document: Document
    module: Module
    source: Source
    session: editing.Session
    report: Report | None = None
    facts: Sequence[Fact] | None = None
    read: dict[str, str] = field(default_factory=dict[str, str])
    """The fingerprint of each module that it has asked for."""
    launched_at: int | None = None
    """The generation of the files in which other scripts' launches gave its facts."""


class Checker:
    def __init__(self, python: str | None) -> None:
        self._disk, self._python = Disk(), python
        self.files = Files(watch=self._disk.watch)
        self._documents: Mapping[str, Document] = {}
        self._folders: dict[str, Folder] = {}
        self._finders: dict[str, tuple[Module, ModuleFinder]] = {}
        self._checked: dict[str, Checked] = {}
        self.has_outdated_facts = False
        """Some that were given out have changed, in a file or cell that was not itself edited."""

    def has_the_disk_changed(self) -> bool:
        return self._disk.has_changed()

    def update(self, documents: Mapping[str, Document], *, rereads: bool = False) -> None:
        """`documents` are all that are open, by path."""
        before, self._documents = self._documents, documents
        places = [{(e.path, e.folder) for e in each.values()} for each in (before, documents)]
        for path in before.keys() - documents.keys():
            self.files.overlay(path, None)
            self._checked.pop(path, None)
        for path, each in documents.items():
            if before.get(path) != each:
                self.files.overlay(path, each.content)
        if rereads or places[0] != places[1] or self._disk.has_changed():
            self._disk.forget()
            self.files.refresh()
            self._folders.clear()
            self._finders.clear()

    def folder_of(self, document: Document) -> Folder:
        """Raises SettingsError, as all that follows does."""
        if document.folder not in self._folders:
            self._folders[document.folder] = Folder(
                document.folder, self.files, self._python, self._disk.watch
            )
        return self._folders[document.folder]

    def _finder(self, document: Document) -> tuple[Module, ModuleFinder]:
        if document.path not in self._finders:
            folder = self.folder_of(document)
            module = folder.module(document.path)
            self._finders[document.path] = module, folder.search_for([module]).finder(module.root)
        return self._finders[document.path]

    def is_wanted(self, document: Document) -> bool:
        """Not for a library that the user has only looked into."""
        folder = self.folder_of(document)
        libraries = filter(is_site_packages, folder.environment.folders)
        is_installed = document.path.startswith(tuple(os.path.join(each, "") for each in libraries))
        return not is_installed and folder.selection.admits(document.path)

    def current(self, document: Document) -> Checked:
        module, finder = self._finder(document)
        source, last = self.files.source(module.name, module.path), self._checked.get(module.path)
        versions = finder.search.versions(module.path)
        checked = Checked(document, module, source, editing.Session(versions))
        if last and last.module == module and last.session.versions == versions:
            is_kept = all(finder.fingerprint(name) == seen for name, seen in last.read.items())
            if is_kept:
                checked.session, checked.read = last.session, last.read
            if is_kept and last.source.text == source.text:
                checked.report = last.report
                if last.launched_at in (None, self.files.generation):
                    checked.facts, checked.launched_at = last.facts, last.launched_at
                self.has_outdated_facts |= checked.facts is not last.facts
            elif last.facts is not None and (document.is_notebook or not is_kept):
                self.has_outdated_facts = True
        self._checked[module.path] = checked
        return checked

    def _noting(self, checked: Checked) -> Callable[[str], Source | None]:
        finder = self._finder(checked.document)[1]

        def find(name: str) -> Source | None:
            checked.read[name] = finder.fingerprint(name)
            return finder(name)

        return find

    def _launchers(self, checked: Checked) -> list[tuple[Source, Finder]]:
        """The scripts that launch it. Its facts hold until a file may have changed."""
        found = launchers.of(self.folder_of(checked.document), checked.module)
        checked.launched_at = self.files.generation if found else None
        return [*found]

    def report(self, checked: Checked, poll: Poll) -> Report:
        if checked.report is None:
            checked.report = checked.session.report(checked.source, self._noting(checked), poll)
        return checked.report

    def facts(self, checked: Checked, poll: Poll) -> Sequence[Fact]:
        if checked.facts is None:
            versions = checked.session.versions
            others = self._launchers(checked)
            found = editing.facts(checked.source, self._noting(checked), versions, poll, others)
            checked.facts = [each for each in found if each.span.line not in checked.source.lost]
        return checked.facts

    def heard(self, checked: Checked, findings: Sequence[Finding]) -> list[Finding]:
        """Those that no setting or comment silences."""
        if not findings:
            return []
        folder, comments = self.folder_of(checked.document), Ignores(checked.source.text)
        return [
            each
            for each in findings
            if each.span.line not in checked.source.lost
            and not folder.silencer(checked.module, each, comments)
        ]

    def open_at(self, path: str) -> Document | None:
        return self._documents.get(path)
