"""The outlines, inverted."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate, chain

from msgspec import Struct

from lint_retry.model.outline import Outline, terms_of


class Inverted(Struct, array_like=True):
    """Flat, since a mapping of lists would be slow to load."""

    outlines: dict[str, Outline] = {}
    terms: Outline = ""
    """Those of all the files."""
    places: bytes = b""
    """For each term in turn, the files that have it, by their places in `outlines`."""
    starts: bytes = bytes(4)
    """Where each term's places start, and where the last ones end."""

    def lacks(self, outlines: Mapping[str, Outline]) -> list[str]:
        """The files that are new, or whose outlines have changed."""
        return [path for path, each in outlines.items() if each != self.outlines.get(path)]


def invert(outlines: Mapping[str, Outline]) -> Inverted:
    files = defaultdict(list)
    for place, outline in enumerate(outlines.values()):
        for each in terms_of(outline):
            files[each].append(place)
    terms = sorted(files)
    groups = [files[each] for each in terms]
    places = array("I", chain.from_iterable(groups))
    starts = array("I", accumulate(map(len, groups), initial=0))
    return Inverted(dict(outlines), "\n".join(terms), places.tobytes(), starts.tobytes())


class Terms:
    """Which files have a term. `earlier` may be out of date, and saves time where it is not."""

    def __init__(self, outlines: Mapping[str, Outline], earlier: Inverted) -> None:
        self._terms = terms_of(earlier.terms)
        self._places = memoryview(earlier.places).cast("I")
        self._starts = memoryview(earlier.starts).cast("I")
        self._paths = list(earlier.outlines)
        self._changed = {path: set(terms_of(outlines[path])) for path in earlier.lacks(outlines)}
        self._unchanged = outlines.keys() - self._changed
        self._found: dict[tuple[str, ...], list[str]] = {}

    def files_with(self, terms: tuple[str, ...]) -> list[str]:
        """The sorted paths of the files that have any of these."""
        if terms not in self._found:
            paths = {self._paths[place] for each in terms for place in self._places_of(each)}
            changed = (path for path, own in self._changed.items() if not own.isdisjoint(terms))
            self._found[terms] = sorted([*paths & self._unchanged, *changed])
        return self._found[terms]

    def _places_of(self, term: str) -> Iterable[int]:
        first, end = bisect_left(self._terms, term), bisect_right(self._terms, term)
        return self._places[self._starts[first] : self._starts[end]]
