"""The lines that close a run."""

from collections import Counter
from collections.abc import Iterator

from lint_retry.engine.baseline import Baseline
from lint_retry.engine.review import Verdict, is_fixable
from lint_retry.engine.summary import Summary
from lint_retry.engine.tasks import UNREADABLE
from lint_retry.model.finding import Finding
from lint_retry.output.concise import headline
from lint_retry.output.places import place

CAUTION = "Fixes change behaviour: a job that is retried again must be safe to run twice."
STDIN_HINT = "standard input was read as Python; if it is Ruby, add `--stdin-filename job.rb`"
_WITHHELD = {
    Verdict.BASELINED: ", {:,} hidden by the baseline",
    Verdict.OLD: ", {:,} that the merge base has too",
    Verdict.HELD: "; --strict would add {:,}",
}


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def closing_line(summary: Summary, *, with_findings: bool = True) -> str:
    line = f"Checked {counted(summary.files, 'file')} and {counted(len(summary.jobs), 'job')}"
    unanalysed = summary.unanalysed + len(summary.failures)
    if not with_findings:
        unanalysed += sum(each.code == UNREADABLE for each in summary.findings)
    else:
        line += f": {counted(len(summary.findings), 'finding')}"
        for verdict, words in _WITHHELD.items():
            line += words.format(summary.withheld[verdict]) if summary.withheld[verdict] else ""
    if unanalysed:
        line += f"; {counted(unanalysed, 'file')} could not be analysed"
    return line + "."


def hints(summary: Summary, stale: int, *, offers_fix: bool) -> Iterator[str]:
    if stale:
        entries = counted(stale, "stale entry", "stale entries")
        yield f"The baseline has {entries}, which --prune-baseline removes."
    if summary.unentered and all(each.code != "LRT203" for each in summary.findings):
        calls = counted(summary.unentered, "blocking call")
        yield f"No entry point is known for {calls}; add yours to the catalog's `entry-points`."
    automatic = sum(map(is_fixable, summary.findings))
    if offers_fix and automatic:
        yield f"{automatic:,} can be fixed with --fix, or shown as a patch with --diff."
        yield CAUTION
    if suggested := sum(is_fixable(each, unsafe=True) for each in summary.findings) - automatic:
        edits = counted(suggested, "suggested edit")
        yield f"{edits} can be shown as a patch with --diff --unsafe-fixes."


def accepted_lines(findings: list[Finding]) -> Iterator[str]:
    if findings:
        yield f"Accepted {counted(len(findings), 'new finding')}:"
        yield from (f"  {place(each.span)}: {each.code} {headline(each)}" for each in findings)


def kept_entries_line(path: str) -> str:
    return (
        f"{path} could not be analysed in full, so baseline entries that were not found are kept: "
        "correct it, or add it to `exclude`"
    )


def pruned_lines(dropped: dict[Baseline, int]) -> Iterator[str]:
    if not dropped:
        yield "There is no baseline to prune."
    for baseline, stale in dropped.items():
        entries = counted(stale, "stale entry", "stale entries")
        findings = counted(baseline.counts.total(), "finding")
        yield f"Removed {entries} from {baseline.shown}, which holds {findings}."


def fix_lines(verb: str, fixed: dict[str, list[Finding]]) -> Iterator[str]:
    if not fixed:
        yield f"{verb} nothing."
        return
    total = sum(map(len, fixed.values()))
    yield f"{verb} {counted(total, 'finding')} in {counted(len(fixed), 'file')}:"
    for path, findings in sorted(fixed.items()):
        remedies = Counter((each.code, each.fix.message) for each in findings if each.fix)
        for (code, remedy), times in remedies.items():
            yield f"  {path}: {code} {remedy}" + (f" ({times} times)" if times > 1 else "")
    yield CAUTION
