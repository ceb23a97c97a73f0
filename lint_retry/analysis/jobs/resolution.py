"""Gathering a job's options as its framework does.

From the weakest to the strongest: the framework's defaults, the application's settings, the DAG
or workflow around the job, its base classes, the job itself, and a place that sends it.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lint_retry.analysis.jobs.bases import with_base
from lint_retry.analysis.jobs.contexts import in_context
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Policy
from lint_retry.analysis.jobs.policies import application_defaults
from lint_retry.analysis.jobs.readers import read_policy
from lint_retry.analysis.jobs.uses import uses_of
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.kinds import Ref
from lint_retry.model.tree import Call, called_name


def resolved(declarations: Iterable[Declaration], home: Ref) -> tuple[Declaration, Policy]:
    """Of all the ways in which a job is sent, the one that retries it most."""
    ways = (way for each in declarations for way in _ways(each, home))
    return max(((way, read_policy(way)) for way in ways), key=_strength)


def _strength(way: tuple[Declaration, Policy]) -> tuple[int, bool, float, int]:
    declaration, policy = way
    return policy.mode.value, not policy.doubts, policy.attempts or 0, len(declaration.options)


def _ways(declaration: Declaration, home: Ref) -> Iterator[Declaration]:
    framework = declaration.framework
    defaults = application_defaults(framework, home.frame) | declaration.defaults
    declaration = with_base(replace(declaration, home=home, defaults=defaults))
    yield in_context(declaration, declaration.site)
    if framework.contexts and declaration.app:
        searches: list[tuple[str, ...]] = [()]
    else:
        searches = [
            (method, name) for method, names in framework.sent_with.items() for name in names
        ]
    uses = (use for words in searches for use in uses_of(home, None, *words) if use.is_sure)
    for use in {use.around[0]: use for use in uses if use.is_called}.values():
        options = dict(declaration.options)
        for ref in use.chain:
            if isinstance(ref.node, Call):
                passed = calls.arguments(ref.node, ref.frame).keywords
                names = framework.sent_with.get(called_name(ref.node), ())
                options |= {name: passed[name] for name in names if name in passed}
        yield in_context(replace(declaration, options=options), use.around[0])
