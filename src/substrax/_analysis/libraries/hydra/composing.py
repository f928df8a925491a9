"""`hydra.main` and `hydra.compose`: from a folder of configs and overrides to one config."""

import argparse
import posixpath
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from substrax._analysis.domain import values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Constant,
    List,
    Name,
    Unknown,
    Value,
)
from substrax._analysis.libraries.configs.reading import Refusal, launch_of, nearest
from substrax._analysis.libraries.files import paths
from substrax._analysis.libraries.files.refusals import Lacking, report, reporting
from substrax._analysis.libraries.hydra import omegaconf, overrides, repository, sections
from substrax._analysis.libraries.hydra.converting import MISSING, is_interpolation
from substrax._analysis.libraries.hydra.defaults import Expansion, Part
from substrax._analysis.libraries.hydra.editing import Editor, NewKey
from substrax._analysis.libraries.hydra.omegaconf import section_of, text_of
from substrax._analysis.libraries.hydra.overrides import Override
from substrax._analysis.libraries.hydra.repository import Repository
from substrax._analysis.libraries.hydra.sections import EXTENSIBLE, STRUCT, Section
from substrax._analysis.libraries.rows import Arguments, Row, always, forwarding

_STORE = "hydra.core.config_store.ConfigStore"
_FOLDERS = "hydra.initialize"
_ABSENT = Constant(NotImplemented)


class _Request(NamedTuple):
    folders: Sequence[str]
    name: str | None
    overrides: Sequence[str]
    is_sweep: bool = False


def _compose(call: Call, request: _Request) -> tuple[Section, Value | None]:
    """The config, and apart from it what was said under the key `hydra`."""
    editor = Editor(call)
    launch, parsed = editor.launch, [overrides.parse(each) for each in request.overrides]
    for folder in request.folders:
        if launch.disk.names(folder) is None:
            shown = posixpath.relpath(folder, launch.folder)
            raise Lacking(f'There is no folder of configs "{shown}"', "Correct config_path")
    configs = Repository(editor, request.folders)
    if _has_a_search_path(configs, request.name, parsed):
        configs.is_complete = False
    own = [each for each in parsed if not each.is_hydras]
    groups = [each for each in own if _names_a_group(configs, each)]
    parts = Expansion(configs, launch.is_whole).parts(request.name, groups, call.origin)
    primary = configs.load(request.name) if request.name else None
    config = editor.empty(section_of(primary.content).held.origin if primary else None)
    for part in parts:
        editor.merge(config, _packaged(editor, part))
    settings = config.stored("hydra")
    _check_sweeps(parsed, settings, request)
    editor.delete(config, "hydra")
    editor.state.write(config.held, STRUCT, TRUE)
    for each in own:
        if each not in groups:
            _apply(editor, config, each, is_sure=configs.is_complete)
    if not launch.is_whole:
        editor.state.write(config.held, EXTENSIBLE, TRUE)
    return config, settings


def _setting(settings: Value | None, *steps: str) -> Value | None:
    for step in steps:
        section = sections.of(settings)
        settings = section.stored(step) if section else settings and UNKNOWN
    return settings


def _has_a_search_path(configs: Repository, name: str | None, given: Sequence[Override]) -> bool:
    if any(each.key == "hydra.searchpath" for each in given):
        return True
    primary = configs.load(name) if name else None
    return primary is not None and _setting(primary.content, "hydra", "searchpath") is not None


def _names_a_group(configs: Repository, override: Override) -> bool:
    is_mapping = override.value is not None and override.value.entries is not None
    return not is_mapping and configs.has_group(override.key)


def _check_sweeps(given: Sequence[Override], settings: Value | None, request: _Request) -> None:
    has_mode = _setting(settings, "mode") or any(each.key == "hydra.mode" for each in given)
    for each in given:
        if each.is_sweep and not request.is_sweep and not has_mode:
            fix = f"Write a list as {each.key}=[a,b], or sweep over the values with --multirun"
            raise Refusal(f'The override "{each.text}" has several values', fix, each.origin)


