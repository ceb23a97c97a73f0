"""A `match` or a `case`, as the chain of `if`s that it stands for.

A pattern becomes tests of the subject and its parts, and assignments to what it captures. The nodes
that read the subject are placed where it is written, since that is when it is read. Each is a copy:
nodes compare by identity, and a tree from the cache shares none.
"""

from collections.abc import Sequence
from copy import deepcopy

from lint_retry.model.tree import Assign, Branch, Constant, Name, Node, Operation, spelling


class Cases:
    def __init__(self, written: Node | None) -> None:
        self.setup: list[Node] = [written] if written else []
        self._arms: list[tuple[int, Node, list[Node]]] = []
        self._captures: list[Node] = []
        self.subject: Node = Constant(0, 0, True)
        if isinstance(written, Name):
            self.subject = Name(written.start, written.end, written.id)
        elif written:
            # It is evaluated once, into a variable that no code can spell.
            start, end, name = written.start, written.end, f"{written.start}:{spelling(written)}"
            self.setup = [Assign(start, end, [Name(start, start, name)], written)]
            self.subject = Name(end, end, name)

    def capture(self, target: Name, value: Node) -> None:
        self._captures.append(Assign(target.start, target.end, [target], deepcopy(value)))

    def test(self, at: int, tests: Sequence[Node], guard: Node | None = None) -> Node:
        """The pattern's own tests, then its captures, then the guard."""
        test = joined("and", tests or [Constant(at, at, True)])
        captures, self._captures = self._captures, []
        if captures:
            last = guard or Constant(test.end, test.end, True)
            guard = Operation(test.end, max(last.end, captures[-1].end), "do", [*captures, last])
        return joined("and", [test, guard]) if guard else test

    def add(self, start: int, test: Node, body: list[Node]) -> None:
        self._arms.append((start, test, body))

    def lowered(self, start: int, end: int, chain: list[Node]) -> Node:
        """`chain` is what runs if no arm does."""
        for index, (at, test, body) in reversed(list(enumerate(self._arms))):
            is_else = index > 0 and isinstance(test, Constant) and test.value is True
            chain = body if is_else else [Branch(at, end, test, body, chain)]
        return Operation(start, end, "do", [*self.setup, *chain])


def joined(operator: str, tests: Sequence[Node]) -> Node:
    """By halves, so that a long list of values makes no deep tree."""
    if len(tests) == 1:
        return tests[0]
    middle = len(tests) // 2
    halves = [joined(operator, tests[:middle]), joined(operator, tests[middle:])]
    return Operation(tests[0].start, tests[-1].end, operator, halves)


def either(at: int, alternatives: Sequence[Sequence[Node]]) -> Node:
    return joined("or", [joined("and", each or [Constant(at, at, True)]) for each in alternatives])


def compared(subject: Node, operator: str, value: Node) -> Node:
    subject = deepcopy(subject)
    operands = [value, subject] if operator in ("===", "in") else [subject, value]
    return Operation(value.start, value.end, operator, operands)


def has_shape(subject: Node, at: int) -> Node:
    """Whether it is a sequence of the right length, or a mapping."""
    return compared(subject, "===", Operation(at, at, "?", []))


def part(subject: Node, key: Node | int | None = None) -> Node:
    """Without a key, a part that cannot be told."""
    key = Constant(subject.end, subject.end, key) if isinstance(key, int) else key
    operands = deepcopy([subject, key] if key else [subject])
    return Operation(subject.start, subject.end, "index", operands)
