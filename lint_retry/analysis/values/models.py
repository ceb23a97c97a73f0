"""What an object-relational mapper gives: a record from a query or a link, and a manager."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values import attributes, calls, ruby_constants
from lint_retry.analysis.values.kinds import External, Instance, Known, Ref, Type, Value, path_of
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import Attribute, Call, Constant, Node, called_name, receiver_of

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

_PLURALS = (("ies", "y"), ("s", ""), ("es", ""))


def is_model(owner: Type, database: Database) -> bool:
    return any(matches(path_of(each), database.models) for each in attributes.ancestors(owner))


def result_of(call: Call, frame: "Frame") -> Instance | Type | None:
    """Of `Order.objects.get(...)`, `shop.orders.first`, Ruby's `order.shop` or `as_manager()`."""
    name = called_name(call)
    for database in frame.catalog.databases:
        if name in database.managers:
            return _manager(call, frame)
        if name in database.finds:
            source = receiver_of(call)
            if source is None and not frame.is_ruby:  # `get_object_or_404(Order, ...)`
                source = next(iter(call.arguments), None)
            model = _queried(source, frame, database)
        else:
            model = _associated(call, frame, database.links) if frame.is_ruby else None
        if model and is_model(model, database):
            return attributes.any_instance(model)
    return None


def linked_by(field: External, owner: Type) -> Instance | None:
    """The record behind a Python field such as `ForeignKey(Shop)`, which may name its model."""
    frame, target = owner.bodies[0], next(iter(field.arguments), None)
    for database in (each for each in frame.catalog.databases if field.name in each.links):
        model = target.value if target else None
        if isinstance(model, Known):
            model = owner if model.value == "self" else _python_class(str(model.value), frame)
        if isinstance(model, Type) and is_model(model, database):
            return attributes.any_instance(model)
    return None


def _manager(call: Call, frame: "Frame") -> Instance | Type | None:
    """`Orders.as_manager()` is an instance, and `Manager.from_queryset(Orders)` a class."""
    receiver = _class(frame.value(receiver_of(call)))
    if not call.arguments:
        return receiver and attributes.any_instance(receiver)
    lender = _class(frame.value(call.arguments[0]))
    return attributes.with_mixin(receiver, lender) if receiver and lender else receiver or lender


def _queried(node: Node | None, frame: "Frame", database: Database) -> Type | None:
    """The model of which an expression is a set of records."""
    while isinstance(step := node.callee if isinstance(node, Call) else node, Attribute):
        if step.name not in database.queries:
            break
        node = step.owner
    if frame.is_ruby and isinstance(node, Call):
        if called_name(node) not in database.queries:
            return _associated(node, frame, database.set_links) or _class(frame.value(node))
        node = None
    return _class(frame.value(node) if node or not frame.is_ruby else attributes.self_of(frame))


def _class(value: Value | None) -> Type | None:
    return value if isinstance(value, Type) else None


def _associated(call: Call, frame: "Frame", macros: tuple[str, ...]) -> Type | None:
    if call.arguments or not macros:
        return None
    receiver, name = receiver_of(call), called_name(call)
    owner = frame.value(receiver) if receiver else attributes.self_of(frame)
    # A callback's block is in the class's body, and runs on a record.
    model = owner.type if isinstance(owner, Instance) else None if receiver else _class(owner)
    for body in attributes.project_bodies(model) if model else ():
        if name in body.code.words and (link := _links(body, macros).get(name)):
            options = calls.arguments(link, body).keywords
            found = (ruby_constants.constant(each, body) for each in _class_names(name, options))
            return next(filter(None, map(_class, found)), None)
    return None


def _links(body: "Frame", macros: tuple[str, ...]) -> dict[object, Call]:
    """The associations that a class declares, by their names."""

    def find() -> dict[object, Call]:
        return {
            first.value: each
            for each in reversed(attributes.class_calls(body) if body.mentions(macros) else ())
            if called_name(each) in macros
            for first in each.arguments[:1]
            if isinstance(first, Constant)
        }

    return body.once(("links", macros, body.node), find)


def _class_names(link: str, options: dict[str, Ref]) -> Iterator[str]:
    """Those that Rails may infer from an association's name, unless an option says otherwise."""
    if given := options.get("class_name"):
        yield from [str(given.value.value)] if isinstance(given.value, Known) else ()
    elif options.keys().isdisjoint(("polymorphic", "source")):
        name = link.title().replace("_", "")
        yield name
        yield from (name.removesuffix(a) + b for a, b in _PLURALS if name.endswith(a))


def _python_class(label: str, frame: "Frame") -> Type | None:
    """`"shops.Shop"`, if only one class of the project has that name, or one in that folder."""
    app, _, name = label.rpartition(".")
    paths = frame.world.files_where("constant", name)
    paths = [each for each in paths if each.endswith(".py") and not is_test_file(each)]
    if len(paths) > 1:
        paths = [e for e in paths if (app in e.split("/") if app else e == frame.source.path)]
    module = frame.world.module(paths[0]) if len(paths) == 1 else None
    bindings = module.bindings.names.get(name, ()) if module else ()
    return _class(module.value(bindings[-1].node)) if module and bindings else None
