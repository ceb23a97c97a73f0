"""Putting together the explanation of one line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lint_retry.analysis.index.project import Project
from lint_retry.analysis.scene import Scene
from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.world import World
from lint_retry.model.explanation import Explanation
from lint_retry.model.finding import Finding
from lint_retry.rules.precedence import run_rules
from lint_retry.rules.support.reporting import span_of
from lint_retry.rules.why import catches, enqueues, holds, waits
from lint_retry.rules.why.surroundings import enclosing, facts, ways
from lint_retry.rules.why.witnesses import Missing

_FAMILIES = (catches.missing, waits.missing, holds.missing, enqueues.missing)
_PYTHON_ONLY = ("LRT202", "LRT206", "LRT301", "LRT306")


def explain(project: Project, path: str, row: int, readers: Sequence[str]) -> Explanation:
    """`readers` are the other files whose checks look into this one."""
    own = World(project, path).module(path)
    if own is None:
        return Explanation()
    modules = filter(None, (World(project, each).module(each) for each in readers))
    scene = Scene([Subject(each) for each in (own, *modules)], row)
    findings = list(_findings(scene, row))
    reasons: dict[str, list[str]] = defaultdict(list)
    for code, reason in _missing(scene):
        if all(each.code != code for each in findings):
            reasons[code].append(reason or _exempt(code, findings))
    return Explanation(
        scene.frame.qualified_name,
        tuple(ways(scene)),
        None if scene.scopes is None else tuple(dict.fromkeys(enclosing(scene))),
        tuple(dict.fromkeys(facts(scene))),
        tuple(findings),
        {code: tuple(dict.fromkeys(reasons[code])) for code in sorted(reasons)},
    )


def _findings(scene: Scene, row: int) -> Iterator[Finding]:
    path = scene.source.path
    rows = {row, *(span_of(each).start.row for each in scene.handlers)}
    for finding in (each for file in scene.files for each in run_rules(file)):
        spans = [finding.span, *(each.span for each in (finding.cause, *finding.notes) if each)]
        if any(each.path == path and each.start.row in rows for each in spans):
            yield finding


def _missing(scene: Scene) -> Missing:
    skipped = _PYTHON_ONLY if scene.frame.is_ruby else ()
    for family in _FAMILIES:
        yield from ((code, reason) for code, reason in family(scene) if code not in skipped)


def _exempt(code: str, findings: Sequence[Finding]) -> str:
    """For a rule of which no witness is seen to be missing."""
    if first := next((each for each in findings if each.code[:4] == code[:4]), None):
        return f"one defect gets one finding, and {first.code} comes first"
    return f"it is within one of the limits that `--explain {code}` lists"
