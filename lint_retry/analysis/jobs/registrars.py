"""Finding the files that register a file's functions as jobs."""

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.applications import applications_in
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.options import at_dotted_name
from lint_retry.analysis.jobs.registrations import Registered, parameter_named, registrations_in
from lint_retry.analysis.mentions import full_names
from lint_retry.analysis.values import calls, names
from lint_retry.analysis.values.attributes import (
    ancestors,
    attribute,
    is_class_method,
    self_of,
    type_of,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Callable,
    External,
    Instance,
    Known,
    OneOf,
    Partial,
    Ref,
    Type,
    Value,
)
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import last_name
from lint_retry.catalog.schema import Framework
from lint_retry.catalog.vocabulary import registration_marks, vocabulary
from lint_retry.model.outline import term, terms_of
from lint_retry.model.source import Language
from lint_retry.model.tree import Attribute, Call, Class, Constant, spelling

_FEW_FILES = 20
_SENT_BY_NAME = "a method of this name is sent, on an object whose class is not known"


def _registrars_of(world: World, language: Language) -> list[str]:
    """The files that register a name which the checked file defines. It may mean another's."""
    by_call, by_list = world.shared(("registrars", language), "", partial(_all, language))
    outline = terms_of(world.project.loader.outlines.get(world.path, ""))
    prefix = term("defines", "")
    defined = {each.removeprefix(prefix) for each in outline if each.startswith(prefix)}
    paths = {path for name in defined if by_call for path in world.mentioning_among(by_call, name)}
    paths |= by_call & {world.path}  # A class may send itself, as `self`.
    if len(paths) > _FEW_FILES and language is Language.PYTHON:
        # Every DAG has an `extract`. Another file's is reached through its module or a package.
        paths &= {world.path, *world.mentioning(*world.path.removesuffix(".py").split("/"))}
    for framework in world.project.catalog(language).frameworks:
        # Such a job may have a name of its own, which its senders keep in a constant.
        if framework.is_set_by_sender and any(
            term("imports", e) in outline for e in framework.modules
        ):
            paths.update(world.mentioning(*registration_marks(framework)))
            defined.update(outline)
    return [
        path
        for path in sorted(paths | by_list if defined else ())
        if is_test_file(world.path) or not is_test_file(path)
        if not defined.isdisjoint(world.shared("registered names", path, _names))
    ]


def registered(module: Frame) -> Iterator[tuple[Value | None, Declaration]]:
    world = module.world
    for path in _registrars_of(world, module.source.language):
        for target, declaration in _registrations(world, path):
            name = str(target.value.value) if isinstance(target.value, Known) else None
            if name is None:
                found = [(each, declaration) for each in _resolved(target)]
                yield from found or _by_method_name(target, declaration, module)
            elif module.is_ruby:
                yield attribute(self_of(target.frame), name, target.frame), declaration
            elif function := _known_as(name, module):
                yield function, replace(declaration, only_configures=True)
            elif "." in (name := name.replace(":", ".")):
                yield _at_path(name, module), declaration


def _at_path(path: str, module: Frame) -> Value | None:
    """What a dotted name means, if it leads into this module: `tasks.ship`, `tasks.sweeper.run`."""
    for start in full_names("", module):
        if path.startswith(start):
            first, *rest = path.removeprefix(start).split(".")
            value = names.variable(first, module)
            for name in rest:
                value = attribute(value, name, module)
            return value
    return at_dotted_name(path, module)


def _meanings(value: Value | None) -> list[Value | None]:
    """None for an unknown value. A library's result may be the project's object, as a query's."""
    match value:
        case OneOf():
            return [*value.options]
        case Partial():
            return _meanings(value.function)
    return [] if value is None or (isinstance(value, External) and value.steps) else [value]


def _resolved(target: Ref) -> list[Value | None]:
    """In Ruby, what a class does not define may come from a concern, or from an includer."""
    found = _meanings(target.value)
    if not target.frame.is_ruby:
        return found
    return [e for e in found if not isinstance(e, External) and _may_take(target, e)]


def _may_take(target: Ref, method: Value | None) -> bool:
    """`self.class.delay.ship` sends no method of instances."""
    is_on_class = spelling(target.expression).rpartition(".")[0].endswith(".class")
    return not (is_on_class and isinstance(method, Callable)) or is_class_method(method)


def _by_method_name(
    target: Ref, declaration: Declaration, module: Frame
) -> Iterator[tuple[Callable, Declaration]]:
    if method := _only_method(target, declaration, module):
        doubts = () if _is_on_itself(target, method) else (_SENT_BY_NAME,)
        yield method, replace(declaration, doubts=doubts)


