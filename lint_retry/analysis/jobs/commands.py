"""The flags with which a project starts its workers."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from lint_retry.analysis.jobs.documents import files_near, scalar
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.catalog.patterns import matches
from lint_retry.model.source import Source
from lint_retry.model.tree import Node, Tree

_LAUNCH_FOLDERS = ("", "docker", "scripts", "deploy")
_LAUNCH_FILES = ("Procfile*", "Dockerfile*", "*compose*.y*ml", "*.sh", "supervisord*.conf")
_COMMAND = re.compile(r"^[ \t]*[^#\s](?:.*\\\n|.*\n(?=[ \t]+-))*.*", re.M)
_ARGUMENT = re.compile(r"""[^\s\\"',=\[\]]+""")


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
            values = ((flag[0], scalar(word[0], *word.span())) for flag, word in pairwise(words))
            found.append({flag: value for flag, value in values if flag[0] == "-" and value})
    return found


def flag_values(names: Iterable[str], commands: list[dict[str, Ref]]) -> list[Ref | None]:
    """What each command gives to a flag that has these spellings."""
    return [next((each[name] for name in names if name in each), None) for each in commands]
