"""The outlines, inverted."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from lint_retry.model.outline import Outline, terms_of


class Inverted(Struct, array_like=True):
    outlines: dict[str, Outline] = {}
    files: dict[str, bytes] = {}
    """The files that have each term, by their places in `outlines`. Lists would be slow to load."""

    def places(self, term: str) -> Iterable[int]:
        return array("I", self.files.get(term, b""))

    def lacks(self, outlines: Mapping[str, Outline]) -> list[str]:
        """The files that are new, or whose outlines have changed."""
        return [path for path, each in outlines.items() if each != self.outlines.get(path)]


def invert(outlines: Mapping[str, Outline]) -> Inverted:
    files = defaultdict(list)
    for place, outline in enumerate(outlines.values()):
        for each in terms_of(outline):
            files[each].append(place)
    return Inverted(
        dict(outlines), {e: array("I", places).tobytes() for e, places in files.items()}
    )


class Terms:
    """Which files have a term. `earlier` may be out of date, and saves time where it is not."""

    def __init__(self, outlines: Mapping[str, Outline], earlier: Inverted) -> None:
        self._places = earlier.places
        self._paths = list(earlier.outlines)
        self._changed = {path: set(terms_of(outlines[path])) for path in earlier.lacks(outlines)}
        self._unchanged = outlines.keys() - self._changed
        self._found: dict[tuple[str, ...], list[str]] = {}

    def files_with(self, terms: tuple[str, ...]) -> list[str]:
        """The sorted paths of the files that have any of these."""
        if terms not in self._found:
            paths = {self._paths[place] for each in terms for place in self._places(each)}
            changed = (path for path, own in self._changed.items() if not own.isdisjoint(terms))
            self._found[terms] = sorted([*paths & self._unchanged, *changed])
        return self._found[terms]
