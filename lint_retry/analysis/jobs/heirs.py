"""Ruby jobs whose work is in a gem's base class. They are listed, and have nothing to check."""

from collections.abc import Iterator, Sequence

from lint_retry.analysis.jobs.active_job import as_constant
from lint_retry.analysis.jobs.classes import UNREAD_BASE, class_framework, has_unread_base
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.options import class_options
from lint_retry.analysis.jobs.resolution import resolved
from lint_retry.analysis.jobs.sendings import sendings
from lint_retry.analysis.jobs.settings import settings
from lint_retry.analysis.jobs.uses import JobUse, uses_of
from lint_retry.analysis.mentions import files_mentioning, mentions, parent_of, refers_to
from lint_retry.analysis.values.attributes import ancestors, class_calls, project_bodies, type_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Known, Ref, Type
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import Assign, Class, Node, Tree, called_name, spelling

_CARRIER = "delivery_job"


def heirs_in(module: Frame, jobs: Sequence[Job]) -> Iterator[Job]:
    taken: set[Node | Tree] = {each.home.node for each in jobs}
    taken |= {each.home.frame.node for each in jobs if each.name.endswith("#perform")}
    for body in module.descendants() if module.is_ruby else ():
        if not (isinstance(body.node, Class) and body.node.bases and body.parent):
            continue
        owner, home = type_of(body), body.parent.ref(body.node)
        if body.node in taken or not (framework := _framework(owner, home)):
            continue
        options = class_options(owner, framework.option_calls)
        declaration, policy = resolved([Declaration(framework, home, options, False, owner)], home)
        if has_unread_base(owner, body) and not (
            policy.attempts_at and declaration.first_option(framework.limits) in options.values()
        ):
            policy.doubts += (UNREAD_BASE,)
        yield Job(body.qualified_name, declaration, policy, body, [], home)


def _framework(owner: Type, home: Ref) -> Framework | None:
    """The class needs a witness: it is sent, has a job's options, or is among the jobs."""
    frame = home.frame
    known = class_framework(owner, frame)
    if known and known.sent_by:
        return known if _is_sent_mailer(owner, home, known) else None
    if known and known.has_adapter and _delivers_mail(owner, home):
        return known
    if not (has_unread_base(owner, frame) or _has_unread_mixin(owner, known, home)):
        return None
    candidates = [each for each in frame.catalog.frameworks if "perform" in each.methods]
    words = {called_name(call) for body in project_bodies(owner) for call in class_calls(body)}
    if known is None or known.class_names:
        sends = {name for e in candidates for name in e.enqueue_methods if "perform_" in name}
        words |= {
            name
            for name in sorted(sends)
            if any(use.is_sure and name in use.methods for use in uses_of(home, None, name))
        }
        by_sending = (e for e in candidates if e.classes and words & {*e.enqueue_methods})
        by_options = (e for e in candidates[::-1] if e.classes and words & {*e.option_calls})
        if found := min(by_sending, key=_rarity, default=None) or next(by_options, None):
            return found
    if known and not known.class_names:
        return known
    stem = frame.source.path.rpartition("/")[2].removesuffix(".rb").replace("_", "")
    filed = (each for each in candidates if matches(f"/{frame.source.path}", each.folders))
    return next(filed, None) if stem == last_name(owner.name).lower() else None


def _rarity(framework: Framework) -> int:
    """Other queues have copied a few of the methods of the one that is most used."""
    return -len(framework.enqueue_methods)


def _has_unread_mixin(owner: Type, known: Framework | None, home: Ref) -> bool:
    """What a base includes seldom has the work, so there it counts only for a class in use."""
    paths = (each.path for each in ancestors(owner) if isinstance(each, External))
    if known is None or known.class_names or all(map(home.frame.catalog.knows, paths)):
        return False
    own = {each for body in owner.bodies for each in map(called_name, class_calls(body))}
    return "include" in own or any(use.is_sure for use in uses_of(home))


def _delivers_mail(owner: Type, home: Ref) -> bool:
    """The application, or one mailer, has it as its delivery job."""
    frame = home.frame
    names = (name for each in frame.catalog.frameworks for name in each.settings.get(_CARRIER, ()))
    if any(as_constant(each).value is owner for each in settings(frame, *names)):
        return True
    holders = (parent_of(use.around) for use in uses_of(home, None, _CARRIER) if use.is_sure)
    return any(
        isinstance(each, Assign) and last_name(spelling(each.targets[0])) == _CARRIER
        for each in holders
    )


def _is_sent_mailer(owner: Type, home: Ref, framework: Framework) -> bool:
    """By the project, or by Devise when the project has it deliver later."""
    frame, last = home.frame, framework.sent_by
    uses = [each for each in uses_of(home) if each.is_sure]
    uses += (caller for use in list(uses) for caller in _callers_that_get(use))
    for use in uses:
        methods = {name for each in sendings(use, framework) for name in each.methods}
        deliveries = [each for each in methods if each.startswith("deliver")]
        # It goes the way that the project's own delivery sends, or else the code that keeps it.
        paths = frame.world.files_where("defines", *deliveries)
        paths = paths if deliveries else [use.around[0].frame.source.path]
        if methods.intersection(last) or any(frame.world.has_term(e, *last) for e in paths):
            return True
    is_later = any(files_mentioning(frame, "devise_mailer", each) for each in last)
    return is_later and Known(owner.name) in (e.value for e in settings(frame, "setup.mailer"))


def _callers_that_get(use: JobUse) -> Iterator[JobUse]:
    """The calls of the method that returns a mail."""
    holder = use.around[0].frame
    function = holder.function
    is_built = use.is_called and not any(each.startswith("deliver") for each in use.methods)
    if function and is_built and function.body[-1].contains(use.chain[0].node):
        found = mentions(function.name, files_mentioning(holder, function.name), holder)
        yield from (JobUse(each) for each in found if refers_to(each[0], function) is not False)
