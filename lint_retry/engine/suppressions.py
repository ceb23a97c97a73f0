"""Our own suppression comments, and LRT002 for those that silence nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from lint_retry.engine.noqa import Findings, noqa_of, split_by_noqa
from lint_retry.engine.selection import code_of, nearest_code
from lint_retry.engine.tasks import Checked, Use
from lint_retry.languages.comments import Comment, comments
from lint_retry.model.finding import Applicability, Edit, Finding, Fix
from lint_retry.model.source import Source, Span
from lint_retry.rules.registry import CODES, rule

UNUSED = "LRT002"
_DIRECTIVE = re.compile(
    r"#[ \t]*lint-retry[ \t]*:[ \t]*ignore(?P<file>-file)?\b(?:[ \t]*\[(?P<codes>[^]\n#]*)\])?"
)
_WHOLE_FILE = 0


class _Directive(Struct, eq=False):
    comment: Comment
    match: re.Match[str]
    codes: list[str]
    """As they are written, which may be by name."""
    used: set[str]

    @property
    def spare(self) -> list[str]:
        return [code for code in self.codes if code_of(code) not in self.used]


def sift(
    path: str, findings: Findings, source_of: Callable[[str], Source], *, is_whole: bool
) -> tuple[Findings, Findings, tuple[Use, ...]]:
    """A file's findings that stand, those under its `noqa`, and the comments that were used."""
    source_of = cache(source_of)
    noqa = cache(lambda each: noqa_of(source_of(each)))
    paths = {path, *(each.cause.span.path for each in findings if each.cause)}
    comments = {each: _Suppressions(source_of(each)) for each in sorted(paths)}

    def stands(finding: Finding) -> bool:
        is_silenced = comments[path].silences(finding.code, finding.span)
        if (cause := finding.cause) and cause.span != finding.span:
            is_silenced |= comments[cause.span.path].silences(finding.code, cause.span)
            is_silenced |= noqa(cause.span.path)(finding.code, cause.span)
        return not is_silenced

    findings = tuple(filter(stands, findings))
    uses = tuple(use for each in comments.values() for use in each.uses())
    findings += comments[path].unused() if is_whole else ()
    return *split_by_noqa(source_of(path), findings), uses


def recount(checked: Checked, source: Source, uses: Iterable[Use]) -> Checked:
    """Renews a file's LRT002, given the uses that every file of the project makes of it."""
    comments = _Suppressions(source)
    comments.note(uses)
    unused, _ = split_by_noqa(source, comments.unused())
    others = (each for each in checked.findings if each.code != UNUSED)
    return replace(checked, findings=(*others, *unused))


class _Suppressions:
    """The suppression comments of one file, and which of them have been needed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._directives = list(_directives(source))
        self._by_row: dict[int, list[_Directive]] = defaultdict(list)
        for directive in self._directives:
            rows = {source.position(directive.comment.start).row, *directive.comment.rows}
            for row in {_WHOLE_FILE} if directive.match["file"] else rows:
                self._by_row[row].append(directive)

    def silences(self, code: str, span: Span) -> bool:
        near = self._by_row[span.start.row] + self._by_row[_WHOLE_FILE]
        silencers = [each for each in near if code in map(code_of, each.codes)]
        for directive in silencers:
            directive.used.add(code)
        return bool(silencers)

    def uses(self) -> Iterator[Use]:
        for each in self._directives:
            yield from (Use(self._source.path, each.match.start(), c) for c in sorted(each.used))

    def note(self, uses: Iterable[Use]) -> None:
        by_offset = {each.match.start(): each for each in self._directives}
        for use in uses:
            if directive := by_offset.get(use.offset):
                directive.used.add(use.code)

    def unused(self) -> Findings:
        # Whether a suppression of LRT002 is needed shows only after the other reports.
        reports = [
            self._report(each, spare)
            for each in self._directives
            if (spare := [code for code in each.spare if code_of(code) != UNUSED]) or not each.codes
        ]
        others = [each for each in reports if not self.silences(UNUSED, each.span)]
        own = (
            self._report(each, [code])
            for each in self._directives
            for code in each.spare
            if code_of(code) == UNUSED
        )
        return (*others, *own)

    def _report(self, directive: _Directive, spare: list[str]) -> Finding:
        form = f"ignore{directive.match['file'] or ''}"
        fix = None
        if not directive.codes:
            message = "this comment names no rule, so it silences nothing"
            remedy = f"name the rule in brackets, as in `{form}[LRT101]`"
        elif unknown := next((code for code in spare if code_of(code) not in CODES), None):
            message = f"this comment names `{unknown}`, which is not a rule"
            remedy = nearest_code(unknown)
        else:
            place = "in this file" if directive.match["file"] else "here"
            message = f"there is no {' or '.join(spare)} {place} for this comment to silence"
            fix = self._removal(directive, spare)
            remedy = fix.message
        return rule(UNUSED).finding(
            self._source.span(*directive.match.span()),
            message,
            help=remedy,
            anchor=f"{form}[{','.join(spare)}]",
            fix=fix,
        )

    def _removal(self, directive: _Directive, spare: list[str]) -> Fix:
        """Only suggested, because the reason beside it may be worth keeping."""
        source, match = self._source, directive.match
        kept = [code for code in directive.codes if code not in spare]
        start, end = match.span("codes") if kept else (match.start(), directive.comment.end)
        if not kept and (following := source.text.find("#", match.end(), end)) >= 0:
            end = following
        elif not kept:
            before = source.text[source.line_start(start) : start].rstrip()
            start = source.line_start(start) + len(before)
            end = end if before else min(end + 1, len(source.text))
        message = f"remove {' and '.join(spare)} from the comment" if kept else "remove the comment"
        edit = Edit(source.span(start, end), ", ".join(kept))
        return Fix(message, Applicability.SUGGESTED, (edit,), is_complete=False)


def _directives(source: Source) -> Iterator[_Directive]:
    if "lint-retry" not in source.text or not _DIRECTIVE.search(source.text):
        return
    for comment in comments(source):
        for match in _DIRECTIVE.finditer(source.text, comment.start, comment.end):
            codes = (match["codes"] or "").replace(",", " ").split()
            yield _Directive(comment, match, list(dict.fromkeys(codes)), set())