def _only_method(target: Ref, declaration: Declaration, module: Frame) -> Callable | None:
    """What a sure registration means by a method of an unknown object, if only one can be meant."""
    node, world = target.expression, module.world
    if not isinstance(node, Attribute) or declaration.path.startswith("?"):
        return None
    paths = [e for e in world.files_where("defines", node.name) if not is_test_file(e)]
    modules = filter(None, map(world.module, paths)) if module.source.path in paths else ()
    methods = (
        Callable(each.function, each.parent)
        for other in modules
        for each in other.descendants()
        if each.function and each.function.name == node.name
        if each.parent and isinstance(each.parent.node, Class)
    )
    found = [each for each in methods if _may_take(target, each)]
    # A concern's instances send the class methods that are written beside them.
    if spelling(node.owner) == "self.class":
        found = [each for each in found if each.scope.source is target.frame.source] or found
    return found[0] if len(found) == 1 else None


def _is_on_itself(target: Ref, method: Callable) -> bool:
    """A mixin sends its own `self` a method, and the method's class or file has that mixin."""
    receiver = spelling(target.expression).rpartition(".")[0]
    mixin = next((each for each in target.frame.enclosing() if isinstance(each.node, Class)), None)
    if mixin is None or receiver not in ("self", "self.class"):
        return False
    return method.scope.source is mixin.source or type_of(mixin) in ancestors(type_of(method.scope))


def _known_as(name: str, module: Frame) -> Callable | None:
    """The function of a file that has this name, or whose decorator gives it this one."""
    for frame in reversed(list(module.descendants())):
        if frame.function and (scope := frame.parent):
            made = (each for each in frame.function.decorators if isinstance(each, Call))
            given = (calls.arguments(each, scope).keywords.get("name") for each in made)
            if Known(name) in (ref.value for ref in given if ref) or name == frame.function.name:
                return Callable(frame.function, scope)
    return None


def _frameworks(world: World, language: Language) -> list[Framework]:
    frameworks = world.project.catalog(language).frameworks
    return [e for e in frameworks if not e.modules or world.imports(*e.modules)]


def _users(world: World, framework: Framework, words: Iterable[str]) -> set[str]:
    """The files that import a framework and have one of these words."""
    imports = [term("imports", each) for each in framework.modules]
    return {path for path in world.mentioning(*words) if world.has_term(path, *imports)}


def _all(language: Language, world: World) -> tuple[set[str], set[str]]:
    """The files that may register the names that they mention, and those that may list any."""
    known = vocabulary(world.project.catalog(language))
    by_call, by_list = set(world.files_where("applies", *known.decorators)), set()
    by_call.update(world.mentioning(*known.attempts))
    for framework in _frameworks(world, language):
        by_call.update(world.mentioning(*_marks(framework), *_relays(world, framework)))
        by_list |= _users(world, framework, framework.listed_in)
    return by_call, by_list


def _registrations(world: World, path: str) -> list[Registered]:
    if (module := world.module(path)) is None:
        return []
    found = list(applications_in(module))
    for framework in _frameworks(world, module.source.language):
        relays = _relays(world, framework)
        if world.has_term(path, *_marks(framework), *relays):
            found += registrations_in(module, framework, relays)
    return found


def _marks(framework: Framework) -> set[str]:
    return registration_marks(framework).union(*(e.table_keys for e in framework.registrations))


def _relays(world: World, framework: Framework) -> set[str]:
    """The project's functions that register their parameter, in files that import the library."""

    def find(own: World) -> set[str]:
        paths = _users(own, framework, registration_marks(framework))
        found: set[str] = set()
        while True:
            modules = (own.module(each) for each in sorted(paths) if not is_test_file(each))
            more = {
                target.frame.function.name
                for module in filter(None, modules)
                for target, _ in registrations_in(module, framework, found)
                if target.frame.function and parameter_named(target)
            }
            if more <= found:
                return found
            found |= more

    # Two languages may each have a framework of one name.
    key = ("relays", framework.name, framework.modules, *sorted(registration_marks(framework)))
    return world.shared(key, "", find)


def _names(world: World) -> set[str]:
    targets = [target for target, _ in _registrations(world, world.path)]
    # A variable or a call does not spell the name of what it stands for.
    unspelt = (
        each
        for each in targets
        if isinstance(each.expression, Call)
        or spelling(each.expression) == "self"
        or (each.frame.function and spelling(each.expression) in each.frame.bindings.names)
    )
    values = (e.type if isinstance(e, Instance) else e for t in unspelt for e in _meanings(t.value))
    return {*map(_name, targets)} | {
        each.node.name if isinstance(each, Callable) else last_name(each.name)
        for each in values
        if isinstance(each, Callable | Type)
    }


def _name(target: Ref) -> str:
    """The name under which the code is defined, as far as this file shows it."""
    node = target.expression
    if isinstance(node, Constant) or (
        not target.frame.is_ruby
        and last_name(spelling(node)).isupper()
        and isinstance(target.value, Known)
    ):
        return last_name(str(getattr(target.value, "value", "")).replace(":", "."))
    return calls.imported_name(last_name(spelling(node).removesuffix(".new")), target.frame)
