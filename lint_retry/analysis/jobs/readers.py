"""Policies that need logic. A framework's catalog entry names its reader."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from lint_retry.analysis.jobs.active_job_policy import active_job_policy, conventional_policy
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Mode, Policy
from lint_retry.analysis.jobs.policies import counted, declared_policy, listing
from lint_retry.analysis.jobs.uses import names_of
from lint_retry.analysis.mentions import files_mentioning
from lint_retry.analysis.values.errors import error_classes
from lint_retry.analysis.values.kinds import External, Ref, Table, Value, members, named_parts
from lint_retry.model.tree import Constant, Function


def read_policy(declaration: Declaration) -> Policy:
    return _READERS.get(declaration.framework.reader or "", declared_policy)(declaration)


def _celery(declaration: Declaration) -> Policy:
    """Annotations are set on a task after its own options: those for its name, then for `*`."""
    annotations, home = declaration.option("annotations"), declaration.home
    assert home
    for table in (each.value for each in members(annotations)) if annotations else ():
        by_name = named_parts(table) if isinstance(table, Table) else {}
        declaration.is_certain &= bool(by_name)
        for name in sorted(by_name.keys() & names_of(home, declaration.option("name"))):
            declaration.options = declaration.options | named_parts(by_name[name].value)
        for_all = named_parts(by_name["*"].value) if "*" in by_name else {}
        declaration.options = {n: ref for n, ref in declaration.options.items() if n not in for_all}
        declaration.defaults = declaration.defaults | for_all
    return declared_policy(declaration)


def _docket(declaration: Declaration) -> Policy:
    """A task's options are the defaults of its parameters, as in `retry=Retry(attempts=3)`."""
    home = declaration.home
    assert home
    for parameter in home.node.parameters if isinstance(home.node, Function) else ():
        value = home.frame.value(parameter.default)
        if not (isinstance(value, External) and value.path.startswith("docket.") and value.steps):
            continue
        site, passed = value.steps[-1].site, value.arguments
        first = passed.positional[0] if passed.positional else None
        if value.name == "forever":
            attempts: Ref | None = site.frame.ref(Constant(site.node.start, site.node.end, None))
        else:
            attempts = first or passed.keywords.get("attempts")
        if "Retry" in value.path and attempts:
            declaration.options = declaration.options | {"retry": site, "attempts": attempts}
        elif "Retry" not in value.path:
            declaration.options = declaration.options | {value.name: first or site}
    return declared_policy(declaration)


def _taskiq(declaration: Declaration) -> Policy:
    """Labels do nothing without the middleware."""
    words, frame = declaration.framework.reader_words, declaration.site.frame
    has_middleware = any(files_mentioning(frame, each) for each in words)
    return declared_policy(declaration) if has_middleware else Policy(Mode.EXPLICIT)


def _tenacity(declaration: Declaration) -> Policy:
    """`stop` may count attempts, and `retry` may test the error."""
    if stop := declaration.options.get("stop"):
        tests = [each for each in _alternatives(stop) if isinstance(each, External)]
        counts = (ref for e in tests if e.name == "stop_after_attempt" for ref in e.arguments)
        declaration.options = declaration.options | {"attempts": next(counts, stop)}
    option = declaration.options.get("retry")
    policy = declared_policy(declaration)
    return counted(_by_strategy(option), declaration) if option and policy.is_retried else policy


def _by_strategy(option: Ref) -> Policy:
    classes: dict[str, list[Ref]] = defaultdict(list)
    for test in _alternatives(option):
        known = test if isinstance(test, External) else External("")
        classes[known.name] += known.arguments
    if list(classes) == ["retry_if_not_exception_type"]:
        return Policy(Mode.ALL, option, excluded=error_classes(*classes.values()))
    by_type = [
        name for name in classes if name.startswith("retry_if_exception_") and "type" in name
    ]
    if not by_type or not all(name.startswith("retry_if_exception") for name in classes):
        on_results = all(name.endswith("_result") for name in classes)
        return Policy(Mode.OPAQUE, option, retries_only_results=on_results)
    listed = [ref for name in by_type for ref in classes[name]]
    policy = listing(listed, option) if listed else Policy(Mode.ALL, option)
    policy.sees_through_wrapping = list(classes) != ["retry_if_exception_type"]
    return policy


def _alternatives(option: Ref) -> Iterator[Value | None]:
    for value in (ref.value for ref in members(option)):
        if isinstance(value, External) and value.name in ("retry_any", "stop_any"):
            yield from (each for ref in value.arguments for each in _alternatives(ref))
        else:
            yield value


_READERS: dict[str, Callable[[Declaration], Policy]] = {
    "active-job": active_job_policy,
    "celery": _celery,
    "convention": conventional_policy,
    "docket": _docket,
    "taskiq": _taskiq,
    "tenacity": _tenacity,
}
