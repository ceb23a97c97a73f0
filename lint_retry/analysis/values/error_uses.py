"""Following a caught exception through variables and arguments."""

from lint_retry.analysis.values.attributes import attribute
from lint_retry.analysis.values.errors import ErrorClass, error_classes
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    Caught,
    External,
    Instance,
    Ref,
    Type,
    members,
)
from lint_retry.model.tree import (
    Assign,
    Call,
    Handler,
    Name,
    Node,
    Operation,
    called_name,
    receiver_of,
    spelling,
    walk,
)


def is_error(node: Node | None, frame: Frame) -> bool:
    """Whether an expression is the caught exception itself."""
    if isinstance(frame.value(node), Caught):
        return True
    bindings = frame.bindings.reaching(node.id, node.start)[0] if isinstance(node, Name) else ()
    return any(isinstance(e.node, Call) and called_name(e.node) == "rescue_from" for e in bindings)


def tests_class(test: Node, handled: ErrorClass, frame: Frame) -> bool | None:
    """How `isinstance(error, A)`, `error.is_a?(A)` or a `case` comes out for a known class."""
    match test:
        case Call() if called_name(test) in ("isinstance", "is_a?", "kind_of?"):
            parts = [*filter(None, [receiver_of(test)]), *test.arguments]
        case Operation(operator="===", operands=[named, _]):
            parts = test.operands[::-1] if all(map(_is_class, members(frame.ref(named)))) else []
        case _:
            return None
    if len(parts) != 2 or not is_error(parts[0], frame):
        return None
    classes = error_classes([frame.ref(parts[1])])
    if any(each.catches(handled) for each in classes):
        return True
    return None if any(handled.catches(each) for each in classes) else False


def _is_class(pattern: Ref) -> bool:
    """And not a lambda or a matcher, which may admit anything."""
    value = pattern.value
    is_made = isinstance(value, External) and value.steps and value.path != "Class.new()"
    test = attribute(value, "===", pattern.frame) if isinstance(value, Type) else value
    return bool(spelling(pattern.node)) and not (is_made or isinstance(test, Callable | Instance))


def mentions_error(node: Node, frame: Frame) -> bool:
    """Whether an expression uses a caught exception, or a variable computed from one."""
    names = (each for each in walk([node]) if isinstance(each, Name))
    key = ("mentions error", node)
    return frame.remember(key, lambda: any(_holds_error(each, frame) for each in names))


def _holds_error(name: Name, frame: Frame) -> bool:
    bindings, _ = frame.bindings.reaching(name.id, name.start)
    match origin := bindings[0].node if bindings else frame.passed.get(name.id):
        case Ref():
            return mentions_error(origin.node, origin.frame)
        case Assign() if origin.value:
            return mentions_error(origin.value, frame)
        case Call():
            return called_name(origin) == "rescue_from"
    return isinstance(origin, Handler)
