"""The methods that may run in place of one, when only a base class of the receiver is known."""

from collections import Counter

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values.attributes import ancestors, any_instance, attribute, type_of
from lint_retry.analysis.values.kinds import Callable, Instance, Type
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Class


def overrides(method: Callable) -> list[Callable]:
    receiver, name, scope = method.receiver, method.node.name, method.scope
    if not isinstance(receiver, Instance) or receiver.made_with is not None:
        return []

    def find() -> list[Callable]:
        if len(scope.world.files_where("defines", name)) < 2 and not _is_defined_twice(method):
            return []
        found = (attribute(any_instance(each), name, scope) for each in subclasses(receiver.type))
        others = {e.node: e for e in found if isinstance(e, Callable) and e.node is not method.node}
        return list(others.values())

    return scope.remember(("overrides", method.node, receiver.type), find)


def _is_defined_twice(method: Callable) -> bool:
    module = method.scope.module

    def count() -> Counter[str]:
        classes = (each for each in module.descendants() if isinstance(each.node, Class))
        return Counter(name for each in classes for name in each.bindings.names)

    return module.once("members", count)[method.node.name] > 1


def subclasses(base: Type) -> list[Type]:
    """Every class of the project that inherits from this one or includes it, tests aside."""
    world = base.bodies[0].world

    def find() -> list[Type]:
        found = [base]
        for each in found:
            paths = world.files_where("inherits", last_name(each.name))
            modules = (world.module(path) for path in paths if not is_test_file(path))
            for body in (body for module in modules if module for body in module.descendants()):
                owner = type_of(body) if isinstance(body.node, Class) else None
                if owner and owner not in found and each in ancestors(owner):
                    found.append(owner)
        return found[1:]

    return world.remember(("subclasses", base), find)
