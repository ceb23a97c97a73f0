"""Checking from Python. Nothing is printed, fixed or started."""

import os
from collections.abc import Iterable, Sequence

from lint_retry.config import UsageError
from lint_retry.engine.causes import Neighbours, check, rest_of_project
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import locate
from lint_retry.engine.review import Reviewer
from lint_retry.engine.session import Drafts, Session
from lint_retry.engine.settings import Request
from lint_retry.engine.summary import summarise
from lint_retry.engine.tasks import Content
from lint_retry.engine.workspace import Target
from lint_retry.languages.reading import language_of
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language

__all__ = ["Finding", "UsageError", "check_paths", "check_source"]

StrPath = str | os.PathLike[str]


def check_paths(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    strict: bool | None = None,
    config: StrPath | None = None,
    isolated: bool = False,
    baseline: bool = True,
    cache: bool = True,
) -> list[Finding]:
    """The findings that the command reports for these files and folders, in its order.

    Raises UsageError for a missing path, an unknown rule, or a bad configuration or baseline.
    """
    request = Request(
        select=None if select is None else _selectors(select),
        ignore=_selectors(ignore),
        strict=strict,
        config=None if config is None else os.fspath(config),
        isolated=isolated,
        uses_baseline=baseline,
        uses_cache=cache,
    )
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    discovery = Discovery(request)
    targets = discovery.find(os.fspath(each) for each in paths)
    return _check(targets, {}, request, discovery.neighbours)


def check_source(
    text: str,
    filename: StrPath | None = None,
    *,
    language: str | None = None,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    strict: bool | None = None,
) -> list[Finding]:
    """The findings in a text.

    With `filename`, the text stands for that file, which need not exist, in its project and under
    its configuration and baseline. Without, it is checked alone. `language` is "python" or "ruby";
    by default the file's name decides, or else it is Python.
    """
    if language not in (None, *Language):
        raise UsageError(f"unknown language `{language}`; use `python` or `ruby`")
    chosen = Language(language or language_of(os.fspath(filename or "")) or Language.PYTHON)
    request = Request(
        select=None if select is None else _selectors(select),
        ignore=_selectors(ignore),
        strict=strict,
        uses_baseline=filename is not None,
    )
    if filename is None:
        target = Target.alone("source", chosen, request)
        neighbours: Neighbours = rest_of_project
    else:
        discovery = Discovery(request)
        target, neighbours = discovery.target(locate(os.fspath(filename))), discovery.neighbours
    return _check([target], {target: Content.of_text(chosen, text)}, request, neighbours)


def _selectors(codes: Iterable[str]) -> tuple[str, ...]:
    return (codes,) if isinstance(codes, str) else tuple(codes)


def _check(
    targets: Sequence[Target], drafts: Drafts, request: Request, neighbours: Neighbours
) -> list[Finding]:
    reviewer = Reviewer(request.uses_baseline)
    reviewer.open([target.workspace for target in targets])
    with Session(jobs=1) as session:
        summary = summarise(check(session, targets, drafts, neighbours), reviewer)
    return sorted(summary.findings + summary.failures, key=lambda finding: finding.span.path)
