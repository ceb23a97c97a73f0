"""Whether code elsewhere may rely on what a fix would change. Any mention counts."""

from collections.abc import Iterator

from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.uses import JobUse
from lint_retry.analysis.mentions import Mention, mentions_in, refers_to
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Known, Ref, Type
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Constant,
    Function,
    Import,
    Keyword,
    Node,
    called_name,
    spelling,
    walk,
)


def mentions_of(name: str, frame: Frame) -> Iterator[Mention]:
    """In all files of the language, tests too. An import is one only if it gives another name."""
    for module in filter(None, map(frame.world.module, frame.world.mentioning(name))):
        if module.is_ruby == frame.is_ruby:
            yield from _mentions_in(name, module)


def _mentions_in(name: str, module: Frame) -> list[Mention]:
    def find() -> list[Mention]:
        found = mentions_in(name, module)
        uses = [each for each in found if not isinstance(each[0].node, Import | Keyword)]
        return [*uses, *([module.ref(each)] for each in _aliases(module).get(name, ()))]

    return module.world.remember(("uses of a name", name, module.source), find)


def _aliases(module: Frame) -> dict[str, list[Node]]:
    """Where a name is given to another: by `import ... as`, or as a parameter's default."""

    def find() -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for node in walk(module.node.body, into_definitions=True):
            if isinstance(node, Assign) and isinstance(value := node.value, Import):
                if value.member and value.member != spelling(node.targets[0]):
                    found.setdefault(value.member, []).append(value)
            elif isinstance(node, Function):
                for each in walk(each.default for each in node.parameters if each.default):
                    found.setdefault(last_name(spelling(each)), []).append(each)
        return found

    return module.world.remember(("aliases", module.source), find)


def has_callers(job: Job) -> bool:
    """Whether anything but its queue may run it."""
    function, holder = job.frame.function, job.frame.parent
    assert function and holder
    made = job.declaration
    if made.app and made.site.node not in function.decorators and not made.owner:
        return True  # What `task(function)` returns can be called too, and is not followed.
    found = mentions_of(function.name, job.frame)
    if isinstance(holder.node, Class):
        # Every job has a `perform`, which is reached through its class. A model's method is not.
        if function.name in map(last_name, job.framework.methods):
            found = iter(_mentions_in(function.name, holder.module))
        of_class = mentions_of(last_name(holder.node.name), holder)
        if any(_may_run(each, holder.node, job) for each in of_class):
            return True
    return any(_may_run(each, function, job) for each in found)


def _may_run(mention: Mention, definition: Function | Class, job: Job) -> bool:
    ref, outer = mention[0], [each.node for each in mention[1:]]
    site = job.declaration.site.node
    if job.frame.node in outer:
        return False
    user = next((each for each in outer if not isinstance(each, Keyword)), None)
    is_own = isinstance(user, Call) and calls.function_frame(user, ref.frame)
    if is_own and _may_be(ref, definition):
        return True  # The project's own sender may run it in place.
    if isinstance(site, Call) and site in outer:
        return False
    queueing = job.framework.enqueue_methods
    is_handed = isinstance(user, Call) and called_name(user) in queueing
    if is_handed and isinstance(definition, Function):
        return False
    if isinstance(ref.node, Constant):  # As `getattr` or `constantize` would take it.
        return ref.value == Known(last_name(definition.name)) and isinstance(user, Call | Attribute)
    is_sent = isinstance(user, Attribute) and any(
        each in queueing for each in JobUse(mention).methods
    )
    return not is_sent and _may_be(ref, definition)


def _may_be(ref: Ref, definition: Function | Class) -> bool:
    # In Ruby, to name a method is to call it, and the value is its result.
    is_called = ref.frame.is_ruby and isinstance(definition, Function)
    is_result = is_called and not isinstance(ref.value, Callable | Type)
    return is_result or refers_to(ref, definition) is not False
