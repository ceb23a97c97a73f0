"""The answer to --why, in plain text."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lint_retry.engine.files import absolute, relative
from lint_retry.model.explanation import Account, Why
from lint_retry.model.finding import Note
from lint_retry.model.source import Span
from lint_retry.output.escaping import inline, plain
from lint_retry.output.terminal import Style, painter

_MOST_SHOWN = 5
_Item = list[str]
"""A line, and the lines that go under it."""


def render_why(why: Why, *, colour: bool) -> str:
    paint, within = painter(colour), why.accounts[0].explanation.within
    title = f"{why.path}:{why.row}" + f", in `{within}`" * bool(within)
    lines = [paint(plain(title), Style.STRONG), f"  | {inline(why.line.strip())}".rstrip()]
    lines += (line for remark in why.remarks for line in ("", plain(remark)))
    for account in why.accounts:
        project = f" (in the project {_shown('.', account)})" * (len(why.accounts) > 1)
        for heading, items in _sections(account):
            lines += ["", paint(plain(heading + project), Style.STRONG)]
            for first, *under in items:
                lines += [f"  {plain(first)}", *(f"    {plain(each)}" for each in under)]
    return "\n".join(lines) + "\n"


def _sections(account: Account) -> Iterator[tuple[str, list[_Item]]]:
    def line(note: Note) -> str:
        return f"{_place(note.span, account)}: {note.message}"

    known = account.explanation
    ways = [[line(each.start), *map(line, each.calls)] for each in known.ways]
    yield "Reached from", _few(ways) or [["no job or entry point that is known"]]
    if known.scopes is not None:
        scopes = _few([[line(each)] for each in known.scopes])
        yield "Enclosed by", scopes or [["no lock, transaction, timeout, mask, shield or loop"]]
    if known.facts:
        yield "On this line", [[each] for each in known.facts]
    if known.findings:
        yield "Findings", list(_findings(account))
    if known.missing:
        yield "Why no finding" + " of other rules" * bool(known.findings), list(_missing(account))
    elif not known.findings:
        yield "Why no finding", [["no rule is about this line: try a handler, a call or a lock"]]


def _findings(account: Account) -> Iterator[_Item]:
    for finding, fate in zip(account.explanation.findings, account.fates, strict=True):
        yield [
            f"{_place(finding.span, account)}: {finding.code} {finding.name} is {fate}",
            finding.message,
            *(f"doubt: {each}" for each in finding.doubts),
        ]


def _missing(account: Account) -> Iterator[_Item]:
    """Rules that lack the same thing share a line."""
    codes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for code, reasons in account.explanation.missing.items():
        codes[reasons].append(code + " (not selected)" * (code in account.unselected))
    for reasons, alike in codes.items():
        first, *rest = (each for [each] in _few([[reason] for reason in reasons]))
        yield [f"{', '.join(alike)}: {first}", *rest]


def _few(items: Sequence[_Item]) -> list[_Item]:
    return [*items[:_MOST_SHOWN], *[["and more"]] * (len(items) > _MOST_SHOWN)]


def _place(span: Span, account: Account) -> str:
    return f"{_shown(span.path, account)}:{span.start.row}"


def _shown(path: str, account: Account) -> str:
    return relative(absolute(path, account.root), os.getcwd())
