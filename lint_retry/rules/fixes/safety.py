"""Whether raising from a handler is all that a fix has to do."""

from lint_retry.analysis.effort import is_cleanup
from lint_retry.analysis.jobs.discovery import is_job
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable
from lint_retry.model.tree import Call, Jump, Operation, spelling, walk


def changes_nothing_else(catch: Catch) -> bool:
    return not (_skips_cleanup(catch) or _ends_in_condition(catch) or _has_other_callers(catch))


def _skips_cleanup(catch: Catch) -> bool:
    later = walk(node for node, holder in catch.place.after() if not holder.is_in_wrapper)
    return catch.can_exit("fall") and any(isinstance(e, Call) and is_cleanup(e) for e in later)


def _ends_in_condition(catch: Catch) -> bool:
    """`log(error) and return`, after which a `raise` would seldom run."""
    last = [each for each in catch.handler.body[-1:] if isinstance(each, Operation)]
    return any(isinstance(each, Jump) for each in walk(last))


def _has_other_callers(catch: Catch) -> bool:
    """Whether the handler is in a function of this file that something besides a job uses."""
    frame, helper = catch.frame, catch.frame.function
    on_the_way = {each.frame.node for each in catch.place.calls()}
    if helper is None or frame.parent is not frame.module or not on_the_way:
        return False
    others = (each for each in frame.module.descendants() if each.node not in {helper, *on_the_way})
    return any(
        helper.name in map(spelling, walk(each.node.body)) and not _is_job_or_module(each)
        for each in others
    )


def _is_job_or_module(frame: Frame) -> bool:
    return not (frame.function and frame.parent) or is_job(Callable(frame.function, frame.parent))
