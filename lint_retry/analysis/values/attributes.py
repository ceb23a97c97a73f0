"""Attributes of modules, classes, instances and library values."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_retry.analysis.values import (
    expressions,
    models,
    names,
    python_imports,
    results,
    ruby_constants,
)
from lint_retry.analysis.values.kinds import (
    Callable,
    External,
    Instance,
    Known,
    Lineage,
    OneOf,
    Package,
    Ref,
    Super,
    Type,
    Value,
)
from lint_retry.model.tree import (
    Assign,
    Call,
    Class,
    Constant,
    Function,
    Keyword,
    Name,
    called_name,
    receiver_of,
    spelling,
    walk,
)

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

_LONGEST_PATH = 300
_DEEPEST_NESTING = 2
_MARKER_BASES = ("object", "abc.", "typing.", "ActiveSupport::Concern")


def attribute(owner: Value | None, name: str, frame: "Frame") -> Value | None:
    match owner:
        case None:
            return None
        case External():
            return extend(owner, f".{name}", frame)
        case Instance():
            return _member(owner, _lineage(owner.type), name, frame)
        case Type():
            return _member(owner, _lineage(owner), name, frame)
        case Package():
            return python_imports.module_attribute(owner, name, frame)
        case OneOf():
            return expressions.either(attribute(each, name, frame) for each in owner.options)
        case Super():
            chain = ancestors(owner.instance.type)
            later = chain[chain.index(owner.after) + 1 :] if owner.after in chain else []
            return _member(owner.instance, _lineage_of(later, frame), name, frame)
        case Callable() if owner.node.decorators:
            return External(f"def.{name}", root=owner)
    return None


def extend(value: External, step: str, frame: "Frame") -> External | None:
    if len(value.path) > _LONGEST_PATH:
        return None
    return External(frame.catalog.canonical(value.path + step), value.steps, value.root)


def type_of(body: "Frame") -> Type:
    """The class that a class body defines or, in Ruby, opens."""

    def find() -> Type:
        shared = ruby_constants.opened_type(body) if body.is_ruby else None
        return shared or Type(body.qualified_name, [body])

    return body.remember("type", find)


def any_instance(owner: Type) -> Instance:
    owner.any_instance = owner.any_instance or Instance(owner)
    return owner.any_instance


def self_of(frame: "Frame") -> Value | None:
    method, scope = None, frame
    while not scope.receiver:
        if type(scope.node) is Class:
            if method is None or "classmethod" in method.code.decorators or _is_static(method):
                return type_of(scope)
            return any_instance(type_of(scope))
        if scope.parent is None:
            return None
        method, scope = scope, scope.parent
    return scope.receiver


def super_of(frame: "Frame") -> Super | None:
    instance = self_of(frame)
    body = next((each for each in frame.enclosing() if isinstance(each.node, Class)), None)
    if body and isinstance(instance, Instance):
        return Super(instance, type_of(body))
    return None


def _is_static(frame: "Frame") -> bool:
    return frame.function is not None and frame.function.is_static


def class_calls(body: "Frame") -> list[Call]:
    """What a Ruby class body calls on its class. A mixin's hooks call theirs on the includer."""

    def find() -> list[Call]:
        hooks = [
            each for each in body.bindings.definitions if each.name in ("included", "prepended")
        ]
        receivers = {"", *(p.name for each in hooks for p in getattr(each, "parameters", ()))}
        nodes = walk([*body.node.body, *(node for each in hooks for node in each.body)])
        found = (each for each in nodes if isinstance(each, Call))
        return [_unsent(each) for each in found if spelling(receiver_of(each)) in receivers]

    return body.once(("class calls", body.node), find)


def _unsent(call: Call) -> Call:
    """`send(:include, A)` as `include A`."""
    first, *rest = call.arguments or [call]
    if called_name(call) == "send" and isinstance(first, Constant):
        callee = Name(call.start, first.end, str(first.value))
        return Call(call.start, call.end, callee, rest, call.block)
    return call


def calls_naming(method: Function, body: "Frame") -> list[Call]:
    """The calls in a Ruby class body that are given a method, or its name."""
    return [
        call
        for call in class_calls(body)
        for each in call.arguments
        if each is method or (isinstance(each, Constant) and each.value == method.name)
    ]


