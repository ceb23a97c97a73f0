"""Decorators that are applied by a call, as in `app.task(function)` or `Retrying()(function)`."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.decorators import declared_through, library_declaration, options_of
from lint_retry.analysis.jobs.registrations import Registered
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, External
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.tree import Attribute, Call, Name, spelling


def applications_in(module: Frame) -> Iterator[Registered]:
    known = vocabulary(module.catalog)
    words = known.decorators | known.attempts
    for ref in module.nodes_near(words):
        call, frame = ref.node, ref.frame
        if not (
            isinstance(call, Call)
            and call.arguments
            and isinstance(call.arguments[0], Name | Attribute)
        ):
            continue
        name = last_name(spelling(call))
        if name not in words and name not in frame.bindings.names:
            continue
        value = frame.value(call.callee)
        if declaration := library_declaration(value, ref):
            # `crontab(spec)` only makes the decorator.
            if name in declaration.framework.leading_arguments and not isinstance(
                call.callee, Call
            ):
                continue
            declaration.options |= calls.arguments(call, frame).keywords
        elif isinstance(value, External) and (framework := frame.catalog.attempts.get(value.path)):
            declaration = Declaration(framework, ref, options_of(value.arguments, framework))
        elif name in words and isinstance(value, Callable):
            passed = calls.arguments(call, frame)
            for each in declared_through(frame.ref(call.callee), passed):
                each.site = ref
                yield passed.positional[0], each
        if declaration:
            yield frame.ref(call.arguments[0]), declaration
