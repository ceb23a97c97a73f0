"""Library calls that run a function in another thread, task or process."""

from typing import TYPE_CHECKING

from lint_retry.analysis.values import results
from lint_retry.analysis.values.kinds import Arguments, External, Ref, Step, Value
from lint_retry.catalog import schema
from lint_retry.catalog.vocabulary import last_names, vocabulary

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame


def spawn_of(value: object, frame: "Frame") -> tuple[schema.Spawn, Step] | None:
    """The catalog's entry for the call that made a thread, task or process object."""
    if isinstance(value, External) and value.steps and value.path.endswith("()"):
        entry = frame.catalog.spawns.get(value.steps[-1].callee)
        return (entry, value.steps[-1]) if entry else None
    return None


def spawn_called(path: str, frame: "Frame") -> schema.Spawn | None:
    """The entry for a callee's path. Where the receiver is unknown, the method's name decides."""
    catalog = frame.catalog
    if path.startswith("?.") and path[2:] in vocabulary(catalog).spawns:
        return next(each for each in catalog.all_spawns if path[2:] in last_names(each.calls))
    return catalog.spawns.get(path)


def target_call(entry: schema.Spawn, step: Step) -> tuple[Ref, Arguments] | None:
    """The function that a spawn runs, and what it is passed."""
    passed = step.arguments
    target = passed.get(entry.target) if entry.target else None
    if target is None:
        return None
    if target in passed.positional:
        return target, Arguments(
            passed.positional[passed.positional.index(target) + 1 :], passed.keywords
        )
    given = passed.keywords.get("args")
    return target, Arguments(
        list(getattr(given and given.value, "refs", ())), is_open="kwargs" in passed.keywords
    )


def awaited(value: Value | None, frame: "Frame") -> Value | None:
    """A thread that is awaited gives its function's result. A coroutine stands for its own."""
    spawn = spawn_of(value, frame)
    if not (spawn and spawn[0].kind == "thread" and "await" in spawn[0].wait):
        return value
    found = target_call(*spawn)
    return found and results.apply(found[0].value, found[1], spawn[1].site)
