"""Gathers what the analysis says, less what the project has silenced."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from substrax._analysis.finding import Coverage, Finding, Home, Related, Report, Unchecked
from substrax._analysis.project.modules import Module
from substrax._analysis.project.source import Problem, Source
from substrax._workspace.folder import Silencer
from substrax._workspace.selection import shown
from substrax.cli._project import Project
from substrax.cli._report import Failure, Row, where
from substrax.cli._terminal import Marked

if TYPE_CHECKING:
    from substrax._analysis.project.ignores import Ignores

_UNREADABLE = "this folder cannot be read: allow that, or exclude it"


class Results:
    def __init__(self, project: Project, modules: Sequence[Module]) -> None:
        self._project = project
        self._modules = {each.path: each for each in modules}
        self._ignores: dict[Module, Ignores] = {}
        self._moved: list[Finding] = []
        self._unread: set[str] = set()
        self.digests = {each.path: project.files.digest(each.path) for each in modules}
        """Of each file as it was before it was checked."""
        self.rows: dict[Row, list[Finding]] = {}
        """The findings to show. Those that would read the same are one row."""
        self.silenced: dict[Row, Silencer] = {}
        self.coverage: dict[str, Coverage] = {}
        """By the path of each file that could be checked."""
        self.failures = [Failure(_UNREADABLE, shown(each)) for each in project.unreadable]
        self.warnings: list[str] = list(project.warnings)
        self.unchecked: list[tuple[str, Unchecked]] = []
        """What unresolved imports have hidden, each with the path of its file."""

    def add_problems(self, path: str, problems: Iterable[Problem]) -> None:
        for each in problems:
            self.failures.append(Failure(each.message, shown(path), each.cell, each.line))
            if each.cell is None:
                self._unread.add(path)

    def add_report(self, module: Module, report: Report) -> None:
        if module.path not in self._unread:
            self.coverage[module.path] = report.coverage
        for finding in report.findings:
            if finding.home:
                self._moved.append(finding)
            else:
                self._add(module, finding)
        self.unchecked += ((module.path, each) for each in report.unchecked)
        for span, message in report.faults:
            self.failures.append(self._failure(message, module.path, span.line))

    def add_the_moved(self) -> None:
        """Each place gets one, however many files have met it, and none if it is not checked."""
        moved = {(e.home[:2], e.code): e for e in sorted(self._moved)[::-1] if e.home}
        for finding in moved.values():
            path, span, message = finding.home or Home(*finding[:2])
            # A launch may reach a file that no import statement names.
            if path not in self._modules and message and self._project.selection.admits(path):
                self._modules[path] = self._project.module(path)
                self.digests[path] = self._project.files.digest(path)
            if module := self._modules.get(path):
                lines = tuple(range(span.line, span.end_line + 1))
                words = finding.code, message or finding.message, finding.fix
                self._add(module, Finding(path, span, *words, lines, finding.related[1:]))

    def _source(self, module: Module) -> Source:
        return self._project.files.source(module.name, module.path)

    def _failure(self, message: str, path: str, line: int) -> Failure:
        if path not in self._modules or line < 1:
            return Failure(message, shown(path), None, line if line > 0 else None)
        place = self._source(self._modules[path]).place(line)
        return Failure(message, shown(path), place.cell, place.line)

    def where(self, path: str, line: int) -> str:
        return where(*self._failure("", path, line)[1:])

    def _add(self, module: Module, finding: Finding) -> None:
        source, (line, column, _, _) = self._source(module), finding.span
        place = source.place(line)
        row = Row(
            shown(module.path),
            place.cell,
            place.line,
            source.characters_before(line, column) + 1,
            finding.code,
            finding.message,
            finding.fix,
            tuple(map(self._related, finding.related)),
            place.text,
        )
        project = self._project
        if silencer := project.silencer(module, finding, self._ignores_of(module), project.asked):
            self.silenced[row] = silencer
        else:
            self.rows.setdefault(row, []).append(finding._replace(path=module.path))

    def marked(self, row: Row) -> list[Marked]:
        """The lines of a row's span, less the space around their code."""
        finding = self.rows[row][0]
        source, span = self._source(self._modules[finding.path]), finding.span
        lines: list[Marked] = []
        for line in range(span.line, max(span.line, span.end_line) + 1):
            number, text, _ = source.place(line)
            start, end = len(text) - len(text.lstrip()), len(text.rstrip())
            if line == span.line:
                start = source.characters_before(line, span.column)
            if line == span.end_line:
                end = source.characters_before(line, span.end_column)
            lines.append(Marked(number, text, start, max(start, end)))
        return lines

    def _related(self, related: Related) -> str:
        place = self.where(related.path, related.line) if related.path else "the command line"
        return f"{place}: {related.message}"

    def _ignores_of(self, module: Module) -> "Ignores":
        from substrax._analysis.project.ignores import Ignores

        if module not in self._ignores:
            self._ignores[module] = Ignores(self._source(module).text)
            for line, text in self._ignores[module].mistakes:
                self.warnings.append(f"{self.where(module.path, line)}: {text}")
        return self._ignores[module]
