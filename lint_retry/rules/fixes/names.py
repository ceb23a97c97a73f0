"""How a fix writes the name of a library's class or module, and the import that it may need."""

import sys
from collections.abc import Iterator

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, path_of
from lint_retry.languages import layout
from lint_retry.model.finding import Edit
from lint_retry.model.tree import Assign, Call, Constant, Import, Name, Node, spelling, walk

_SHORT_MODULES = ("asyncio", "trio", "anyio", "gevent", "dramatiq")
_FUTURE, _STANDARD, _LIBRARY, _PROJECT = range(4)
_Order = tuple[int, bool, str]
"""An import's section, whether it has `from`, and its module: the order that isort gives."""


def written(path: str, frame: Frame) -> tuple[str, list[Edit]]:
    if frame.is_ruby or "." not in path:
        return path, []
    owner, _, name = path.rpartition(".")
    if variable := _imported_as(path, frame):
        return variable, []
    if owner in _SHORT_MODULES or _imported_as(owner, frame):
        module, imports = written_module(owner, frame)
        return f"{module}.{name}", imports
    alias = free_name(frame, name, path.partition(".")[0].title() + name)
    line = f"from {owner} import {name}" + ("" if alias == name else f" as {alias}")
    return alias, [_add_import(owner, line, frame)]


def written_module(module: str, frame: Frame) -> tuple[str, list[Edit]]:
    if variable := _imported_as(module, frame):
        return variable, []
    alias = free_name(frame, module)
    line = f"import {module}" + ("" if alias == module else f" as {alias}")
    return alias, [_add_import(module, line, frame)]


def is_free(name: str, frame: Frame) -> bool:
    return not any(each.has_variable(name) for each in frame.enclosing())


def free_name(frame: Frame, *choices: str) -> str:
    """The first of these names that hides nothing."""
    body = frame.node.body if frame.function else ()
    used = {each.id for each in walk(body, into_definitions=True) if isinstance(each, Name)}
    free = next((name for name in choices if name not in used and is_free(name, frame)), None)
    return free or free_name(frame, f"{choices[0]}_")


def _imports(module: Frame) -> Iterator[tuple[Assign, Import]]:
    """Only unconditional ones: an import under `if TYPE_CHECKING` is not there at run time."""
    for node in module.node.body:
        if isinstance(node, Assign) and isinstance(node.value, Import):
            yield node, node.value


def _imported_as(path: str, frame: Frame) -> str | None:
    module = frame.module
    for node, value in _imports(module):
        variable = spelling(node.targets[0])
        if variable != "*" and path_of(module.value(value)) == path:
            bindings = (each.node for each in module.bindings.names[variable])
            is_rebound = any(not isinstance(getattr(e, "value", None), Import) for e in bindings)
            is_hidden = any(
                each.has_variable(variable) for each in frame.enclosing() if each.function
            )
            if not (is_rebound or is_hidden):
                return variable
    return None


def _add_import(name: str, line: str, frame: Frame) -> Edit:
    """Among the first run of imports that follows any patch, such as gevent's."""
    module, source = frame.module, frame.source
    top = module.node.body
    start = module.world.remember(("patched", source), lambda: _after_preamble(module))
    run: list[tuple[Node, _Order]] = []
    for node in top[start:]:
        if isinstance(node, Assign) and isinstance(node.value, Import):
            run.append((node, _order(node.value, module)))
        elif run or hasattr(node, "decorators") or not start:
            break
    if not run:
        if start:
            return layout.insert(source, source.line_end(top[start - 1].end), f"\n{line}")
        first = min(each.start for each in (top[0], *getattr(top[0], "decorators", ())))
        return layout.insert(source, source.line_start(first), f"{line}\n")
    order = (_section(name), line.startswith("from "), name.lower())
    peers = [each for each in run if each[1][0] == order[0]]
    package = order[2].partition(".")[0]
    peers = [each for each in peers if each[1][2].partition(".")[0] == package] or peers
    gap = "" if peers else "\n"
    if earlier := [node for node, other in peers or run if other <= order]:
        return layout.insert(source, source.line_end(earlier[-1].end), f"{gap}\n{line}")
    return layout.insert(source, source.line_start((peers or run)[0][0].start), f"{line}\n{gap}")


def _after_preamble(module: Frame) -> int:
    """The index of the statement after the docstring and the last patch."""
    top, scopes = module.node.body, module.catalog.scopes
    for index in reversed(range(len(top))):
        called = (calls.callee_path(e, module) for e in walk([top[index]]) if isinstance(e, Call))
        if any(each and each.kind == "patch" for each in map(scopes.get, called)):
            return index + 1
    return int(isinstance(top[0], Constant))


def _order(node: Import, module: Frame) -> _Order:
    is_own = node.level or not isinstance(module.value(node), External)
    section = _section(node.module)
    is_own = is_own and (node.level or section == _LIBRARY)
    return _PROJECT if is_own else section, node.member is not None, node.module.lower()


def _section(name: str) -> int:
    if name == "__future__":
        return _FUTURE
    return _STANDARD if name.partition(".")[0] in sys.stdlib_module_names else _LIBRARY
