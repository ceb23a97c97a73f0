"""The queue behind an Active Job, which gets every error that the job's own handlers let out."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.active_job import owners_of, patches
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.options import class_options
from lint_retry.analysis.jobs.policies import application_defaults
from lint_retry.analysis.jobs.settings import settings
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.kinds import Instance, Known, Ref, Type
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import Assign, Call, Constant, spelling, walk

_SETTINGS = ("active_job.queue_adapter", "ActiveJob.Base.queue_adapter")


def adapters_of(job: Declaration) -> list[Declaration]:
    """Each queue that may run the job in production, with the options that it would see."""
    frame = (job.home or job.site).frame
    options = _options(job)
    own = options.get("queue_adapter")
    found: dict[str, Declaration] = {}
    for site in [own] if own else settings(frame, *_SETTINGS):
        for framework in _named_by(site):
            defaults = application_defaults(framework, frame)
            found[framework.name] = Declaration(framework, site, options, defaults=defaults)
    return list(found.values())


def _options(job: Declaration) -> dict[str, Ref]:
    """A queue sees those of the job that delivers a mail, and not the mailer's."""
    names = job.framework.option_calls
    found: dict[str, Ref] = {}
    for ref in patches(job, *names):
        assert isinstance(ref.node, Call)
        found |= calls.arguments(ref.node, ref.frame).keywords
    for carrier in owners_of(job)[:-1]:
        found |= class_options(carrier, names)
    return found | job.options


def _named_by(site: Ref) -> Iterator[Framework]:
    names = {_plain(each) for each in _words(site)}
    return (e for e in site.frame.catalog.frameworks if names.intersection(map(_plain, e.adapters)))


def _words(site: Ref) -> Iterator[str]:
    """`ENV.fetch("QUEUE", "sidekiq").to_sym` is taken to have its default."""
    value = site.value
    owner = value.type if isinstance(value, Instance) else value
    if isinstance(owner, Known):
        yield str(owner.value)
    elif isinstance(owner, Type):
        yield from (last_name(getattr(each, "path", "")) for each in ancestors(owner))
    written = site.node.value if isinstance(site.node, Assign) else site.node
    for node in walk([written] if written else []):
        yield str(node.value) if isinstance(node, Constant) else last_name(spelling(node))


def _plain(name: str) -> str:
    """`:good_job` and `GoodJobAdapter` are one adapter."""
    return name.lower().replace("_", "").removesuffix("adapter")
