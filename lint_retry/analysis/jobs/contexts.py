"""The options that a DAG, a group or a workflow gives to the jobs in it."""

from collections.abc import Iterator

from msgspec.structs import replace

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.mentions import around
from lint_retry.analysis.values.kinds import External, Ref, Table, Value, named_parts
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.model.tree import Call, Class, Function, With, called_name, walk


def in_context(declaration: Declaration, place: Ref) -> Declaration:
    framework = declaration.framework
    if not framework.contexts:
        return declaration
    contexts = [
        step
        for value in _surroundings(declaration, place)
        if isinstance(value, External)
        for step in value.steps
        if matches(step.callee, framework.contexts)
    ]
    inherited: dict[str, Ref] = {}
    is_certain = declaration.is_certain and bool(contexts)
    defaults = declaration.defaults
    for step in contexts:
        keywords = step.arguments.keywords
        defaults = {n: keywords[n] for n in framework.context_keywords if n in keywords} | defaults
        given = keywords.get(framework.context_option or "")
        table = given.value if given else Table([], step.arguments.is_open)
        is_certain &= not table.is_open if isinstance(table, Table) else bool(named_parts(table))
        inherited = named_parts(table) | inherited
    options = inherited | declaration.options
    return replace(declaration, options=options, defaults=defaults, is_certain=is_certain)


def _surroundings(declaration: Declaration, place: Ref) -> Iterator[Value | None]:
    """What may be a context, innermost first."""
    if isinstance(place.node, Class):
        return
    for ref in around(place.node.start, place.frame.module):
        if isinstance(ref.node, With):
            yield ref.frame.value(ref.node.manager)
        elif isinstance(ref.node, Function):
            yield from map(ref.frame.value, ref.node.decorators)
    names = {last_name(each).lower() for each in declaration.framework.contexts}
    yield from (ref.value for name, ref in declaration.options.items() if name in names)
    if declaration.app:
        yield declaration.app.value
    elif place.frame.function:
        # An operator that a helper builds belongs to the file's DAG, if it has only one.
        module = place.frame.module
        calls = (each for each in walk(module.node.body) if isinstance(each, Call))
        made = [each for each in calls if called_name(each).lower() in names]
        yield from map(module.value, made if len(made) == 1 else ())