def is_public(method: Function, body: "Frame") -> bool:
    """Whether it is a public method of a Ruby class's instances."""
    before = (e for e in class_calls(body) if not e.arguments and e.start < method.start)
    names = map(called_name, (*before, *calls_naming(method, body)))
    visibilities = [each for each in names if each in ("private", "protected", "public")]
    return not method.is_static and visibilities[-1:] in ([], ["public"])


def is_class_method(method: Callable) -> bool:
    """Whether a Ruby method is a class's own, or one that a concern lends to classes."""
    node, body = method.node, method.scope
    blocks = (each for each in class_calls(body) if called_name(each) == "class_methods")
    is_lent = body.qualified_name.endswith("ClassMethods") or any(e.contains(node) for e in blocks)
    return node.is_static or is_lent


def parents(owner: Type) -> Iterator[Ref]:
    """Where a class names its mixins and bases, in the order in which they are searched."""
    for body in owner.bodies:
        for call in reversed(class_calls(body)) if body.is_ruby else ():
            if called_name(call) in ("include", "prepend", "extend"):
                yield from map(body.ref, call.arguments)
    for body in owner.bodies:
        assert isinstance(body.node, Class) and body.parent
        yield from (body.parent.ref(b) for b in body.node.bases if not isinstance(b, Keyword))


def ancestors(owner: Type) -> list[Type | External]:
    """The class itself, then what it inherits, nearest first."""
    return _lineage(owner).classes


def project_bodies(owner: Type) -> list["Frame"]:
    return _lineage(owner).bodies


def with_mixin(owner: Type, mixin: Type) -> Type:
    """A copy of a class, which also has the members of another."""
    lineage = _lineage_of([*ancestors(owner), *ancestors(mixin)], owner.bodies[0])
    return Type(owner.name, owner.bodies, lineage)


def _lineage(owner: Type) -> Lineage:
    if owner.lineage is None:
        owner.lineage = Lineage([owner], owner.bodies, None)  # Ends an inheritance cycle.
        found: list[Type | External] = [owner]
        for parent in (ref.value for ref in parents(owner)):
            if isinstance(parent, Type):
                found += ancestors(parent)
            elif isinstance(parent, External) and not parent.path.startswith(_MARKER_BASES):
                found.append(parent)
        # A base that two parents share comes after both.
        owner.lineage = _lineage_of(list(dict.fromkeys(reversed(found)))[::-1], owner.bodies[0])
    return owner.lineage


def _lineage_of(classes: list[Type | External], frame: "Frame") -> Lineage:
    bodies = [body for each in classes if type(each) is Type for body in each.bodies]
    libraries = [each for each in classes if type(each) is External]
    # A mixin that we know nothing of must not hide one that we know.
    libraries.sort(key=lambda each: not frame.catalog.knows(each.path))
    return Lineage(classes, bodies, libraries[0] if libraries else None)


def _member(owner: Instance | Type, lineage: Lineage, name: str, frame: "Frame") -> Value | None:
    is_ruby_method = frame.is_ruby and name[:1] != "@"
    if (bodies := lineage.owners.get(name)) is None:
        bodies = lineage.owners[name] = [
            body
            for body in lineage.bodies
            if name in body.code.bindings.names or (not is_ruby_method and _assignments(name, body))
        ]
    if bodies and not is_ruby_method:
        return _stored(owner, lineage.bodies[0], bodies, name)
    if bodies and (method := _ruby_method(owner, bodies, name)):
        return method
    if (base := lineage.library) is None or name[:1] == "@":
        return None
    if type(owner) is Instance:
        base = extend(base, ".new()" if frame.is_ruby else "()", frame)
    return base and extend(base, f".{name}", frame)


def _ruby_method(owner: Instance | Type, bodies: list["Frame"], name: str) -> Callable | None:
    is_class, lent = isinstance(owner, Type), None
    for body in bodies:
        for binding in body.code.bindings.names.get(name, ())[::-1]:
            if isinstance(method := binding.node, Function):
                if method.is_static == is_class:
                    return Callable(method, body, owner)
                lent = lent or Callable(method, body, owner)
    # A class also answers with instance methods, which `extend` and `module_function` lend it.
    return lent if is_class else None


