"""Fixes that let an error out of a catch."""

from collections.abc import Sequence

from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.scopes.openings import async_library
from lint_retry.analysis.values.errors import ErrorClass, error_classes
from lint_retry.languages import layout
from lint_retry.languages.ruby import edits as ruby
from lint_retry.model.finding import Edit, Fix
from lint_retry.model.tree import (
    Call,
    Function,
    Jump,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Raise,
    Try,
    With,
    spelling,
    walk,
)
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.fixes.names import free_name, written, written_module
from lint_retry.rules.fixes.safety import check_for_raise, check_for_signal
from lint_retry.rules.fixes.shapes import block_of, holders_of, is_inert, statements_in

_NOT_MEANT = "the error was not meant to be dropped"


def raise_again(catch: Catch, lost: ErrorClass | None) -> Fix | None:
    """The fix for a swallow. `lost` is the class that should be retried, if one is."""
    statement = catch.place.node
    if _is_looped_until_success(catch):
        return None  # `raise` would end the attempts at the first.
    match catch.form:
        case "handler" if catch.handler.form == "modifier" and isinstance(statement, Try):
            return _end_modifier(catch, statement, lost)
        case "handler":
            return _end_handler(catch, lost)
        case "rescue_from" | "discard_on":
            return _mend_callback(catch)
        case "suppress":
            return _stop_suppressing(catch, lost)
        case "finally" if isinstance(statement, Try):
            return _stay_in_finally(catch, statement)
    return None


def let_signal_through(catch: Catch, signal: ErrorClass) -> Fix | None:
    frame, handler, nodes = catch.frame, catch.handler, _caught_nodes(catch)
    if catch.form != "handler" or "@" in signal.name:
        return None
    moved = [n for n, each in enumerate(nodes) if error_classes([frame.ref(each)]) == [signal]]
    message = f"let {signal.label} through"
    if moved and len(moved) == len(nodes):
        return fix(frame, message, _ended(catch, "raise"), check="the code around is ready for it")
    if moved:
        name, imports = frame.ref(nodes[moved[0]]).text, list[Edit]()
    elif (
        signal.name == "asyncio.CancelledError"
        and frame.is_async
        and async_library(frame) == "anyio"
    ):
        module, imports = written_module("anyio", frame)
        name = f"{module}.get_cancelled_exc_class()"
    else:
        name, imports = written(signal.name, frame)
    if frame.is_ruby:
        edits = ruby.let_through(frame.source, handler, name, _clean_up(catch), moved)
    else:
        from lint_retry.languages.python import edits as python

        edits = python.let_through(frame.source, handler, name, _clean_up(catch), moved)
    return fix(frame, message, edits and [*imports, *edits], check=check_for_signal(catch, signal))


def retry_statement(catch: Catch) -> tuple[str, list[Edit]] | None:
    """The statement that asks for a retry where `raise` brings none, with its import."""
    job, frame, handler = catch.job, catch.frame, catch.handler
    template = job.retry_statement if job else None
    if job is None or template is None or frame.is_ruby or handler.form != "clause":
        return None
    if catch.place.step.context.is_cleanup:
        return None  # Failed clean-up is no reason to do the work again.
    statement, imports = catch.place.node, list[Edit]()
    if not isinstance(statement, Try) or statement.final:
        return None  # That may send the job again itself.
    fields = {"error": _error_name(catch)}
    bindings = frame.bindings.names.get(fields["error"], ())
    if any(handler.header_end < each.start <= handler.end for each in bindings):
        return None
    if "{task}" in template:
        option = (job.framework.bound_task or ("",))[0]
        is_bound = is_given(job.declaration.option(option)) or frame.takes_receiver
        first = next(iter(frame.function.parameters if frame.function else ()), None)
        if not (is_bound and first and first.kind == "plain" and frame.node is job.frame.node):
            return None
        if job.wrappers or first.name in frame.bindings.names:
            return None
        fields["task"] = first.name
    if "{Retry}" in template:
        request = (*job.framework.retry_raised, *job.framework.retry_returned)[0]
        fields["Retry"], imports = written(request, frame)
    return template.format(**fields), imports


def _error_name(catch: Catch) -> str:
    return catch.handler.variable or free_name(catch.frame, "exc", "error")


def _is_looped_until_success(catch: Catch) -> bool:
    statement = catch.place.node
    if not isinstance(statement, Try) or _leaves_loop(catch.handler.body):
        return False
    is_looped = any(
        isinstance(each, Loop | Function) for each in holders_of(statement, catch.frame)
    )
    return is_looped and _leaves_loop(statement.orelse or statement.body)


def _leaves_loop(block: Sequence[Node]) -> bool:
    return any(isinstance(each, Jump) and each.kind in ("return", "break") for each in block[-1:])


def _end_handler(catch: Catch, lost: ErrorClass | None) -> Fix | None:
    frame = catch.frame
    if catch.job and (found := retry_statement(catch)):
        edits = _ended(catch, found[0], variable=_error_name(catch))
        message = f"ask {catch.job.runner} to retry"
        return fix(frame, message, edits and [*found[1], *edits], check="it is safe to repeat")
    spared = _not_retried(catch, lost) if lost else []
    spared = spared if len(spared) < len(_caught_nodes(catch)) else []
    message = f"raise {lost.label if lost and spared else 'the error'} again"
    edits = _ended(catch, "raise", spared=spared)
    return fix(frame, message, edits, check=check_for_raise(catch, lost)) if edits else None


