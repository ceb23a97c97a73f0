"""The actions that check files: report, fix, patch, write the baseline, and list jobs."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lint_retry.cli.arguments import STDIN, request_of
from lint_retry.cli.console import Console, say
from lint_retry.cli.wording import (
    STDIN_HINT,
    accepted_lines,
    closing_line,
    counted,
    fix_lines,
    hints,
    kept_entries_line,
    pruned_lines,
)
from lint_retry.config import UsageError
from lint_retry.engine.blindness import Blindness
from lint_retry.engine.causes import check
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import MAX_READ, language_of_script, locate, relative
from lint_retry.engine.review import Reviewer, Survey
from lint_retry.engine.session import Drafts, Results, Session
from lint_retry.engine.summary import Summary, summarise
from lint_retry.engine.tasks import UNREADABLE, Checked, Content
from lint_retry.engine.unmatched import unmatched_entries
from lint_retry.engine.workspace import Target
from lint_retry.languages.reading import language_of
from lint_retry.model.run import Run
from lint_retry.model.source import Language, PastLimitError, Source, UnreadableError
from lint_retry.output.formats import FOR_CODE_HOSTS, render

if TYPE_CHECKING:
    from lint_retry.engine.fixing import Fixer
    from lint_retry.engine.since import Since

CLEAN, FINDINGS, TROUBLE = 0, 1, 2


class Check:
    def __init__(self, options: Namespace, console: Console, session: Session) -> None:
        self._options = options
        self._console = console
        self._session = session
        request = request_of(options)
        self._discovery = Discovery(request)
        self._reviewer = Reviewer(request.uses_baseline)
        self._stdin = _read_stdin() if options.paths == [STDIN] else None
        self._drafts: Drafts = {}
        self._since = None if options.since is None else _since(options, session)

    def run(self) -> int:
        options = self._options
        targets = self._find_targets()
        self._reviewer.open(self._discovery.workspaces(targets))
        results = check(self._session, targets, self._drafts, self._discovery.neighbours)
        self._name_vendored_jobs()
        workspaces = list(dict.fromkeys(each.workspace for each in targets))
        self._console.warn(*unmatched_entries(self._session, workspaces, self._discovery.folders))
        if options.list_jobs:
            return self._list_jobs(results)
        if options.write_baseline:
            return self._write_baseline(results)
        if options.prune_baseline:
            return self._prune_baseline(results)
        if options.diff:
            return self._diff(results)
        return self._fix(results) if options.fix else self._report(results, [])

    def _find_targets(self) -> list[Target]:
        discovery = self._discovery
        if self._stdin is not None:
            file = locate(self._options.stdin_filename or "stdin")
            language = language_of_script(self._stdin) or language_of(file) or Language.PYTHON
            if not discovery.is_forced_out(file):
                self._drafts = {discovery.target(file): Content(language, self._stdin)}
            return list(self._drafts)
        targets = discovery.find(self._options.paths)
        self._console.warn(*discovery.warnings)
        if not (targets or discovery.warnings or self._options.force_exclude):
            self._console.warn("no Python or Ruby file was found")
        return targets

    def _name_vendored_jobs(self) -> None:
        for folder, targets in self._discovery.vendored().items():
            results = self._session.check(targets, {}).values()
            if count := sum(len(each.jobs) for each in results if isinstance(each, Checked)):
                self._console.warn(
                    f"{folder} holds {counted(count, 'job')}, but was passed over as vendored "
                    "code: name it to check it, or add it to `exclude`"
                )

    def _report(self, results: Results, preamble: list[str]) -> int:
        options, console = self._options, self._console
        others = self._discovery.neighbours(list(results)) if options.follow_causes else []
        neighbours = self._session.check(others, self._drafts)
        if self._since:
            self._reviewer.old = self._since.old_findings(results | neighbours)
        summary = self._summarise(results, neighbours)
        findings = summary.findings
        if self._since and options.output_format in FOR_CODE_HOSTS:
            findings = list(map(self._since.at_its_change, findings))
        run = Run(findings, summary.fingerprints, cache(self._source), Path.cwd())
        if options.statistics:
            from lint_retry.output.tables import render_statistics

            console.report(render_statistics(run.findings, options.output_format == "json"))
        else:
            console.report(render(options.output_format, run, colour=console.has_colour))
        if options.output_format == "github":
            self._append_step_summary(run)
        with self._survey(results) as survey:
            stale = self._reviewer.count_stale(survey)
        last = hints(summary, stale, offers_fix=not options.fix)
        for line in (*preamble, closing_line(summary), *last):
            console.remark(line)
        return self._status(summary, summary.fails)

    def _settled(self, results: Results) -> Fixer:
        from lint_retry.engine.fixing import Fixer

        unsafe = self._options.unsafe_fixes
        fixer = Fixer(self._session, self._reviewer, self._drafts, unsafe=unsafe)
        fixer.settle(results)
        return fixer

    def _fix(self, results: Results) -> int:
        fixer = self._settled(results)
        if self._stdin is None:
            fixer.write()
            self._session.look_again()
        else:
            self._drafts = fixer.drafts()
            fixed = next((each.data for each in self._drafts.values()), self._stdin)
            self._console.yield_stdout(fixed)
        self._console.warn(*fixer.warnings)
        left = check(self._session, list(results), self._drafts, self._discovery.neighbours)
        return self._report(left, list(fix_lines("Fixed", fixer.fixed())))

    def _diff(self, results: Results) -> int:
        from lint_retry.cli.patch import displayed, for_github_log, patch, start_of

        summary, fixer = self._summarise(results), self._settled(results)
        # git patches a file by its own name, never through a link.
        by_file = {os.path.realpath(each.file): repair for each, repair in fixer.repairs.items()}
        start = start_of(by_file)
        by_path = {relative(file, start): repair for file, repair in by_file.items()}
        data = b"".join(
            patch(path, by_path[path].before.data, by_path[path].after.data)
            for path in sorted(by_path)
        )
        if self._console.is_terminal:
            data = displayed(data)
        elif self._options.output_format == "github" and self._options.output_file is None:
            data = for_github_log(data)
        self._console.report_bytes(data)
        self._console.warn(*fixer.warnings)
        if start != os.getcwd():
            self._console.warn(f"the patch reaches outside this folder, so apply it in {start}")
        for line in (closing_line(summary), *fix_lines("Would fix", fixer.fixed())):
            self._console.remark(line, is_aside=True)
        return self._status(summary, bool(data))

    def _write_baseline(self, results: Results) -> int:
        summary = self._summarise(results)
        with self._survey(results) as survey:
            written = self._reviewer.write(survey)
        for line in (*accepted_lines(summary.findings), closing_line(summary, with_findings=False)):
            self._console.remark(line)
        for baseline in written:
            findings = counted(baseline.counts.total(), "finding")
            self._console.remark(f"Wrote {baseline.shown}, which holds {findings}.")
        return self._status(summary, False)

    def _prune_baseline(self, results: Results) -> int:
        summary = self._summarise(results)
        with self._survey(results) as survey:
            dropped = self._reviewer.prune(survey)
        for line in (closing_line(summary), *pruned_lines(dropped)):
            self._console.remark(line)
        return self._status(summary, False)

    @contextmanager
    def _survey(self, results: Results) -> Iterator[Survey]:
        blindness = Blindness(self._session, self._discovery, results, self._drafts)
        yield Survey(results, self._discovery.folders, blindness.may_hide)
        self._console.warn(*map(kept_entries_line, sorted(blindness.blamed)))

    def _list_jobs(self, results: Results) -> int:
        from lint_retry.output.jobs import render_jobs

        summary = self._summarise(results)
        for target, checked in results.items():
            for each in checked.findings if isinstance(checked, Checked) else ():
                if each.code == UNREADABLE:
                    self._console.warn(f"{target.shown}:{each.span.start.row}: {each.message}")
        self._console.report(render_jobs(summary.jobs, self._options.output_format == "json"))
        self._console.remark(closing_line(summary, with_findings=False))
        return self._status(summary, False)

    def _summarise(self, results: Results, neighbours: Results | None = None) -> Summary:
        summary = summarise(results, self._reviewer, neighbours)
        for target, content in self._drafts.items():
            checked = results[target]
            is_guess = not (language_of(target.file) or language_of_script(content.data))
            if is_guess and isinstance(checked, Checked) and not checked.is_whole:
                summary.warnings.append(STDIN_HINT)
        self._console.warn(*summary.warnings)
        self._console.clear_progress()
        for failure in summary.failures:
            say(f"lint-retry: internal error: {failure.span.path}: {failure.message}", sys.stderr)
        return summary

    def _status(self, summary: Summary, has_findings: bool) -> int:
        if summary.failures:
            return TROUBLE
        return FINDINGS if has_findings and not self._options.exit_zero else CLEAN

    def _source(self, path: str) -> Source | None:
        draft = next((each for at, each in self._drafts.items() if at.shown == path), None)
        try:
            return (draft or Content.read(path)).source(path)
        except UnreadableError:
            return None

    def _append_step_summary(self, run: Run) -> None:
        from lint_retry.output.github import step_summary

        if file := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                with open(file, "a", encoding="utf-8", errors="backslashreplace") as stream:
                    stream.write(step_summary(run))
            except OSError as error:
                self._console.warn(f"the step summary cannot be written: {error.strerror}")


def _since(options: Namespace, session: Session) -> Since:
    from lint_retry.engine.history import History
    from lint_retry.engine.since import Since

    return Since(History(options.since, locate(options.paths[0])), session)


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_READ + 1) if sys.stdin else b""
    if len(data) > MAX_READ:
        raise UsageError(f"standard input was not checked: {PastLimitError.too_large(MAX_READ)}")
    return data