def _packaged(editor: Editor, part: Part) -> Section:
    content = editor.made(part.content)
    if section := sections.of(content):
        editor.delete(section, "defaults")
    origin = section.held.origin if section else editor.call.origin
    for key in reversed(sections.steps_of(part.package)):
        outer = editor.empty(origin)
        editor.set(outer, key, content, origin)
        content = outer.held
    return section_of(content)


def _found(config: Section, key: str) -> tuple[Section | None, Value | None]:
    """The section that would hold a dotted key, and what it holds for it."""
    *steps, last = key.split(".")
    section: Section | None = config
    for step in steps:
        inner = section.stored(step) if section else None
        if isinstance(inner, List | Unknown) or is_interpolation(inner):
            return None, UNKNOWN
        section = sections.of(inner)
    return section, section.stored(last) if section else None


def _apply(editor: Editor, config: Section, override: Override, *, is_sure: bool) -> None:
    """With `is_sure`, its key is no group that we have not seen."""
    key, origin = override.key, override.origin
    section, old = _found(config, key)
    value = editor.loaded(override.value) if override.value else PYTHON_NONE
    may_be_a_group = "." not in key and (old is None or sections.of(old) is not None)
    if not is_sure and may_be_a_group and not isinstance(value, Size):
        raise Unsure
    if override.package is not None:
        problem = f'"{override.text}" names a package, but there is no config group "{key}"'
        raise Refusal(problem, "Correct the name of the group", origin)
    if override.sign == "~":
        _delete(editor, section, old, override)
        return
    is_there = old not in (None, PYTHON_NONE, MISSING) and not isinstance(old, Unknown)
    is_scalar = not isinstance(value, List) and sections.of(value) is None
    if override.sign == "+" and is_there and is_scalar and not is_interpolation(old):
        fix = f"Write {override.text[1:]}, or +{override.text} to add or replace it"
        raise Refusal(f'"{key}" is in the config already, so "+" cannot add it', fix, origin)
    try:
        editor.update(config, key, value, origin, may_add=bool(override.sign))
    except NewKey as refused:
        fix = refused.close or f"To add it, write +{override.text}"
        raise Refusal(f'The config has no key "{refused.name}" to override', fix, origin) from None


def _delete(editor: Editor, section: Section | None, old: Value | None, override: Override) -> None:
    last = override.key.rpartition(".")[2]
    if old is None:
        fix = nearest(last, section.keys if section else (), "Remove the override")
        raise Refusal(f'The config has no key "{override.key}" to delete', fix, override.origin)
    if section is None:
        raise Unsure
    editor.delete(section, last)


class _Options(argparse.ArgumentParser):
    """Hydra's own command line."""

    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.add_argument("overrides", nargs="*")
        for name in ("path", "name", "dir"):
            self.add_argument(f"--config-{name}", f"-c{name[0]}")
        self.add_argument("--package", "-p")
        for flags in ("--multirun -m", "--run -r", "--resolve"):
            self.add_argument(*flags.split(), action="store_true")
        for flags in ("--help -h", "--hydra-help", "--version", "--shell-completion -sc"):
            self.add_argument(*flags.split(), action="store_true", dest="runs_no_task")
        for flags in ("--cfg -c", "--info -i", "--experimental-rerun"):
            self.add_argument(*flags.split(), nargs="?", const=True, dest="runs_no_task")

    def error(self, message: str) -> NoReturn:
        fix = "Write an override as key=value with no dashes, and keep the overrides together"
        raise Refusal(f"Hydra refuses the command line: {message}", fix)


def _is_old(given: Arguments) -> bool:
    """Whether it asks for the defaults of Hydra 1.1."""
    version = given.get("version_base", _ABSENT)
    return version == _ABSENT or (version != PYTHON_NONE and text_of(version) == "1.1")


