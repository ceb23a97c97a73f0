"""How long a call can take, from its arguments."""

from math import inf

from lint_retry.analysis.values.kinds import Items, Known, Ref, number, path_of, truth
from lint_retry.catalog.schema import Bound
from lint_retry.model.tree import Call, Operation, called_name


def seconds(bound: Bound, argument: Ref) -> float | None:
    """Infinite for a value that means no limit; None for a limit whose length is not known."""
    value = argument.value
    if bound.no_wait is not None:
        return inf if truth(value) is (not bound.no_wait) else 0
    if isinstance(value, Items) and value.refs and not value.is_open:
        lengths = [seconds(bound, each) for each in value.refs]
        return None if None in lengths else max(each or 0 for each in lengths)
    match argument.expression:
        case Operation(operator="+", operands=[Call() as now, length]) if called_name(now) == "now":
            value = argument.frame.value(length)
    amount = number(value)
    if path_of(value) in ("math.inf", "Float::INFINITY") or amount in bound.forever:
        return inf
    if value == Known(None):
        return inf if "none" in bound.forever else None
    return None if amount is None else max(amount, 0) * bound.unit
