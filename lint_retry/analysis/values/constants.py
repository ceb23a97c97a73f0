"""The values that are sure enough to decide a branch, and how each language compares them."""

from functools import partial

from msgspec import Struct

from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    External,
    Items,
    Known,
    Ref,
    Type,
    Value,
    path_of,
    truth,
)
from lint_retry.analysis.values.parameters import argument_named, keeps_argument
from lint_retry.model.outline import term
from lint_retry.model.tree import (
    LONGEST_TEXT,
    Attribute,
    Constant,
    Name,
    spelling,
)

_RUBY_KINDS = {":": "symbol", "'": "string", '"': "string"}


class Literal(Struct, frozen=True):
    value: str | int | float | bool | None
    kind: object
    """What its value does not show: that it is a symbol, bytes, or of an enum. None if unknown."""


class Member(Struct, frozen=True):
    """A member of an enum that has no literal, as with `auto()`. An alias shares its `made`."""

    owner: Type
    made: External | Items


def constant(ref: Ref) -> Literal | Member | None:
    """A literal or a name in capitals, perhaps passed on. Any other name may change."""
    node, frame = ref.expression, ref.frame
    if type(node) is Constant:
        return _written(node, frame)
    if (passed := argument_named(node, frame)) is not None:
        if type(passed) is not Ref:
            return None
        return passed.frame.remember(("constant", passed.node), partial(constant, passed))
    name = node.id if type(node) is Name else node.name if type(node) is Attribute else ""
    if not name.isupper():
        return None
    owner = node.owner if isinstance(node, Attribute) else None
    if spelling(owner).partition(".")[0].islower():
        return None  # `self.KIND` and `settings.KIND` are there to be replaced.
    found = _named(ref.value, frame.value(owner), frame)
    return None if found and frame.world.is_mentioned(term("sets", name)) else found


def _written(node: Constant, frame: Frame) -> Literal | None:
    if not isinstance(node.value, str):
        return Literal(node.value, type(node.value))
    text = frame.source.text[node.start : node.end]
    if not frame.is_ruby:
        return Literal(node.value, bytes if text.lower().startswith(("b", "rb")) else str)
    if "\\" in text or text.startswith("<<"):
        return None  # Ruby's escapes and heredocs are not read.
    return Literal(node.value, _RUBY_KINDS.get(text[:1]))


def _named(value: Value | None, owner: Value | None, frame: Frame) -> Literal | Member | None:
    bases = [path_of(each) for each in ancestors(owner)] if isinstance(owner, Type) else []
    if isinstance(value, Known):
        if any(each.startswith("enum.") for each in bases):
            return Literal(value.value, owner)
        may_be_symbol = frame.is_ruby and isinstance(value.value, str)
        return Literal(value.value, None if may_be_symbol else type(value.value))
    # Any other value, such as a setting that is read at start-up, may equal its neighbour's.
    if isinstance(owner, Type) and any(bases) and isinstance(value, External | Items):
        is_distinct = isinstance(value, Items) or value.path == "enum.auto()"
        return Member(owner, value) if is_distinct else None
    return None


def are_equal(one: Literal | Member | None, other: Literal | Member | None) -> bool | None:
    if isinstance(one, Member) and isinstance(other, Member):
        return one == other if one.owner is other.owner else None
    if not (isinstance(one, Literal) and isinstance(other, Literal)):
        return None
    if one.value != other.value:
        return False
    if len(str(one.value)) >= LONGEST_TEXT:
        return None
    # Whether `1` passes for `True`, or a member for its value, depends on the test and the class.
    return True if one.kind == other.kind or None in (one.kind, other.kind) else None


def is_truthy(value: Value | None, frame: Frame) -> bool | None:
    if frame.is_ruby and isinstance(value, Known):
        return value.value is not None and value.value is not False  # So 0 and "" are true.
    return truth(value)


def is_none(passed: Ref | Value | None) -> bool:
    """Whether an argument is a literal `None`, whatever annotations it has passed through."""
    if type(passed) is not Ref:
        return False
    node, frame = passed.expression, passed.frame
    if type(node) is Name and keeps_argument(node.id, frame):
        return frame.remember(("is none", node.id), lambda: is_none(frame.passed[node.id]))
    return type(node) is Constant and node.value is None
