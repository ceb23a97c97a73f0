"""Checking one file."""

from lint_retry.analysis.jobs.registrars import possibly_registered
from lint_retry.analysis.prefilter import topics
from lint_retry.analysis.project import Project
from lint_retry.analysis.values.world import World
from lint_retry.languages.reading import check_syntax
from lint_retry.model.finding import FileReport, Finding, JobListing
from lint_retry.model.source import Language, PastLimitError, Source, UnreadableError
from lint_retry.rules.not_analysed import not_analysed


def check_file(project: Project, path: str) -> FileReport:
    world = World(project, path)
    try:
        source = project.loader.source(path)
        about = topics(source, project)
        has_jobs = about.jobs or bool(possibly_registered(source, world))
        if not (has_jobs or about.regions):
            return FileReport(warning=_syntax_warning(source), reads=tuple(sorted(world.reads)))
        if source.language is Language.PYTHON:
            check_syntax(source)
        error_at = project.loader.tree(path).error_at
    except UnreadableError as error:
        return FileReport((not_analysed(path, error),), reads=tuple(sorted(world.reads)))
    findings, jobs = _analyse(world, has_jobs=has_jobs, has_regions=about.regions)
    if error_at is not None:
        fault = UnreadableError("the Ruby grammar finds a syntax error", source.position(error_at))
        findings.append(not_analysed(path, fault, is_partial=True))
    findings.sort(key=lambda each: (each.span, each.code))
    reads = tuple(sorted(world.reads))
    return FileReport(tuple(findings), tuple(jobs), is_partial=error_at is not None, reads=reads)


def _analyse(
    world: World, *, has_jobs: bool, has_regions: bool
) -> tuple[list[Finding], list[JobListing]]:
    # Most files never get this far, and a run on only those need not import the analyses.
    from lint_retry.analysis.subject import Subject
    from lint_retry.rules.precedence import run_rules
    from lint_retry.rules.support.reporting import span_of

    module = world.module(world.path)
    assert module
    file = Subject(module, has_jobs=has_jobs, has_regions=has_regions)
    # A class is one job, however many of its methods the worker calls.
    jobs = {
        JobListing(job.name, job.framework.name, str(job.policy), span_of(job.home)): None
        for job in file.jobs
    }
    return run_rules(file), list(jobs)


def _syntax_warning(source: Source) -> str | None:
    """For a file that can hold no finding. Invalid Python is an error all the same."""
    try:
        check_syntax(source)
    except PastLimitError:
        return None
    except UnreadableError as error:
        if source.language is Language.PYTHON:
            raise
        return f"{error.cause} on line {error.position.row}"
    return None