def _folders(call: Call, file: str, written: str | None) -> list[str]:
    if written is not None and "://" in written:
        raise Unsure
    path = None if written is None else posixpath.join(posixpath.dirname(file), written)
    return [] if path is None else [paths.absolute(call, Constant(path))]


def _text_or_none(value: Value) -> str | None:
    return None if value == PYTHON_NONE else text_of(value)


def _config_path(given: Arguments) -> str | None:
    return _text_or_none(given.get("config_path", Constant(".") if _is_old(given) else PYTHON_NONE))


def _from_the_command_line(made: Arguments, call: Call) -> Value:
    options = _Options().parse_args(omegaconf.arguments_in(call))
    if options.runs_no_task:
        raise Unsure
    folders = _folders(
        call, made.call.origin.module.path, options.config_path or _config_path(made)
    )
    folders += [paths.absolute(call, Constant(options.config_dir))] if options.config_dir else []
    name = options.config_name or _text_or_none(made.get("config_name"))
    config, settings = _compose(call, _Request(folders, name, options.overrides, options.multirun))
    moves = _setting(settings, "job", "chdir") or (TRUE if _is_old(made) else FALSE)
    if moves != FALSE or any("hydra.job" in each for each in options.overrides):
        paths.leave_the_folder(call)
    return config.held


def _main(made: Arguments) -> Value:
    def decorate(decorating: Call) -> Value | None:
        task = next(iter(decorating.arguments), None)

        def run(call: Call) -> Value | None:
            if task is None or call.context(Launch) is None:
                return None
            if call.everything and call.everything != (PYTHON_NONE,):
                return call.of(task, call.everything[0])
            try:
                config = _from_the_command_line(made, call)
            except Refusal as refused:
                config = report(call, refused)
            except Unsure:
                config = Unknown(made.call.origin)
            if isinstance(config, Unknown):
                paths.leave_the_folder(call)
            call.of(task, config)
            return PYTHON_NONE

        return Operation(run, decorating.arguments)

    return Operation(decorate)


def _initialize(given: Arguments) -> Value:
    state, call = given.state, given.call
    state.write(state.options, _FOLDERS, UNKNOWN)
    launch_of(call)
    written = paths.text_of(given.get("config_dir")) if given.has("config_dir") else None
    if given.has("config_dir") and written is None:
        raise Unsure
    folders = _folders(call, call.origin.module.path, written or _config_path(given))
    state.write(state.options, _FOLDERS, values.Items(tuple(map(Constant, folders))))
    return UNKNOWN


def _forget_the_folders(given: Arguments) -> Value:
    given.state.write(given.state.options, _FOLDERS, UNKNOWN)
    return UNKNOWN


def _compose_by_call(given: Arguments) -> Value:
    folders = omegaconf.texts_of(given.state.options.slots.get(_FOLDERS, UNKNOWN))
    listed = (
        omegaconf.arguments_in(given.call, given.get("overrides")) if given.has("overrides") else []
    )
    request = _Request(folders, _text_or_none(given.get("config_name")), listed)
    return _compose(given.call, request)[0].held


def _original_path(given: Arguments) -> Value:
    path = paths.text_of(given.get("path", Constant("")))
    if path is None:
        raise Unsure
    return Constant(posixpath.normpath(posixpath.join(launch_of(given.call).folder, path)))


_HYDRA = ("hydra",)

ROWS = forwarding(
    Row("main", "config_path config_name version_base", _main, _HYDRA),
    Row("initialize", "config_path job_name ?caller_stack_depth version_base", _initialize, _HYDRA),
    Row("initialize_config_dir", "config_dir job_name version_base", _initialize, _HYDRA),
    Row("initialize_config_module", "* **", _forget_the_folders, _HYDRA),
    Row("compose", "config_name overrides", reporting(_compose_by_call), _HYDRA),
    Row("get_original_cwd to_absolute_path", "path", _original_path, ("hydra.utils",)),
    Row("instance", "", always(Name(_STORE)), (_STORE,)),
    Row("store", "name node group package provider", repository.store, (_STORE,)),
)
