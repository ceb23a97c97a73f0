"""Parsing each content once."""

from typing import NamedTuple

from msgspec.structs import replace

from lint_retry.analysis.index.outlining import outline_of
from lint_retry.engine.cache import Cache
from lint_retry.engine.packing import pack, unpack
from lint_retry.languages.reading import parse
from lint_retry.model.outline import Outline
from lint_retry.model.source import Language, Source
from lint_retry.model.tree import Tree, with_packed_bodies

# Counted as packed. In memory a tree takes about nine times as much.
_MOST_HELD_BYTES = 14 * 1024 * 1024


class _Held(NamedTuple):
    key: tuple[Language, str]
    tree: Tree
    size: int


class Trees:
    """Holds the latest tree that it parsed for each path, while there is room.

    Both methods take the digest of the source's content, and raise UnreadableError.
    """

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._held: dict[str, _Held] = {}
        self._room = _MOST_HELD_BYTES

    def outline(self, source: Source, digest: str) -> Outline:
        return self._packed(source, digest)[1]

    def tree(self, source: Source, digest: str) -> Tree:
        """Files with the same content get a tree each, since nodes compare by identity."""
        held = self._held.get(source.path)
        if held and held.key == (source.language, digest):
            return held.tree
        return unpack(self._packed(source, digest)[0], Tree)

    def _packed(self, source: Source, digest: str) -> tuple[bytes, Outline]:
        key = (source.language, digest)
        if entry := self.cache.load(key, tuple[bytes, Outline]):
            return entry
        tree = parse(source)
        outline = outline_of(tree)
        packed = pack(replace(tree, body=list(map(with_packed_bodies, tree.body))))
        self.cache.save(key, (packed, outline))
        if earlier := self._held.pop(source.path, None):
            self._room += earlier.size
        if len(packed) <= self._room:
            self._held[source.path] = _Held(key, tree, len(packed))
            self._room -= len(packed)
        return packed, outline
