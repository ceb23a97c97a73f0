"""What some files have to do with findings in the rest of their projects."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from lint_retry.engine.files import absolute
from lint_retry.engine.session import Drafts, Results, Session
from lint_retry.engine.suppressions import UNUSED, recount
from lint_retry.engine.tasks import Checked, Content, Use
from lint_retry.engine.workspace import Target
from lint_retry.model.finding import Finding, Note
from lint_retry.model.source import Span, UnreadableError

Neighbours = Callable[[Sequence[Target]], Sequence[Target]]


def check(
    session: Session, targets: Sequence[Target], drafts: Drafts, neighbours: Neighbours
) -> Results:
    """`Session.check`, where a comment is in use if it silences a finding of any file."""
    results = session.check(targets, drafts)
    in_question = {
        target: checked
        for target, checked in results.items()
        if isinstance(checked, Checked) and any(each.code == UNUSED for each in checked.findings)
    }
    if not in_question:
        return results
    uses: dict[str, list[Use]] = defaultdict(list)
    for target, result in (results | session.check(neighbours(targets), drafts)).items():
        for use in result.uses if isinstance(result, Checked) else ():
            uses[absolute(use.path, target.workspace.root)].append(use)
    for target, checked in in_question.items():
        with suppress(UnreadableError):  # It has gone since it was checked.
            source = (drafts.get(target) or Content.read(target.file)).source(target.path)
            results[target] = recount(checked, source, uses[target.file])
    return results


def rest_of_project(targets: Sequence[Target]) -> list[Target]:
    """The neighbours of files in a project that is not the one on disk."""
    workspaces = {each.workspace for each in targets}
    return [Target(each, path) for each in workspaces for path in each.members]


def trail(finding: Finding) -> list[Span]:
    """The finding's place, its cause, and then the calls that lead back from there."""
    cause = [finding.cause.span] if finding.cause else []
    return [finding.span, *cause, *(each.span for each in finding.notes[::-1] if each.is_step)]


def entry_into(files: Collection[str], target: Target, finding: Finding) -> Span | None:
    """The first place of a finding's trail that lies in one of these files."""
    root = target.workspace.root
    return next((each for each in trail(finding) if absolute(each.path, root) in files), None)


def reported_at(span: Span, finding: Finding, where: str) -> Finding:
    """The finding as it reads on a line that causes it. `where` names its own place."""
    return replace(
        finding,
        span=span,
        message=f"this causes a finding at {where}: {finding.message}",
        notes=(Note("the finding is here", finding.span), *finding.notes),
        fix=finding.fix if span.path == finding.span.path else None,
    )
