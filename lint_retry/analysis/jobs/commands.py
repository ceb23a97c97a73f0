"""The flags with which a project starts its workers."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from posixpath import join

from lint_retry.analysis.index.modules import folders_above
from lint_retry.analysis.jobs.documents import files_in, scalar
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import expand, matches
from lint_retry.model.source import Source
from lint_retry.model.tree import Node, Tree

_LAUNCH_FOLDERS = {
    "bin", "compose", "conf", "config", "deploy", "deployment", "docker", "etc", "files", "helm",
    "k8s", "ops", "scripts", "systemd",
}  # fmt: skip
_LAUNCH_FILES = (
    "Procfile*", "Dockerfile*", "compose*.y*ml", ".sh", ".conf", ".ini", ".service", "/start",
)  # fmt: skip
_DEEPEST = 4
_COMMAND = re.compile(r"^[ \t]*[^#\s](?:.*\\\n|.*\n(?=[ \t]+-))*.*", re.M)
_ARGUMENT = re.compile(r"""[^\s\\"',=\[\]]+""")


def worker_flags(command: tuple[str, ...], frame: Frame) -> list[dict[str, Ref]]:
    """The flags of each command that has all these words, in the files that start processes."""
    world = frame.world

    def read() -> Iterator[dict[str, Ref]]:
        for folder in folders_above(frame.source.path):
            launches = partial(_launches, folder, command)
            for path, flags in world.shared(("launches", folder, command), "", launches):
                source = Source(path, frame.source.language, world.text(path) or "")
                module = Frame(world, source, Tree([]))
                yield {name: module.ref(value) for name, value in flags.items()}

    return world.remember(("flags", command, frame.source.path), lambda: list(read()))


def _launches(
    top: str, command: tuple[str, ...], world: World
) -> list[tuple[str, dict[str, Node]]]:
    paths = list(files_in(top, _LAUNCH_FILES, world))
    for name in (world.text(join(top, "*")) or "").split("\n"):
        if name in _LAUNCH_FOLDERS:
            paths += files_in(join(top, name), (*_LAUNCH_FILES, ".y*ml"), world, _DEEPEST)
    return [(path, each) for path in paths for each in _commands(world.text(path) or "", command)]


def _commands(text: str, command: tuple[str, ...]) -> list[dict[str, Node]]:
    found = []
    is_mentioned = any(word in text for word in expand(command[0]))
    for line in _COMMAND.finditer(text) if is_mentioned else ():
        words = [each for each in _ARGUMENT.finditer(text, *line.span()) if each[0] != "-"]
        names = [each[0].rpartition("/")[2] for each in words]
        if all(any(matches(name, (each,)) for name in names) for each in command):
            values = ((flag[0], scalar(word[0], *word.span())) for flag, word in pairwise(words))
            found.append({flag: value for flag, value in values if flag[0] == "-" and value})
    return found


def flag_values(names: Iterable[str], commands: list[dict[str, Ref]]) -> list[Ref | None]:
    """What each command gives to a flag that has these spellings."""
    return [next((each[name] for name in names if name in each), None) for each in commands]
