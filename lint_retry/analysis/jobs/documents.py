"""Files that configure workers and are not code, read into the same tree as code."""

import re
from collections.abc import Iterator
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
_LAUNCH_FILES = (
    "Procfile",
    "Dockerfile",
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
    "docker-compose.prod.yml",
    "entrypoint.sh",
    "docker/entrypoint.sh",
    "supervisord.conf",
)
_COMMAND = re.compile(r"^[ \t]*[^#\s](?:.*\\\n|.*\n(?=[ \t]+-))*.*", re.M)
_ARGUMENT = re.compile(r"""[^\s\\"',=\[\]]+""")


def nearest(name: str, frame: Frame) -> Source | None:
    """The file of this name in the closest folder above a frame's file."""
    for path in (join(folder, name) for folder in folders_above(frame.source.path)):
        if (text := frame.world.text(path)) is not None:
            return Source(path, frame.source.language, text)
    return None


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

    def read() -> Iterator[dict[str, Ref]]:
        for source in filter(None, (nearest(name, frame) for name in _LAUNCH_FILES)):
            module = Frame(frame.world, source, Tree([]))
            for line in _COMMAND.finditer(source.text):
                found = _ARGUMENT.finditer(source.text, *line.span())
                words = [each for each in found if each[0] != "-"]
                names = [each[0].rpartition("/")[2] for each in words]
                if all(any(matches(name, (each,)) for name in names) for each in command):
                    yield {
                        flag[0]: module.ref(value)
                        for flag, word in pairwise(words)
                        if flag[0].startswith("-") and (value := _scalar(word[0], *word.span()))
                    }

    return frame.world.remember(("flags", command, frame.source.path), lambda: list(read()))