def _stored(
    owner: Instance | Type, nearest: "Frame", bodies: list["Frame"], name: str
) -> Value | None:
    """An attribute that is set in the class body, or on `self` in any method."""
    memo, world = nearest.memo, nearest.world
    # A method may make a new instance and read this attribute of that one, without end.
    if (owner, name) not in memo and world.reading.count((nearest, name)) < _DEEPEST_NESTING:
        memo[owner, name] = None
        world.reading.append((nearest, name))
        declared = next((body for body in bodies if name in body.bindings.names), None)
        values = [_declared(owner, declared, name)] if declared else []
        if setter := next((body for body in bodies if _assignments(name, body)), None):
            for method, assignment in _assignments(name, setter):
                inside = _method_frame(owner, setter.child(method)) if method else setter
                values.append(inside.value(assignment))
        world.reading.pop()
        # Of two values alike the first is kept, and one that was made says more than a type.
        values.sort(key=lambda each: isinstance(each, External) and not each.steps)
        memo[owner, name] = expressions.either(values)
    return memo.get((owner, name))


def _declared(owner: Instance | Type, body: "Frame", name: str) -> Value | None:
    first = body.bindings.names[name][0].node
    if isinstance(first, Function) and body.child(first).has_decorator(
        "property", "cached_property"
    ):
        return results.returned(_method_frame(owner, body.child(first)))
    value = names.variable(name, body)
    if isinstance(value, Callable) and value.scope is body:
        is_bound = isinstance(owner, Instance) or body.child(value.node).has_decorator(
            "classmethod"
        )
        return Callable(value.node, body, owner if is_bound else None)
    if isinstance(value, External) and (factory := value.arguments.keywords.get("default_factory")):
        return results.call_factory(factory)
    if isinstance(value, External) and isinstance(owner, Instance):
        return models.linked_by(value, owner.type) or value
    # A field's default is no constant: the constructor or the environment may give another.
    return None if isinstance(value, Known) and _has_fields(body) else value


def _has_fields(body: "Frame") -> bool:
    libraries = (each for each in ancestors(type_of(body)) if isinstance(each, External))
    return body.has_decorator("dataclass", "define") or any(
        each.name == "BaseSettings" for each in libraries
    )


def _assignments(name: str, body: "Frame") -> list[tuple[Function | None, Assign]]:
    """Where a class sets an attribute of itself or of `self`, each with its method."""

    def find() -> list[tuple[Function | None, Assign]]:
        methods = (e for e in body.bindings.definitions if type(e) is Function)
        setters = (body.child(each) for each in methods if name in each.mentions)
        spellings = {f"{owner}.{name}" for owner in ("self", "cls", body.qualified_name)}
        return [
            (frame.function, each)
            for frame in (body, *setters)
            if frame.mentions([name])
            for spelled, assignments in frame.bindings.attributes.items()
            if spelled in spellings
            for each in assignments
        ]

    return body.once(("assignments", name, body.node), find)


def _method_frame(owner: Instance | Type, method: "Frame") -> "Frame":
    """The method as it runs on this instance; a constructor has the instance's arguments."""
    function = method.function
    if function is None or function.is_static or not isinstance(owner, Instance):
        return method
    if function not in owner.frames:
        assert method.parent
        frame = type(method)(method.world, method.source, function, method.parent, owner)
        is_own = method.parent in owner.type.bodies or not _defines_constructor(owner.type)
        if owner.made_with and method.is_constructor and is_own:
            frame.bind(owner.made_with)
        owner.frames[function] = frame
    return owner.frames[function]


def _defines_constructor(owner: Type) -> bool:
    return any(body.constructor_name in body.bindings.names for body in owner.bodies)


def constructor(instance: Instance, frame: "Frame") -> "Frame | None":
    method = attribute(instance, frame.constructor_name, frame)
    if isinstance(method, Callable):
        return _method_frame(instance, method.scope.child(method.node))
    return None
