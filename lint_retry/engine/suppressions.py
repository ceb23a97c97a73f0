"""Our own suppression comments, and LRT002 for those that silence nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lint_retry.engine.selection import nearest_code
from lint_retry.languages.comments import Comment, comments
from lint_retry.model.finding import Applicability, Edit, Finding, Fix
from lint_retry.model.source import Source
from lint_retry.rules.registry import CODES, rule

_UNUSED = "LRT002"
_DIRECTIVE = re.compile(
    r"#[ \t]*lint-retry[ \t]*:[ \t]*ignore(?P<file>-file)?\b(?:[ \t]*\[(?P<codes>[^]\n#]*)\])?"
)
_WHOLE_FILE = 0


class _Directive(Struct, eq=False):
    comment: Comment
    match: re.Match[str]
    codes: list[str]
    used: set[str]

    @property
    def spare(self) -> list[str]:
        return [code for code in self.codes if code not in self.used]


class Suppressions:
    """The suppression comments of one file, and which of them have been needed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._directives = list(_directives(source))
        self._by_row: dict[int, list[_Directive]] = defaultdict(list)
        for directive in self._directives:
            rows = {source.position(directive.comment.start).row, *directive.comment.rows}
            for row in {_WHOLE_FILE} if directive.match["file"] else rows:
                self._by_row[row].append(directive)

    def filter(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(each for each in findings if not self._silences(each))

    def unused(self) -> tuple[Finding, ...]:
        # Whether a suppression of LRT002 is needed shows only after the other reports.
        others = self.filter(
            self._report(each, spare)
            for each in self._directives
            if (spare := [code for code in each.spare if code != _UNUSED]) or not each.codes
        )
        own = (self._report(each, [_UNUSED]) for each in self._directives if _UNUSED in each.spare)
        return (*others, *own)

    def _silences(self, finding: Finding) -> bool:
        near = self._by_row[finding.span.start.row] + self._by_row[_WHOLE_FILE]
        silencers = [each for each in near if finding.code in each.codes]
        for directive in silencers:
            directive.used.add(finding.code)
        return bool(silencers)

    def _report(self, directive: _Directive, spare: list[str]) -> Finding:
        form = f"ignore{directive.match['file'] or ''}"
        fix = None
        if not directive.codes:
            message = "this comment names no rule, so it silences nothing"
            remedy = f"name the rule in brackets, as in `{form}[LRT101]`"
        elif unknown := next((code for code in spare if code not in CODES), None):
            message = f"this comment names `{unknown}`, which is not a rule"
            remedy = nearest_code(unknown)
        else:
            place = "in this file" if directive.match["file"] else "here"
            message = f"there is no {' or '.join(spare)} {place} for this comment to silence"
            fix = self._removal(directive, spare)
            remedy = fix.message
        return rule(_UNUSED).finding(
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
    if not _DIRECTIVE.search(source.text):
        return
    for comment in comments(source):
        for match in _DIRECTIVE.finditer(source.text, comment.start, comment.end):
            codes = (match["codes"] or "").replace(",", " ").split()
            yield _Directive(comment, match, list(dict.fromkeys(codes)), set())
