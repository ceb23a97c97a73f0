"""Declarations that another one, or the library's version, leaves without effect."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.jobs.active_job import handlers_of
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Handling
from lint_retry.analysis.jobs.policies import application_defaults
from lint_retry.analysis.jobs.versions import is_at_least
from lint_retry.analysis.mentions import around
from lint_retry.analysis.retries.tasks import frames_mentioning
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import type_of
from lint_retry.analysis.values.errors import ErrorClass
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, number
from lint_retry.catalog.schema import Framework, Removed
from lint_retry.model.shapes import shape_of
from lint_retry.model.tree import Branch, Call, Class, Keyword, called_name


def _own_handlers(module: Frame) -> Iterator[tuple[Framework, list[Handling]]]:
    """Those of each class body in a file, the last first. A base or a concern need be no job."""
    framework = next((e for e in module.catalog.frameworks if e.reader == "active-job"), None)
    for body in frames_mentioning(module, (), "retry_on", "discard_on") if framework else ():
        if framework and body.parent and isinstance(body.node, Class):
            declared = Declaration(framework, body.parent.ref(body.node), {}, owner=type_of(body))
            yield framework, [each for each in handlers_of(declared) if _is_in(each.site, body)]


def _is_in(site: Ref, body: Frame) -> bool:
    return site.frame.node is body.node


class Hidden(Struct, frozen=True):
    handling: Handling
    error: ErrorClass
    by: Handling
    is_conditional: bool

    @property
    def is_retried_as_well(self) -> bool:
        """It asks for nothing but a retry, and the later handler gives as many."""
        call, asked, given = self.handling.site.node, self.handling.attempts, self.by.attempts
        assert isinstance(call, Call)
        is_plain = call.block is None and not any(isinstance(e, Keyword) for e in call.arguments)
        both_retry = self.handling.kind == self.by.kind == "retry"
        return is_plain and both_retry and asked is not None and asked <= (given or 0)


def hidden_handlers(module: Frame) -> Iterator[Hidden]:
    for _, handlers in _own_handlers(module):
        for index, handling in enumerate(handlers):
            for error in handling.classes if handling.kind != "rescue" else ():
                later = next((each for each in handlers[:index] if each.takes(error)), None)
                if later and _effect(later) != _effect(handling):
                    yield Hidden(handling, error, later, is_conditional(later.site))


def _effect(handling: Handling) -> object:
    call, frame = handling.site.node, handling.site.frame
    assert isinstance(call, Call)
    passed = calls.arguments(call, frame).keywords.items()
    options = {name: shape_of(ref.expression) for name, ref in passed if name != "attempts"}
    return called_name(call), handling.attempts, options, shape_of(call.block)


def is_conditional(site: Ref) -> bool:
    return any(isinstance(e.node, Branch) for e in around(site.node.start, site.frame.module))


def removed_values(module: Frame) -> Iterator[tuple[Ref, Ref, Framework, Removed]]:
    """Each declaration with an option that the locked version of its library refuses."""
    for framework, handlers in _own_handlers(module):
        for site in (each.site for each in handlers if each.kind == "retry"):
            assert isinstance(site.node, Call)
            for entry in framework.removed:
                option = calls.arguments(site.node, site.frame).keywords.get(entry.option)
                is_written = option and option.value == Known(entry.value)
                if option and is_written and is_at_least(entry.library, entry.since, module):
                    yield site, option, framework, entry


def crossed_limits(declaration: Declaration) -> tuple[Ref, Ref] | None:
    """A soft time limit, and a hard one that is shorter."""
    entry = declaration.framework.time_limit
    soft = declaration.first_option(entry.options) if entry else None
    hard = declaration.first_option(entry.hard_options) if entry and soft else None
    if not (soft and hard):
        return None
    return (soft, hard) if 0 < (number(hard.value) or 0) < (number(soft.value) or 0) else None


def crossed_settings(module: Frame) -> Iterator[tuple[Ref, Ref]]:
    """The same, where one file sets both for the whole application."""
    for framework in module.catalog.frameworks:
        options = framework.time_limit.options if framework.time_limit else ()
        names = [name for each in options for name in framework.settings.get(each, ())]
        if names and module.world.has_term(module.source.path, *names):
            defaults = application_defaults(framework, module)
            site = next(iter(defaults.values()), None)
            limits = site and crossed_limits(Declaration(framework, site, defaults))
            if limits and all(each.frame.source is module.source for each in limits):
                yield limits
