"""The outlines, inverted."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from lint_retry.model.outline import Outline, terms_of


class Terms(NamedTuple):
    outlines: Mapping[str, Outline]
    files: Mapping[str, list[str]]
    """The sorted paths of the files that have each term."""


def invert(outlines: Mapping[str, Outline], earlier: Terms | None) -> Terms:
    """After an edit, only the terms that a file has gained or lost are touched."""
    if earlier is None or earlier.outlines.keys() != outlines.keys():
        index = defaultdict(list)
        for path, outline in outlines.items():
            for each in terms_of(outline):
                index[each].append(path)
        return Terms(outlines, index)
    files = dict(earlier.files)
    for path, outline in outlines.items():
        if outline != (before := earlier.outlines[path]):
            for each in {*terms_of(before)} ^ {*terms_of(outline)}:
                files[each] = sorted({*files.get(each, ())} ^ {path})
    return Terms(outlines, files)
