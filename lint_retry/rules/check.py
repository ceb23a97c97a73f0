"""Checking one file."""

import re

from lint_retry.analysis.subject import Subject
from lint_retry.analysis.values.world import World
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.finding import FileReport
from lint_retry.model.source import PastLimitError, Source, UnreadableError
from lint_retry.model.tree import Gap, Node
from lint_retry.rules.listing import listed
from lint_retry.rules.not_analysed import not_analysed
from lint_retry.rules.precedence import run_rules


def check_file(world: World) -> FileReport:
    path, loader = world.path, world.project.loader
    try:
        source = loader.source(path)
    except UnreadableError as error:
        return FileReport((not_analysed(path, error),))
    try:
        gaps = loader.tree(path).gaps
    except UnreadableError as error:
        is_data = isinstance(error, PastLimitError) and not _could_matter(
            source.text, source, world
        )
        return FileReport(() if is_data else (not_analysed(path, error),))
    module = world.module(path)
    assert module
    file = Subject(module)
    is_listing = world.project.options.lists_jobs
    findings, warning = [] if is_listing else run_rules(file), None
    if gaps:
        harmful = next((each for each in gaps if _touches_what_is_checked(each, file)), None)
        fault = UnreadableError.at_gap(source.position((harmful or gaps[0]).lost_at))
        if harmful:
            findings.append(not_analysed(path, fault, is_partial=True))
        else:
            warning = f"{fault.cause} on line {fault.position.row}; the rest was checked"
    findings.sort(key=lambda each: (each.span, each.code))
    jobs = listed(file, in_full=is_listing)
    return FileReport(tuple(findings), jobs, warning, is_partial=bool(gaps))


def _touches_what_is_checked(gap: Gap, file: Subject) -> bool:
    """Whether it is in a job, or in a method with a scope or a lock; or may have hidden one."""
    source = file.module.source
    nodes: list[Node | None] = [
        job.home.node for job in file.jobs if job.home.frame.source is source
    ]
    nodes += (job.frame.function for job in file.jobs if job.frame.source is source)
    for frame, paths in file.regions.items():
        nodes += (frame.function or point.node for point in paths.points if point.scopes)
    if any(node and node.start <= gap.end and gap.start <= node.end for node in nodes):
        return True
    lines = source.text[source.line_start(gap.start) : source.line_end(gap.end)]
    return _could_matter(lines, source, file.module.world)


def _could_matter(text: str, source: Source, world: World) -> bool:
    """Whether code that has no tree to ask has any word of a job, a scope or a lock."""
    known = vocabulary(world.project.catalog(source.language))
    words = known.decorators | known.methods | known.locks | known.acquires | known.scope_names
    return not {*words, "async"}.isdisjoint(each[0] for each in re.finditer(r"\w+", text))
