"""How a fix writes the name of a library's class or module, and the import that it may need."""

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import path_of
from lint_retry.languages.python import edits
from lint_retry.model.finding import Edit
from lint_retry.model.tree import Assign, Import, spelling

_SHORT_MODULES = ("asyncio", "trio", "gevent", "dramatiq")


def written(path: str, frame: Frame) -> tuple[str, list[Edit]]:
    if frame.is_ruby or "." not in path:
        return path, []
    module, top = frame.module, frame.module.node.body
    # Only unconditional imports: one under `if TYPE_CHECKING` is not there at run time.
    imports = {
        spelling(node.targets[0]): path_of(module.value(node.value))
        for node in top
        if isinstance(node, Assign) and isinstance(node.value, Import)
    }
    package, (owner, _, name) = path.partition(".")[0], path.rpartition(".")
    for variable, target in imports.items():
        is_shadowed = any(
            variable in each.bindings.names for each in frame.enclosing() if each.function
        )
        if variable != "*" and not is_shadowed and target in (path, owner):
            return (variable if target == path else f"{variable}.{name}"), []
    if owner in _SHORT_MODULES and is_free(owner, frame):
        return path, edits.add_import(frame.source, top, package, f"import {owner}")
    alias = name if is_free(name, frame) else package.title() + name
    statement = f"from {owner} import {name}" + ("" if alias == name else f" as {alias}")
    return alias, edits.add_import(frame.source, top, package, statement)


def is_free(name: str, frame: Frame) -> bool:
    for scope in frame.enclosing():
        parameters = scope.function.parameters if scope.function else ()
        if name in scope.bindings.names or any(each.name == name for each in parameters):
            return False
    return True


def free_name(frame: Frame, *choices: str) -> str:
    """The first of these names that hides nothing."""
    free = next((name for name in choices if is_free(name, frame)), None)
    return free or free_name(frame, f"{choices[0]}_")
