"""Fixes that let an error out of a catch."""

from collections.abc import Sequence

from lint_retry.analysis.effort import Effort, effort, is_reporting
from lint_retry.analysis.jobs.job import Mode
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.retries.places import ends_abruptly
from lint_retry.analysis.retries.swallows import is_in_attempt_loop
from lint_retry.analysis.scopes.openings import async_library
from lint_retry.analysis.values.errors import ErrorClass, error_classes
from lint_retry.analysis.values.kinds import Ref
from lint_retry.languages import layout
from lint_retry.languages.python import edits as python
from lint_retry.languages.ruby import edits as ruby
from lint_retry.model.finding import Edit, Fix
from lint_retry.model.tree import Branch, Call, Jump, Node, Try, spelling, walk
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.names import free_name, written
from lint_retry.rules.fixes.safety import changes_nothing_else
from lint_retry.rules.support.catch_evidence import position


def _is_editable(catch: Catch) -> bool:
    at = position(catch)
    return at is not None and at.frame.source is catch.frame.source is catch.ref.frame.source


def _is_own(catch: Catch) -> bool:
    """A decorator or context manager also serves other code, so its fix is only suggested."""
    return position(catch) == catch.ref


def raise_again(catch: Catch, lost: ErrorClass | None) -> Fix | None:
    """The fix for a swallow. `lost` is the class that should be retried, if one is."""
    # In a loop of attempts, `raise` would end them at the first.
    if not _is_editable(catch) or is_in_attempt_loop(catch):
        return None
    source, statement = catch.frame.source, catch.place.node
    is_sure = _is_own(catch) and changes_nothing_else(catch)
    is_listed = catch.job is not None and catch.job.policy.mode is Mode.LISTED
    match catch.form:
        case "handler" if catch.handler.form == "modifier" and isinstance(statement, Try):
            return fix(
                "remove the `rescue`", ruby.drop_modifier(source, statement), is_complete=is_sure
            )
        case "handler" if lost and not catch.is_broad and (edits := _split(catch, lost)):
            return fix(f"raise {lost.label} again", edits, is_complete=is_sure)
        case "handler":
            # `except*` raises a group, which a list of plain classes does not match.
            is_sure &= not (is_listed and catch.handler.form == "group")
            message, edits = _own_form(catch) or (
                "raise the error again",
                _ended_with(catch, "raise"),
            )
            return fix(message, edits, is_complete=is_sure)
        case "rescue_from" if catch.handler.body and not is_listed:
            return fix("raise the error again", _ended_with(catch, "raise"), is_complete=is_sure)
        case "rescue_from" | "discard_on" if catch.job and (retry := catch.job.policy.evidence):
            is_beside = retry.frame is catch.ref.frame and spelling(retry.node) == "retry_on"
            edits = ruby.move_before(source, catch.handler, retry.node) if is_beside else []
            return fix("declare it before `retry_on`", edits)
        case "suppress":
            return _stop_suppressing(catch, lost, is_sure=is_sure)
        case "finally" if (
            isinstance(statement, Try) and statement.final[-1] is catch.handler.body[0]
        ):
            if catch.frame.is_ruby:
                edits = [layout.replace(source, catch.handler.start, catch.handler.end, "nil")]
                return fix("do not leave from `ensure`", edits)
            return fix(
                "leave after the `try`",
                python.move_last_out(source, statement),
                is_complete=is_sure,
            )
    return None


def let_signal_through(catch: Catch, signal: ErrorClass) -> Fix | None:
    if catch.form != "handler" or not _is_editable(catch) or "@" in signal.name:
        return None
    frame, message = catch.frame, f"let {signal.label} through"
    if [each.name for each in catch.classes] == [signal.name]:
        is_plain = catch.handler.form != "modifier" and not catch.can_exit("raise", "request")
        return fix(
            message, _ended_with(catch, "raise") if is_plain else [], is_complete=_is_own(catch)
        )
    is_cancel = signal.name == "asyncio.CancelledError" and frame.is_async
    is_anyio = is_cancel and async_library(frame) == "anyio"
    name, imports = (
        ("anyio.get_cancelled_exc_class()", []) if is_anyio else written(signal.name, frame)
    )
    clause = (ruby if frame.is_ruby else python).let_through(frame.source, catch.handler, name)
    nodes = _caught_nodes(catch)
    others = [frame.ref(each) for each in nodes if error_classes([frame.ref(each)]) != [signal]]
    if 0 < len(others) < len(nodes):
        clause.append(_keep_only(others, nodes))
    # Ruby's older `timeout` library has no such class to name.
    is_sure = _is_own(catch) and signal.name != "Timeout::ExitException"
    return fix(message, clause and [*imports, *clause], is_complete=is_sure)


