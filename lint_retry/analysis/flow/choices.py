"""The branches that a caller chooses by passing a constant: a string, a symbol, an enum member."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.values.constants import Literal, Member, are_equal, constant
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.analysis.values.parameters import argument_named
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Name,
    Node,
    Operation,
)

_RECASERS = {"lower": str.lower, "upper": str.upper, "downcase": str.lower, "upcase": str.upper}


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
        verdicts = {are_equal(given, constant(frame.ref(each))) for each in self.options}
        if None in verdicts:
            return None
        return any(verdicts) != self.is_negated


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
