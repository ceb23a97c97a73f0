"""The branches that a caller chooses by passing a constant: a string, a symbol, an enum member."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.flow.arguments import argument_named
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Items, Known, Ref, Type, Value, path_of
from lint_retry.model.outline import term
from lint_retry.model.tree import (
    LONGEST_TEXT,
    Assign,
    Attribute,
    Call,
    Constant,
    Name,
    Node,
    Operation,
    spelling,
)

_RECASERS = {"lower": str.lower, "upper": str.upper, "downcase": str.lower, "upcase": str.upper}
_RUBY_KINDS = {":": "symbol", "'": "string", '"': "string"}


class Literal(Struct, frozen=True):
    value: str | int | float | bool | None
    kind: object
    """What its value does not show: that it is a symbol, bytes, or of an enum. None if unknown."""


class Member(Struct, frozen=True):
    """A member of an enum that has no literal, as with `auto()`. An alias shares its `made`."""

    owner: Type
    made: External | Items


class Choice(Struct, frozen=True):
    """A test of whether `subject` is one of `options`."""

    subject: Node
    options: Sequence[Node]
    is_negated: bool = False
    recase: Callable[[str], str] | None = None
    """What is done to the subject first, as in `method.lower() == "get"`."""

    def outcome(self, given: Literal | Member | None, frame: Frame) -> bool | None:
        if self.recase and isinstance(given, Literal):
            given = replace(given, value=self.recase(str(given.value)))
        verdicts = {_are_equal(given, constant(frame.ref(each))) for each in self.options}
        if None in verdicts:
            return None
        return any(verdicts) != self.is_negated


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


def _are_equal(one: Literal | Member | None, other: Literal | Member | None) -> bool | None:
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


def choice_in(test: Node, frame: Frame) -> Choice | None:
    """A test for equality or membership."""
    if type(test) is not Operation:
        return None
    return frame.once(("choice", test), lambda: _choice_in(test, frame))


def _choice_in(test: Operation, frame: Frame) -> Choice | None:
    match test:
        case Operation(operator="==" | "!=" | "is" | "is not" as how, operands=[a, b]):
            return _as_written(Choice(a, [b], how in ("!=", "is not")), frame)
        case Operation(operator="===", operands=[a, b]):
            return _as_written(Choice(b, [a]), frame)
        case Operation(
            operator="in" | "not in" as how,
            operands=[a, Operation(operator="list", operands=[_, *_] as items)],
        ):
            return _as_written(Choice(a, items, how == "not in"), frame)
    return None


def _as_written(choice: Choice, frame: Frame) -> Choice:
    subject = choice.subject
    for binding in frame.bindings.names.get(subject.id, ()) if isinstance(subject, Name) else ():
        # The variable that holds the subject of a `case` is written nowhere.
        if (
            isinstance(kept := binding.node, Assign)
            and kept.targets[0].start == kept.targets[0].end
        ):
            subject = kept.value or subject
    match subject:
        case Call(callee=Attribute(owner=owner, name=name), arguments=[]) if name in _RECASERS:
            return replace(choice, subject=owner, recase=_RECASERS[name])
    return replace(choice, subject=subject)


def by_constants(test: Node, frame: Frame) -> bool | None:
    """How a test of a parameter comes out, if it is passed a constant."""
    choice = choice_in(test, frame)
    passed = choice and argument_named(choice.subject, frame)
    return choice.outcome(constant(passed), frame) if choice and isinstance(passed, Ref) else None
