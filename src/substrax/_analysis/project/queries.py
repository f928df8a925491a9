"""The questions that a `Finder` takes, beside the name of a module.

Each is a string, so that a cache can note it and later ask whether its answer has changed.
"""

import re
from weakref import WeakKeyDictionary

from substrax._analysis.project.source import Source

DECLARATIONS = "declarations"
RECORDS, CONFIGS, STATES, KEY_CLASSES = "records", "configs", "states", "key classes"
TEXT, NAMES, LAUNCHES = "text", "names", "launches"
"""Of a path: a config file's text, the names in a folder, and the settings of a script."""

# A module can take part in a topic only if it, or one that its imports lead to, has such a text.
_WORDS = {
    RECORDS: ("substrax.records", "substrax.testing", "from substrax import", "import substrax"),
    CONFIGS: ("__pydantic_config__", "with_config"),
    STATES: ("get_state", "set_state", "Checkpointable"),
    KEY_CLASSES: ("DictKey", "SequenceKey", "GetAttrKey", "FlattenedIndexKey"),
}
_IMPORT = r"\n[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*|(?:\\\n|[^\n#])*)"
_IMPORTS: WeakKeyDictionary[Source, list[str]] = WeakKeyDictionary()


def declarations(module: str) -> str:
    """For any module, a library's too. Of an installed one it gives the stub, if there is one."""
    return f"{DECLARATIONS}:{module}"


def mention(topic: str, name: str) -> str:
    """For a module that has to do with a topic, among those that importing a name leads to."""
    return f"{topic}:{name}"


def of_path(topic: str, path: str) -> str:
    return f"{topic}:{path}"


def is_of_a_path(query: str) -> bool:
    return query.partition(":")[0] in (TEXT, NAMES, LAUNCHES) and ":" in query


def is_of_a_config(query: str) -> bool:
    return query.startswith((f"{TEXT}:", f"{NAMES}:"))


def module_of(query: str) -> str:
    return query.rpartition(":")[2]


def mentions(source: Source, topic: str) -> bool:
    return any(word in source.text for word in _WORDS[topic])


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def with_parents(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def likely_imports(source: Source) -> list[str]:
    """Found without parsing, which would outlast a check. A name too many only costs time."""
    if source not in _IMPORTS:
        names: list[str] = []
        parts = source.name.split(".")
        for dots, module, listed in re.findall(_IMPORT, f"\n{source.text}"):
            base = parts[: max(len(parts) + source.is_package - len(dots), 0)] if dots else []
            for each in re.findall(r"[\w.]+|\*", re.sub(r"\sas\s+\w+|#.*", "", listed)):
                is_from = dots or module
                names += (
                    [".".join(filter(None, [*base, module, each]))]
                    if is_from
                    else with_parents(each)
                )
        _IMPORTS[source] = list(dict.fromkeys(names))
    return _IMPORTS[source]
