"""Follows a script in a folder of files, as `substrax plan` does."""

from substrax._analysis import api
from substrax._analysis.domain.launches import Launch
from substrax._analysis.project import environments, modules
from substrax._analysis.project.files import Files
from substrax._analysis.project.paths import Paths
from substrax._analysis.project.scripts import FoundFiles


def config_files():
    """The disk, for a launch that is made by hand."""
    return FoundFiles(Paths(Files(), []).answer)


def launch(folder, files, *arguments, devices=None, is_whole=True):
    """The report of the first of `files`, which maps paths in `folder` to texts."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    script, read = folder / next(iter(files)), Files()
    search = modules.Search(read, [str(folder)], environments.own())
    find = search.finder(str(script.parent))
    given = Launch(str(script), arguments, str(folder), FoundFiles(find), devices, is_whole)
    source = read.source(script.stem, str(script))
    report = api.follow(source, find, given, search.versions(str(script)))
    assert not report.faults, report.faults
    return report
