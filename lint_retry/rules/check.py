"""Checking one file."""

import re

from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.world import World
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.finding import FileReport, JobListing
from lint_retry.model.source import PastLimitError, Source, UnreadableError
from lint_retry.rules.not_analysed import not_analysed
from lint_retry.rules.precedence import run_rules
from lint_retry.rules.support.reporting import span_of


def check_file(world: World) -> FileReport:
    path, loader = world.path, world.project.loader
    try:
        source = loader.source(path)
    except UnreadableError as error:
        return FileReport((not_analysed(path, error),))
    try:
        error_at = loader.tree(path).error_at
    except UnreadableError as error:
        is_data = isinstance(error, PastLimitError) and not _could_matter(source, world)
        return FileReport(() if is_data else (not_analysed(path, error),))
    module = world.module(path)
    assert module
    file = Subject(module)
    findings, warning = run_rules(file), None
    if error_at is not None:
        fault = UnreadableError("the Ruby grammar finds a syntax error", source.position(error_at))
        if file.jobs or _could_matter(source, world):
            findings.append(not_analysed(path, fault, is_partial=True))
        else:
            warning = f"{fault.cause} on line {fault.position.row}"
    findings.sort(key=lambda each: (each.span, each.code))
    # A class is one job, however many of its methods the worker calls.
    jobs = {
        JobListing(job.name, job.framework.name, str(job.policy), span_of(job.home)): None
        for job in file.jobs
    }
    return FileReport(tuple(findings), tuple(jobs), warning, is_partial=error_at is not None)


def _could_matter(source: Source, world: World) -> bool:
    """Whether a file that has no tree to ask has any word of a job, a scope or a lock."""
    known = vocabulary(world.project.catalog(source.language))
    words = known.decorators | known.methods | known.locks | known.acquires | known.scope_names
    return not {*words, "async"}.isdisjoint(each[0] for each in re.finditer(r"\w+", source.text))