def _ended(
    catch: Catch, statement: str, *, variable: str | None = None, spared: Sequence[int] = ()
) -> list[Edit]:
    frame, handler = catch.frame, catch.handler
    closing = [each for each in handler.body[-1:] if isinstance(each, Operation)]
    if handler.form == "modifier" or any(isinstance(each, Jump) for each in walk(closing)):
        return []  # After `log(error) and return`, a `raise` would seldom run.
    if any(isinstance(each, Raise) for each in handler.body):
        return []  # What swallows is an earlier jump, which is there on purpose.
    statements = list(statements_in(handler.body))
    values = [each.value for each in statements if isinstance(each, Jump) and each.value]
    inert = [each for each in (*values, *statements) if is_inert(each, frame, handler.variable)]
    if frame.is_ruby:
        return ruby.end_handler(frame.source, handler, inert=inert, spared=spared)
    from lint_retry.languages.python import edits as python

    keeps_value = any(each not in inert for each in values)
    return python.end_handler(
        frame.source, handler, statement, keeps_value=keeps_value, variable=variable, spared=spared
    )


def _end_modifier(catch: Catch, statement: Try, lost: ErrorClass | None) -> Fix | None:
    frame, fallback = catch.frame, catch.handler.body[-1]
    if is_inert(fallback.value if isinstance(fallback, Jump) else fallback, frame):
        message, edits = "remove the `rescue`", ruby.drop_modifier(frame.source, statement)
    elif any(isinstance(each, Jump) for each in walk([fallback])):
        return None
    else:
        message, edits = "raise the error again", ruby.raise_after_fallback(frame.source, fallback)
    return fix(frame, message, edits, check=check_for_raise(catch, lost))


def _mend_callback(catch: Catch) -> Fix | None:
    """Active Job runs one handler, so what a `rescue_from` raises never reaches a `retry_on`."""
    frame, job = catch.frame, catch.job
    retry = job.policy.evidence if job else None
    if retry and spelling(retry.node) == "retry_on":
        is_beside = retry.frame.node is catch.ref.frame.node
        edits = ruby.move_before(retry.frame.source, catch.handler, retry.node) if is_beside else []
        check = "it need not see the errors that are retried"
        return fix(retry.frame, "declare it before `retry_on`", edits, check=check)
    if catch.form == "discard_on" or not catch.handler.body:
        return None
    return fix(frame, "raise the error again", _ended(catch, "raise"), check=_NOT_MEANT)


def _stay_in_finally(catch: Catch, statement: Try) -> Fix | None:
    frame, jump = catch.frame, statement.final[-1]
    if jump is not catch.handler.body[0] or not isinstance(jump, Jump):
        return None
    check = "each path still gives the right result"
    if frame.is_ruby:
        edits = [layout.replace(frame.source, jump.start, jump.end, "nil")]
        is_droppable = is_inert(jump.value, frame)
        return fix(frame, "do not leave from `ensure`", edits * is_droppable, check=check)
    from lint_retry.languages.python import edits as python

    edits = python.move_last_out(frame.source, statement)
    return fix(frame, "leave after the `try`", edits, check=check)


def _stop_suppressing(catch: Catch, lost: ErrorClass | None) -> Fix | None:
    frame, statement, kept = catch.frame, catch.place.node, _not_retried(catch, lost)
    call = statement.manager if isinstance(statement, With) else statement
    if not isinstance(call, Call) or any(isinstance(each, Keyword) for each in call.arguments):
        return None
    if not frame.is_ruby:
        from lint_retry.languages.python import edits as python

        edits = (
            python.keep_arguments(frame.source, call, kept)
            if kept
            else python.unwrap(frame.source, statement)
        )
    elif kept:
        edits = ruby.keep_arguments(frame.source, call, kept)
    elif isinstance(call.callee, Name) and not any(isinstance(e, Jump) for e in walk([call])):
        is_statement = bool(block_of(call, frame)) and layout.has_own_lines(frame.source, call)
        edits = ruby.unwrap(frame.source, call, is_statement=is_statement)
    else:
        return None  # An object that takes the error, such as a reporter, does more than drop it.
    return fix(frame, "stop suppressing the error", edits, check=_NOT_MEANT)


def _caught_nodes(catch: Catch) -> list[Node]:
    classes = catch.handler.classes
    is_tuple = len(classes) == 1 and getattr(classes[0], "operator", "") == "list"
    return list(classes[0].children()) if is_tuple and catch.form == "handler" else classes


def _not_retried(catch: Catch, lost: ErrorClass | None) -> list[int]:
    """The indexes of the caught classes that may stay caught."""
    if lost is None or catch.is_broad:
        return []
    retried = [lost, *(catch.job.policy.listed if catch.job else ())]
    transient = set(catch.frame.catalog.transient)
    return [
        index
        for index, node in enumerate(_caught_nodes(catch))
        if not any(
            any(named.catches(each) for each in retried) or named.lineage & transient
            for named in error_classes([catch.frame.ref(node)])
        )
    ]


def _clean_up(catch: Catch) -> list[str]:
    """The handler's lines that the function also runs when all goes well."""
    frame, handler, statement = catch.frame, catch.handler, catch.place.node
    assert isinstance(statement, Try)
    block = block_of(statement, frame)
    after = block[block.index(statement) + 1 :] if block else ()
    usual = {frame.ref(each).text for each in (*statement.body[-1:], *statement.orelse, *after)}
    lines = (frame.ref(each).text for each in handler.body[:-1] or handler.body)
    return [
        line
        for line, node in zip(lines, handler.body, strict=False)
        if line in usual and "\n" not in line and not isinstance(node, Jump | Raise)
    ]
