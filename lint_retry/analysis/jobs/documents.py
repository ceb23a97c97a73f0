"""Files that configure workers and are not code, read into the same tree as code."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from posixpath import join

from lint_retry.analysis.index.modules import folders_above
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.analysis.values.world import World
from lint_retry.model.source import Source
from lint_retry.model.tree import Assign, Constant, Name, Node, Operation, Tree

_YAML_ENTRY = re.compile(
    r"""^( *+(?:- ++)?)["']?:?(\w[^\n#"']*?)["']?:(?!\S) *+(?:[&*]\S+ *+)?((?: *+[^\s#]\S*+)*+)""",
    re.M,
)
_COMMENT = re.compile(r"(?<!\S)#(?!\{).*|^=begin\b(?s:.*?)(?:^=end\b|\Z)", re.M)
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None}
_DEEPEST_YAML = 20
_OTHER_ENVIRONMENTS = {"ci", "debug", "dev", "development", "local", "staging", "test", "testing"}


def nearest(name: str, frame: Frame) -> Source | None:
    """The file of this name in the closest folder above a frame's file."""
    for path in (join(folder, name) for folder in folders_above(frame.source.path)):
        if (text := frame.world.text(path)) is not None:
            return Source(path, frame.source.language, text)
    return None


def files_in(folder: str, patterns: Iterable[str], world: World, depth: int = 0) -> Iterator[str]:
    """The files for production in a folder, and in those down to `depth` below it."""
    for name in (world.text(join(folder, "*")) or "").split("\n"):
        if name and not is_for_other_environment(name):
            path = join(folder, name)
            yield from [path] if any(fnmatchcase(path, f"*{each}") for each in patterns) else ()
            yield from (
                files_in(path, patterns, world, depth - 1) if depth and "." not in name else ()
            )


def is_for_other_environment(name: str) -> bool:
    """As `settings_local.py`, `TestConfig` and `compose.dev.yml` are."""
    return not _OTHER_ENVIRONMENTS.isdisjoint(lowercase_words(name))


def lowercase_words(name: str) -> set[str]:
    return {each.lower() for each in re.findall(r"[A-Z]?[a-z]+", name)}


def word_in(document: Frame, word: str) -> Ref | None:
    """Outside comments. A schedule keeps commands in lists and heredocs, which the tree lacks."""

    def uncommented() -> str:
        return _COMMENT.sub(lambda each: " " * len(each[0]), document.source.text)

    text = document.once(("uncommented", document.node), uncommented)
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text)
    return document.ref(Constant(*found.span(), word)) if found else None


def yaml_module(path: str, frame: Frame) -> Frame | None:
    """The nearest `FOLDER/STEM.yml` as the statement `STEM = {...}`.

    Rails runs these files through ERB, so no YAML parser reads them as they are. Only block
    mappings are read, and a value that is computed is unknown.
    """

    def read() -> Frame | None:
        source = nearest(path, frame)
        if source is None:
            return None
        name = Name(0, 0, PurePosixPath(path).stem)
        statement = Assign(0, len(source.text), [name], _mapping(source.text))
        return Frame(frame.world, source, Tree([statement]))

    return frame.world.remember(("yaml", path, frame.source.path), read)


def _mapping(text: str) -> Operation:
    top = Operation(0, len(text), "dict", [])
    opened: list[tuple[int, Operation]] = [(-1, top)]
    for entry in _YAML_ENTRY.finditer(text):
        depth, key = len(entry[1]), Constant(*entry.span(2), entry[2])
        while opened[-1][0] >= depth:
            opened.pop()
        value = scalar(entry[3], *entry.span(3)) or Operation(key.end, entry.end(), "dict", [])
        opened[-1][1].operands.extend((key, value))
        for _, mapping in opened[1:]:
            mapping.end = entry.end()
        if isinstance(value, Operation) and not entry[3] and len(opened) < _DEEPEST_YAML:
            opened.append((depth, value))
    return top


def scalar(text: str, start: int, end: int) -> Node | None:
    if not text:
        return None
    if "<%" in text or "$" in text:
        return Operation(start, end, "unknown", [])
    number = int(text) if text.isdecimal() and len(text) < 10 else None
    return Constant(
        start, end, _YAML_WORDS.get(text, text.strip("\"'") if number is None else number)
    )


def unknown_at(ref: Ref) -> Ref:
    """It marks the same place, and has no value."""
    return ref.frame.ref(Operation(ref.node.start, ref.node.end, "unknown", []))
