"""Whether two pieces of code are the same, apart from their places, comments and layout."""

from collections.abc import Hashable

from lint_retry.model.tree import Base, Function

_NOT_SHAPE = {"start", "end", "header_end", "mentions", "statements"}


def shape_of(part: object) -> Hashable:
    """A value that is equal for nodes which are written alike."""
    if isinstance(part, list):
        return tuple(map(shape_of, part))
    if not isinstance(part, Base):
        return part
    fields = [getattr(part, name) for name in part.__struct_fields__ if name not in _NOT_SHAPE]
    return type(part), shape_of([*fields, part.body] if isinstance(part, Function) else fields)
