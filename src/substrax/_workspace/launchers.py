"""The scripts whose launches give a module its sizes."""

import os
from collections.abc import Iterator
from itertools import islice

from substrax._analysis.project import queries, scripts
from substrax._analysis.project.modules import Module, ModuleFinder
from substrax._analysis.project.source import Source
from substrax._workspace.folder import Folder

_MOST_SCRIPTS, _MOST_FILES, _MOST_IMPORTS = 3, 300, 300


def of(folder: Folder, module: Module) -> list[tuple[Source, ModuleFinder]]:
    """Those that the settings list, or else the nearest that import it."""
    listed = dict.fromkeys(path for path, *_ in folder.settings.of_file(module.path).launches)
    nearby = (
        each for each in islice(_nearby(folder, module.path), _MOST_FILES) if each not in listed
    )
    opened = (_opened(folder, each) for each in nearby if each != module.path)
    found = (each for each in opened if _may_be_a_script(each[0]) and _imports(*each, module.path))
    launched = (each for each in found if scripts.is_a_script(each[0]))
    own = [_opened(folder, each) for each in listed if each != module.path]
    return [*own, *islice(launched, _MOST_SCRIPTS)]


def _opened(folder: Folder, path: str) -> tuple[Source, ModuleFinder]:
    module = folder.module(path)
    return folder.files.source(module.name, path), folder.search_for([module]).finder(module.root)


def _may_be_a_script(source: Source) -> bool:
    """This only spares the parsing."""
    return any(each in source.text for each in ("__main__", "arg", "cli", "load"))


def _nearby(folder: Folder, path: str) -> Iterator[str]:
    """The Python files beside it, in each folder above it, and in the folders of the top one."""
    places = [os.path.dirname(path)]
    while places[-1].startswith(os.path.join(folder.path, "")) and places[-1] != folder.path:
        places.append(os.path.dirname(places[-1]))
    if places[-1] == folder.path:
        names = sorted(folder.files.entries(folder.path) or ())
        places += (os.path.join(folder.path, each) for each in names if each.isidentifier())
    for place in dict.fromkeys(places):
        files = sorted(each for each in folder.files.entries(place) or () if each.endswith(".py"))
        yield from filter(folder.selection.admits, (os.path.join(place, each) for each in files))


def _imports(script: Source, finder: ModuleFinder, path: str) -> bool:
    pending, seen = [script], {script.path}
    for source in islice(pending, _MOST_IMPORTS):
        for name in (
            e for each in queries.likely_imports(source) for e in queries.with_parents(each)
        ):
            found = finder.locate(name)
            if found and found.path not in seen and not queries.is_installed(found.path):
                seen.add(found.path)
                pending += (
                    () if found.is_namespace else [finder.search.files.source(name, found.path)]
                )
        if path in seen:
            return True
    return False
