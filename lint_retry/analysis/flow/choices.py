"""The branches that a caller chooses by passing a constant: a string, a symbol, an enum member."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.analysis.flow.cfg import Step
from lint_retry.analysis.flow.conditions import receiving_frame
from lint_retry.analysis.flow.solver import graph_of, on_failure, reachable, steps_of, successors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, Type
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Name,
    Node,
    Operation,
    spelling,
    walk,
)

_RECASERS = {"lower": str.lower, "upper": str.upper, "downcase": str.lower, "upcase": str.upper}


class Member(Struct, frozen=True):
    """A constant of a class whose value is not known, as with `auto()`."""

    owner: Type
    name: str


class Choice(Struct, frozen=True):
    """A test of whether `subject` is one of `options`."""

    subject: Node
    options: Sequence[Node]
    is_negated: bool = False
    recase: Callable[[str], str] | None = None
    """What is done to the subject first, as in `method.lower() == "get"`."""

    def outcome(self, given: Known | Member | None, frame: Frame) -> bool | None:
        if self.recase and isinstance(given, Known):
            given = Known(self.recase(str(given.value)))
        verdicts = {_are_equal(given, constant(frame.ref(each))) for each in self.options}
        if None in verdicts:
            return None
        return any(verdicts) != self.is_negated


def constant(ref: Ref) -> Known | Member | None:
    """A literal, or a name in capitals. Any other name may differ from call to call."""
    node, frame = ref.expression, ref.frame
    if isinstance(node, Constant):
        return Known(node.value)
    name = spelling(node).rpartition(".")[2]
    if not (isinstance(node, Name | Attribute) and name.isupper()) or name in frame.passed:
        return None
    owner = frame.value(node.owner) if isinstance(node, Attribute) else None
    if isinstance(node, Attribute) and spelling(node.owner).partition(".")[0].islower():
        return None  # `self.KIND` and `settings.KIND` are there to be replaced.
    if isinstance(value := ref.value, Known):
        return value
    return Member(owner, name) if isinstance(owner, Type) else None


def _are_equal(one: Known | Member | None, other: Known | Member | None) -> bool | None:
    if isinstance(one, Member) and isinstance(other, Member):
        return one == other if one.owner is other.owner else None
    return one == other if isinstance(one, Known) and isinstance(other, Known) else None


def choices(frame: Frame) -> dict[Node, Choice]:
    """A function's tests for equality or membership."""

    def find() -> dict[Node, Choice]:
        found, subjects = {}, {}
        for node in walk(frame.node.body):
            match node if type(node) is Operation else None:
                case Operation(operator="==" | "!=" | "is" | "is not" as how, operands=[a, b]):
                    found[node] = Choice(a, [b], how in ("!=", "is not"))
                case Operation(operator="===", operands=[a, b]):
                    found[node] = Choice(b, [a])
                case Operation(
                    operator="in" | "not in" as how,
                    operands=[a, Operation(operator="list", operands=[_, *_] as items)],
                ):
                    found[node] = Choice(a, items, how == "not in")
                case Operation(
                    operator="do", operands=[Assign(targets=[Name() as name]) as kept, *_]
                ):
                    if name.start == name.end:  # The variable that holds the subject of a `case`.
                        subjects[name.id] = kept.value
        return {test: _as_written(each, subjects) for test, each in found.items()}

    return frame.once(("choices", frame.node), find)


def _as_written(choice: Choice, subjects: dict[str, Node | None]) -> Choice:
    subject = choice.subject
    match subject := (isinstance(subject, Name) and subjects.get(subject.id)) or subject:
        case Call(callee=Attribute(owner=owner, name=name), arguments=[]) if name in _RECASERS:
            return replace(choice, subject=owner, recase=_RECASERS[name])
    return replace(choice, subject=subject)


def parameter_choices(frame: Frame) -> set[Node]:
    """Those that test a parameter which the function does not assign to."""

    def find() -> set[Node]:
        names = set(frame.parameter_names) - frame.bindings.names.keys()
        return {
            test
            for test, each in (choices(frame).items() if names else ())
            if isinstance(each.subject, Name) and each.subject.id in names
        }

    return frame.once(("parameter choices", frame.node), find)


def ruled_out(frame: Frame, outcome: Callable[[Node], bool | None]) -> set[Step]:
    """The steps of a function that cannot run if its tests come out like this."""

    def advance(step: Step) -> Sequence[Step]:
        known = outcome(step.node) if step.kind == "test" else None
        way = None if known is None else step.next if known else step.other
        return (*([way] if way else successors(step, frame)), *on_failure(step))

    body = frame.node.body
    return set(steps_of(body, frame)).difference(reachable([graph_of(body, frame).entry], advance))


def ruled_out_by_arguments(frame: Frame) -> set[Step]:
    """For the frame of one call. Calls that share a summary may differ in their constants."""

    def outcome(test: Node) -> bool | None:
        return by_constants(test, frame) if test in parameter_choices(frame) else None

    return frame.remember("ruled out", lambda: ruled_out(frame, outcome))


def by_constants(test: Node, frame: Frame) -> bool | None:
    """How a test of a parameter comes out, if it is passed a constant."""
    choice = choices(frame).get(test)
    holder = choice and receiving_frame(choice.subject, frame)
    passed = holder.passed[spelling(choice.subject)] if choice and holder else None
    return choice.outcome(constant(passed), frame) if choice and isinstance(passed, Ref) else None
