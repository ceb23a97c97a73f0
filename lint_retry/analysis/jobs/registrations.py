"""The jobs that a file makes by enqueuing or listing functions, which may be another file's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.options import assigned_in, imports
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, members, named_parts
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework, Registration
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import Assign, Call, Constant, Keyword, Operation, called_name, spelling

Registered = tuple[Ref, Declaration]
"""The expression that names a job's code, and what is said of the job."""


def registration_words(framework: Framework) -> set[str]:
    """One of these is in every definition that registers a job."""
    words = set(framework.listed_in)
    for entry in framework.registrations:
        words |= {*last_names(entry.calls), *filter(None, [entry.marker])}
    return words


def registrations_in(module: Frame, framework: Framework) -> Iterator[Registered]:
    for ref in module.nodes_near(registration_words(framework)):
        if isinstance(ref.node, Call) and ref.node.arguments:
            for entry in framework.registrations:
                yield from _called(ref.node, ref.frame, entry, framework)
        for item in (each for listed in _lists(ref, framework) for each in members(listed)):
            # An entry such as `func(job, timeout=5)` is a registration of its own.
            if not isinstance(item.expression, Call):
                yield item, Declaration(framework, item, {}, defaults=_beside(ref.frame, framework))


def _called(
    call: Call, frame: Frame, entry: Registration, framework: Framework
) -> Iterator[Registered]:
    name = called_name(call)
    keywords = (each for each in call.arguments if isinstance(each, Keyword))
    is_named = matches(name, tuple(last_names(entry.calls)))
    if not is_named and all(each.name != entry.marker for each in keywords):
        return
    path = calls.callee_path(call, frame)
    # The project's own `enqueue`, or one on an object that cannot be found, passes its job on.
    if not frame.catalog.is_library(re.split(r"\W", path)[0]) and not matches(path, entry.calls):
        path = f"?.{name}"
    passed = calls.arguments(call, frame)
    target = passed.get(entry.function) if entry.function else frame.ref(call.callee)
    if target and matches(path, entry.calls):
        options = {n: e for n, e in passed.keywords.items() if n in (entry.options or (n,))}
        defaults = _beside(frame, framework) | {
            name: frame.ref(Constant(call.start, call.end, value))
            for name, value in entry.defaults.items()
        }
        site = frame.ref(call)
        declaration = Declaration(
            framework, site, options, not passed.is_open, defaults=defaults, path=path
        )
        yield target, replace(declaration, only_configures=entry.function is None)


def _lists(ref: Ref, framework: Framework) -> list[Ref]:
    """The lists of jobs that a node sets, as a class's attribute, a keyword or a key."""
    names, frame = framework.listed_in, ref.frame
    match node := ref.node:
        case Assign() if spelling(node.targets[0]) in names and not frame.function:
            rivals = (each for each in frame.catalog.frameworks if each.listed_in)
            is_its = _imports(frame, framework) or not any(_imports(frame, e) for e in rivals)
            return [ref] if is_its else []
        case Keyword() if node.name in names and _imports(frame, framework):
            return [ref]
        case Operation(operator="dict") if names and _imports(frame, framework):
            return [value for key, value in named_parts(ref.value).items() if key in names]
    return []


def _imports(frame: Frame, framework: Framework) -> bool:
    return imports(frame, *framework.modules)


def _beside(frame: Frame, framework: Framework) -> dict[str, Ref]:
    """The other settings of the class that lists a worker's jobs."""
    is_settings = not frame.function and frame.bindings.names.keys() & framework.listed_in
    return assigned_in(frame) if is_settings and frame.parent else {}
