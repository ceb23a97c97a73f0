"""Fixes to how a job asks for retries."""

from lint_retry.analysis.jobs.job import Job, Mode
from lint_retry.analysis.retries.catches import Catch
from lint_retry.analysis.summaries.exits import Exit
from lint_retry.analysis.values.kinds import Ref
from lint_retry.languages import layout
from lint_retry.model.finding import Fix
from lint_retry.model.tree import Call, Keyword, Name, Node, Operation, Raise
from lint_retry.rules.fixes.building import fix
from lint_retry.rules.support.catch_evidence import position


def list_the_class(way_out: Exit, catch: Catch, job: Job) -> Fix | None:
    at, site, option = position(catch), way_out.site, job.policy.evidence
    if not (at and site and isinstance(site.node, Raise) and site.node.error):
        return None
    source, error = at.frame.source, site.node.error
    if site.frame.source is not source:
        return None
    name = site.frame.ref(error.callee if isinstance(error, Call) else error).text
    listed = option.expression if option and option.frame.source is source else None
    if job.policy.mode is Mode.LISTED and name not in ("Exception", "RuntimeError"):
        if isinstance(listed, Operation) and listed.operator == "list" and listed.operands:
            return fix(
                f"retry {name} too", [layout.insert(source, listed.operands[-1].end, f", {name}")]
            )
        if isinstance(listed, Name) and len(job.policy.listed) == 1:
            return fix(
                f"retry {name} too",
                [layout.replace(source, listed.start, listed.end, f"({listed.id}, {name})")],
            )
    edit = layout.replace(source, site.node.start, site.node.end, "raise")
    return fix("raise the error unchanged", [edit] if site.frame is catch.frame else [])


def rename_option(job: Job, option: Ref, meant: str) -> Fix | None:
    keyword = option.node
    if not isinstance(keyword, Keyword) or meant in job.declaration.options:
        return None
    end = keyword.start + len(keyword.name)
    return fix(f"write `{meant}`", [layout.replace(option.frame.source, keyword.start, end, meant)])


def turn_retries_on(job: Job, at: Ref) -> Fix | None:
    call, option = at.node, job.framework.enable_with
    if not (isinstance(call, Call) and option) or job.declaration.first_option(
        job.framework.switches
    ):
        return None
    edit = layout.add_argument(at.frame.source, call.arguments, call.end, option)
    return fix("turn retries on", [edit])


def send_request(statement: Ref, request: Node, keyword: str) -> Fix | None:
    edit = layout.replace(
        statement.frame.source, statement.node.start, request.start, f"{keyword} "
    )
    return fix(f"{keyword} the request", [edit])
