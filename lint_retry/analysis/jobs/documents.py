"""Files that configure workers and are not code, read into the same tree as code."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from itertools import pairwise
from posixpath import join

from lint_retry.analysis.index.modules import folders_above
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import matches
from lint_retry.model.source import Source
from lint_retry.model.tree import Assign, Constant, Name, Node, Operation, Tree

_YAML_ENTRY = re.compile(
    r"""^( *+(?:- ++)?)["']?:?(\w[^\n#"']*?)["']?:(?!\S) *+(?:[&*]\S+ *+)?((?: *+[^\s#]\S*+)*+)""",
    re.M,
)
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None}
_DEEPEST_YAML = 20
_LAUNCH_FOLDERS = ("", "docker", "scripts", "deploy")
_LAUNCH_FILES = ("Procfile*", "Dockerfile*", "*compose*.y*ml", "*.sh", "supervisord*.conf")
_OTHER_ENVIRONMENTS = {"ci", "debug", "dev", "development", "local", "staging", "test", "testing"}
_COMMAND = re.compile(r"^[ \t]*[^#\s](?:.*\\\n|.*\n(?=[ \t]+-))*.*", re.M)
_ARGUMENT = re.compile(r"""[^\s\\"',=\[\]]+""")


def nearest(name: str, frame: Frame) -> Source | None:
    """The file of this name in the closest folder above a frame's file."""
    for path in (join(folder, name) for folder in folders_above(frame.source.path)):
        if (text := frame.world.text(path)) is not None:
            return Source(path, frame.source.language, text)
    return None


def files_near(folder: str, patterns: Iterable[str], frame: Frame) -> Iterator[str]:
    """The files for production in each folder of this name above a frame's file."""
    for place in (join(each, folder) for each in folders_above(frame.source.path)):
        for name in (frame.world.text(join(place, "*")) or "").split("\n"):
            is_wanted = any(fnmatchcase(name, each) for each in patterns)
            if is_wanted and not is_for_other_environment(name):
                yield join(place, name)


def is_for_other_environment(name: str) -> bool:
    """As `settings_local.py`, `TestConfig` and `compose.dev.yml` are."""
    return not _OTHER_ENVIRONMENTS.isdisjoint(words_of(name))


def words_of(name: str) -> set[str]:
    return {each.lower() for each in re.findall(r"[A-Z]?[a-z]+", name)}


def yaml_module(stem: str, frame: Frame) -> Frame | None:
    """`config/STEM.yml` as the statement `STEM = {...}`.

    Rails runs these files through ERB, so no YAML parser reads them as they are. Only block
    mappings are read, and a value that is computed is unknown.
    """

    def read() -> Frame | None:
        source = nearest(f"config/{stem}.yml", frame)
        if source is None:
            return None
        end = len(source.text)
        statement = Assign(0, end, [Name(0, 0, stem)], _mapping(source.text))
        return Frame(frame.world, source, Tree([statement]))

    return frame.world.remember(("yaml", stem, frame.source.path), read)


def _mapping(text: str) -> Operation:
    top = Operation(0, len(text), "dict", [])
    opened: list[tuple[int, Operation]] = [(-1, top)]
    for entry in _YAML_ENTRY.finditer(text):
        depth, key = len(entry[1]), Constant(*entry.span(2), entry[2])
        while opened[-1][0] >= depth:
            opened.pop()
        value = _scalar(entry[3], *entry.span(3)) or Operation(key.end, entry.end(), "dict", [])
        opened[-1][1].operands.extend((key, value))
        for _, mapping in opened[1:]:
            mapping.end = entry.end()
        if isinstance(value, Operation) and not entry[3] and len(opened) < _DEEPEST_YAML:
            opened.append((depth, value))
    return top


def _scalar(text: str, start: int, end: int) -> Node | None:
    if not text:
        return None
    if "<%" in text or "$" in text:
        return unknown(start, end)
    number = int(text) if text.isdecimal() and len(text) < 10 else None
    return Constant(
        start, end, _YAML_WORDS.get(text, text.strip("\"'") if number is None else number)
    )


def unknown(start: int, end: int) -> Node:
    """A node that marks a place and has no value."""
    return Operation(start, end, "unknown", [])


def worker_flags(command: tuple[str, ...], frame: Frame) -> list[dict[str, Ref]]:
    """The flags of each command that has all these words, in the files that start processes."""
    world = frame.world

    def read() -> Iterator[dict[str, Ref]]:
        for path in (e for at in _LAUNCH_FOLDERS for e in files_near(at, _LAUNCH_FILES, frame)):
            text = world.text(path) or ""
            module = Frame(world, Source(path, frame.source.language, text), Tree([]))
            for flags in world.project.remember((path, command), partial(_commands, text, command)):
                yield {name: module.ref(value) for name, value in flags.items()}

    return world.remember(("flags", command, frame.source.path), lambda: list(read()))


def _commands(text: str, command: tuple[str, ...]) -> list[dict[str, Node]]:
    found = []
    for line in _COMMAND.finditer(text):
        words = [each for each in _ARGUMENT.finditer(text, *line.span()) if each[0] != "-"]
        names = [each[0].rpartition("/")[2] for each in words]
        if all(any(matches(name, (each,)) for name in names) for each in command):
            values = ((flag[0], _scalar(word[0], *word.span())) for flag, word in pairwise(words))
            found.append({flag: value for flag, value in values if flag[0] == "-" and value})
    return found


def flag_values(names: Iterable[str], commands: list[dict[str, Ref]]) -> list[Ref | None]:
    """What each command gives to a flag that has these spellings."""
    return [next((each[name] for name in names if name in each), None) for each in commands]
