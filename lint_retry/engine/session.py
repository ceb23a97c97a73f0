"""Checks files, doing only the work that the index cannot answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from msgspec.structs import replace

from lint_retry.engine.scheduler import Progress, Scheduler
from lint_retry.engine.tasks import Checked, Content, Failed, Openers, Outcome, Outlined, Task, View
from lint_retry.engine.workspace import Target, Workspace
from lint_retry.model.explanation import Explanation
from lint_retry.model.outline import Outline

Drafts = Mapping[Target, Content]
Results = dict[Target, Checked | Failed]

_UNKNOWN = Outlined("", "")


class _Prepared(NamedTuple):
    view: View
    failures: dict[str, Failed]


class Session:
    """Takes each project's files to stay as they were first seen, until `look_again`."""

    def __init__(self, jobs: int | None, progress: Progress | None = None) -> None:
        self._scheduler = Scheduler(jobs, progress)
        self._prepared: dict[Workspace, _Prepared] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._scheduler.close()
        self.save()

    def check(self, targets: Sequence[Target], drafts: Drafts) -> Results:
        by_workspace: dict[Workspace, dict[str, Content]] = defaultdict(dict)
        for target, content in drafts.items():
            by_workspace[target.workspace][target.path] = content
        self._prepare({each.workspace: by_workspace[each.workspace] for each in targets})

        results: Results = {}
        for target in targets:
            view, failures = self._prepared[target.workspace]
            index, path = target.workspace.index, target.path
            if known := failures.get(path) or index.result(path, view.drafts):
                results[target] = known
        # A worker holds one project at a time.
        pending = [each for each in targets if each not in results]
        pending.sort(key=lambda each: each.workspace.root)
        work = [(self._prepared[each.workspace].view, Task("check", each.path)) for each in pending]
        for target, outcome in zip(pending, self._scheduler.perform(work), strict=True):
            assert isinstance(outcome, Checked | Failed)
            results[target] = outcome
            if isinstance(outcome, Checked):
                target.workspace.index.add_result(target.path, outcome)
        return {target: results[target] for target in targets}

    def explain(self, target: Target, row: int, readers: Sequence[str]) -> Explanation | Failed:
        """For a project that has been checked."""
        task = Task("explain", target.path, row, tuple(readers))
        [outcome] = self._scheduler.perform([(self._prepared[target.workspace].view, task)])
        assert isinstance(outcome, Explanation | Failed)
        return outcome

    def outlines(self, workspace: Workspace) -> Mapping[str, Outline]:
        """For a project that has been checked."""
        return self._prepared[workspace].view.outlines

    def look_again(self) -> None:
        for workspace in self._prepared:
            workspace.index.look_again()
        self._prepared.clear()

    def save(self) -> None:
        for workspace in self._prepared:
            workspace.index.save(workspace.members)

    def _prepare(self, drafts: dict[Workspace, dict[str, Content]]) -> None:
        """Brings the outlines of these projects up to date, in one batch."""
        views = {
            workspace: View(workspace.scope, {}, own)
            for workspace, own in drafts.items()
            if workspace not in self._prepared or self._prepared[workspace].view.drafts != own
        }
        for workspace, outcomes in self._outline(views).items():
            outlined = {p: e if isinstance(e, Outlined) else _UNKNOWN for p, e in outcomes.items()}
            workspace.index.set_outlines(outlined)
            view = replace(views[workspace], outlines={p: e.outline for p, e in outlined.items()})
            failures = {path: each for path, each in outcomes.items() if isinstance(each, Failed)}
            match self._openers(workspace, view):
                case Openers(names=names):
                    view = replace(view, openers=names)
                case Failed() as failure:
                    failures = dict.fromkeys(outcomes, failure)
            self._prepared[workspace] = _Prepared(view, failures)

    def _outline(self, views: dict[Workspace, View]) -> dict[Workspace, dict[str, Outcome | None]]:
        """Linked projects share files, and each of those is outlined once."""
        found: dict[Workspace, dict[str, Outcome | None]] = {}
        pending: dict[object, list[Target]] = defaultdict(list)
        for at, view in views.items():
            found[at] = {path: at.index.outline(path, view.drafts) for path in at.members}
            for target in (Target(at, path) for path, known in found[at].items() if not known):
                pending[target.file, view.drafts.get(target.path)].append(target)
        work = [(views[at], Task("outline", path)) for (at, path), *_ in pending.values()]
        for targets, outcome in zip(pending.values(), self._scheduler.perform(work), strict=True):
            for at, path in targets:
                found[at][path] = outcome
        return found

    def _openers(self, workspace: Workspace, view: View) -> Outcome:
        if known := workspace.index.openers(view.drafts):
            return known
        [outcome] = self._scheduler.perform([(view, Task("find-openers", ""))])
        if isinstance(outcome, Openers):
            workspace.index.set_openers(outcome)
        return outcome
