"""Policies that need logic. A framework's catalog entry names its reader."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from lint_retry.analysis.jobs.active_job import active_job_policy, conventional_policy
from lint_retry.analysis.jobs.job import Declaration, Mode, Policy
from lint_retry.analysis.jobs.options import class_options, marked_nodes
from lint_retry.analysis.jobs.policies import counted, declared_policy, is_given, listing
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.errors import error_classes
from lint_retry.analysis.values.kinds import External, Ref, Type, Value, members, named_parts
from lint_retry.model.tree import Call, Class, called_name, walk


def read_policy(declaration: Declaration) -> Policy:
    return _READERS.get(declaration.framework.reader or "", declared_policy)(declaration)


def _celery(declaration: Declaration) -> Policy:
    """The application can give every task a base class, or options."""
    app = declaration.app and declaration.app.value
    for step in app.steps if isinstance(app, External) else ():
        base = step.arguments.keywords.get("task_cls")
        if base and "base" not in declaration.options:
            if isinstance(base.value, Type):
                declaration.owner = base.value
                declaration.options = class_options(base.value) | declaration.options
            else:
                declaration.is_certain = False
    if declaration.site.frame.world.mentioning(*declaration.framework.reader_words):
        declaration.is_certain = False
    return declared_policy(declaration)


def _taskiq(declaration: Declaration) -> Policy:
    """Labels do nothing without the middleware, which also has defaults for them."""
    words = declaration.framework.reader_words
    for ref in marked_nodes(declaration.site.frame, words):
        if isinstance(ref.node, Call) and called_name(ref.node) in words:
            given = calls.arguments(ref.node, ref.frame).keywords
            if "default_retry_label" in given:
                given["retry_on_error"] = given["default_retry_label"]
            declaration.options = given | declaration.options
            return declared_policy(declaration)
    # A subclass of the middleware is named but not called.
    if declaration.site.frame.world.mentioning(*words):
        return declared_policy(declaration)
    return Policy(Mode.EXPLICIT)


def _airflow(declaration: Declaration) -> Policy:
    """A task takes what it does not say from the `default_args` of its DAG."""
    site = declaration.site
    dags = list(_dags(site))
    before = [dag for dag in dags if dag.node.start <= site.node.start] or dags[:1]
    for dag in before[-1:] if not isinstance(site.node, Class) else ():
        assert isinstance(dag.node, Call)
        defaults = calls.arguments(dag.node, dag.frame).keywords.get("default_args")
        declaration.options = (
            named_parts(defaults.value if defaults else None) | declaration.options
        )
    return declared_policy(declaration)


def _dags(site: Ref) -> Iterator[Ref]:
    for frame in reversed(list(site.frame.enclosing())):
        decorators = [d for each in frame.bindings.definitions for d in each.decorators]
        found = (node for node in walk([*frame.node.body, *decorators]) if isinstance(node, Call))
        for call in sorted(found, key=lambda call: call.start):
            is_named = called_name(call).lower() == "dag"
            if is_named and calls.callee_path(call, frame) == "airflow.sdk.dag":
                yield frame.ref(call)


def _tenacity(declaration: Declaration) -> Policy:
    option = declaration.options.get("retry")
    return counted(_by_strategy(option), declaration) if option else declared_policy(declaration)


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
        return Policy(Mode.OPAQUE, option)
    listed = [ref for name in by_type for ref in classes[name]]
    policy = listing(listed, option) if listed else Policy(Mode.ALL, option)
    policy.sees_through_wrapping = list(classes) != ["retry_if_exception_type"]
    return policy


def _alternatives(option: Ref) -> Iterator[Value | None]:
    for value in (ref.value for ref in members(option)):
        if isinstance(value, External) and value.name == "retry_any":
            yield from (each for ref in value.arguments for each in _alternatives(ref))
        else:
            yield value


def _shoryuken(declaration: Declaration) -> Policy:
    """A message comes back until it is deleted, which returning does only under `auto_delete`."""
    option = declaration.option("auto_delete")
    return Policy(Mode.ALL if is_given(option) else Mode.OPAQUE, option)


_READERS: dict[str, Callable[[Declaration], Policy]] = {
    "active-job": active_job_policy,
    "airflow": _airflow,
    "celery": _celery,
    "convention": conventional_policy,
    "shoryuken": _shoryuken,
    "taskiq": _taskiq,
    "tenacity": _tenacity,
}
