"""Following a caught exception through variables and arguments."""

from functools import partial

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Assign, Call, Handler, Name, Node, called_name, walk


def mentions_error(node: Node, frame: Frame) -> bool:
    """Whether an expression uses a caught exception, or a variable computed from one."""
    return any(_holds_error(each, frame) for each in walk([node]) if isinstance(each, Name))


def _holds_error(name: Name, frame: Frame) -> bool:
    bindings, _ = frame.bindings.reaching(name.id, name.start)
    match origin := bindings[0].node if bindings else frame.passed.get(name.id):
        case Ref():
            return mentions_error(origin.node, origin.frame)
        case Assign() if origin.value:
            derives = partial(mentions_error, origin.value, frame)
            return frame.world.remember(("derives from error", origin, frame), derives)
        case Call():
            return called_name(origin) == "rescue_from"
    return isinstance(origin, Handler)