def _caught_nodes(catch: Catch) -> list[Node]:
    classes = catch.handler.classes
    is_tuple = len(classes) == 1 and getattr(classes[0], "operator", "") == "list"
    return list(classes[0].children()) if is_tuple else classes


def _keep_only(kept: list[Ref], nodes: list[Node]) -> Edit:
    names = ", ".join(each.text for each in kept)
    return layout.replace(kept[0].frame.source, nodes[0].start, nodes[-1].end, names)


def _is_retried(catch: Catch, node: Node, lost: ErrorClass | None) -> bool:
    listed = catch.job.policy.listed if catch.job else []
    transient = set(catch.frame.catalog.transient)
    return any(
        (lost is None or named.catches(lost))
        or any(map(named.catches, listed))
        or named.lineage & transient
        for named in error_classes([catch.frame.ref(node)])
    )


def _split(catch: Catch, lost: ErrorClass) -> list[Edit]:
    """Gives the classes that are not retried a copy of the handler, and raises the others again."""
    frame, handler, nodes = catch.frame, catch.handler, _caught_nodes(catch)
    retried = [frame.ref(each) for each in nodes if _is_retried(catch, each, lost)]
    others = [frame.ref(each).text for each in nodes if frame.ref(each) not in retried]
    source = frame.source
    if not others or not layout.has_own_lines(source, handler):
        return []
    head, tail = (
        source.text[handler.start : nodes[0].start],
        source.text[nodes[-1].end : source.line_end(handler.end)],
    )
    copy = f"{head}{', '.join(others)}{tail}\n{layout.indent_at(source, handler.start)}"
    return [
        layout.insert(source, handler.start, copy),
        _keep_only(retried, nodes),
        *_ended_with(catch, "raise"),
    ]


def _stop_suppressing(catch: Catch, lost: ErrorClass | None, *, is_sure: bool) -> Fix | None:
    source, nodes = catch.frame.source, catch.handler.classes
    kept = [] if catch.is_broad else [each for each in nodes if not _is_retried(catch, each, lost)]
    if kept:
        edits = [_keep_only([catch.frame.ref(each) for each in kept], nodes)]
    else:
        edits = (ruby if catch.frame.is_ruby else python).unwrap(source, catch.place.node)
    return fix("stop suppressing the error", edits, is_complete=is_sure)


def retry_statement(catch: Catch) -> tuple[str, list[Edit]] | None:
    """The statement that asks for a retry where `raise` brings none, with the edits it needs."""
    job, frame, handler = catch.job, catch.frame, catch.handler
    template = job.framework.retry_statement if job and job.policy.mode is Mode.EXPLICIT else None
    if job is None or template is None or frame.is_ruby or handler.form != "clause":
        return None
    fields = {"error": handler.variable or free_name(frame, "exc", "error")}
    edits = [] if handler.variable else python.name_error(frame.source, handler, fields["error"])
    if "{task}" in template:
        function, option = job.frame.function, (job.framework.bound_task or ("",))[0]
        is_bound = is_given(job.declaration.option(option)) or job.frame.takes_receiver
        if not (is_bound and function and function.parameters and frame is job.frame):
            return None
        fields["task"] = function.parameters[0].name
    if "{Retry}" in template:
        fields["Retry"], imports = written(
            (*job.framework.retry_raised, *job.framework.retry_returned)[0], frame
        )
        edits += imports
    return template.format(**fields), edits


def _own_form(catch: Catch) -> tuple[str, list[Edit]] | None:
    if catch.job is None or (found := retry_statement(catch)) is None:
        return None
    statement, edits = found
    return f"ask {catch.job.runner} to retry", [*edits, *_ended_with(catch, statement)]


def _ended_with(catch: Catch, statement: str) -> list[Edit]:
    frame = catch.frame
    if not catch.handler.body:
        return ruby.fill(frame.source, catch.handler, statement)
    end_with, edits = ruby.end_with if frame.is_ruby else python.end_with, []
    for block in _closing_blocks(catch.handler.body):
        last = block[-1]
        value = [last.value] if isinstance(last, Jump) and last.value else [last]
        has_comment = "\n" in frame.ref(last).text and "#" in frame.ref(last).text
        keeps_value = (
            has_comment
            or effort(value, frame) > Effort.NONE
            or any(isinstance(each, Call) and is_reporting(each) for each in walk(value))
        )
        edits += end_with(frame.source, block, statement, keeps_value=keeps_value)
    return edits


def _closing_blocks(block: Sequence[Node]) -> list[Sequence[Node]]:
    """Where every arm of a closing `if` leaves, nothing after it would run."""
    last = block[-1] if block else None
    arms = (
        [*_closing_blocks(last.then), *_closing_blocks(last.orelse)]
        if isinstance(last, Branch)
        else []
    )
    if arms and all(map(ends_abruptly, arms)):
        return [each for each in arms if isinstance(each[-1], Jump)]
    return [block]
