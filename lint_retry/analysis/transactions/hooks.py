"""The functions and blocks that a library runs inside a transaction of its own."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.flow.solver import ruled_out
from lint_retry.analysis.graph.overrides import subclasses
from lint_retry.analysis.jobs.decorators import decorator_paths
from lint_retry.analysis.jobs.settings import setting
from lint_retry.analysis.jobs.uses import JobUse, uses_of
from lint_retry.analysis.mentions import files_mentioning
from lint_retry.analysis.scopes.kinds import Transaction, of_kind
from lint_retry.analysis.scopes.paths import MANAGERS, regions
from lint_retry.analysis.scopes.points import Point
from lint_retry.analysis.transactions.databases import paths_of, write_of
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Known,
    Ref,
    Type,
    members,
    path_of,
    truth,
)
from lint_retry.analysis.values.models import is_model
from lint_retry.analysis.values.world import World
from lint_retry.catalog.patterns import last_name, matches
from lint_retry.catalog.schema import Database, Hook
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import (
    Attribute,
    Call,
    Class,
    Constant,
    Function,
    Name,
    Node,
    Operation,
    called_name,
)


class Hooked(Struct, frozen=True, eq=False):
    hook: Hook
    site: Ref
    """What makes it one."""
    code: Function
    frame: Frame
    """A block's is that of its class."""
    model: Type | None = None
    """That of its record: the sender of a signal, or the class that declares a callback."""

    @property
    def points(self) -> list[Point]:
        points = regions(self.frame).points
        block = self.code if self.code.kind == "block" else None
        return [e for e in points if e.spawned_in in (None, block) and self.code.contains(e.node)]

    @property
    def records(self) -> list[Ref]:
        """The ways to write its record. A Ruby block or lambda is also handed it."""
        own = [each.name for each in self.code.parameters][self.frame.takes_receiver :]
        wanted, is_ruby = self.hook.record, self.frame.is_ruby
        names = ["self"] if is_ruby else []
        if wanted and wanted.keyword:
            names.append(wanted.keyword)
        elif wanted and wanted.position and not (is_ruby and self.code.kind == "def"):
            names += own[wanted.position - 1 : wanted.position]
        return [self.frame.ref(Name(self.code.start, self.code.start, each)) for each in names]

    def has_new_record(self, point: Point) -> bool:
        """Always, or since the point runs only `if created`."""
        flag = self.hook.creates_if

        def if_old(test: Node) -> bool | None:
            """The flag itself, `kwargs["created"]` or `kwargs.get("created")`."""
            match test:
                case (
                    Name(id=name)
                    | Operation(operator="index", operands=[Name(), Constant(value=name)])
                    | Call(callee=Attribute(name="get"), arguments=[Constant(value=name), *_])
                ):
                    return False if name == flag else None
            return None

        return self.hook.change == "creates" or (
            flag is not None and point.step in ruled_out(self.frame, if_old)
        )


def hooks_in(module: Frame, database: Database) -> Iterator[Hooked]:
    world, path = module.world, module.source.path
    for hook in database.hooks:
        if hook.declared_by:
            if world.has_term(path, *(hook.within or hook.declared_by)):
                yield from _declared(module, hook, database)
        elif hook.signals:
            if world.has_term(path, *last_names(hook.signals)):
                yield from _receivers(module, hook)
        elif _may_have(module, hook):
            functions = (each for each in module.descendants() if each.function)
            yield from filter(None, (_entered(each, hook) for each in functions))


def _may_have(module: Frame, hook: Hook) -> bool:
    name, world, path = hook.setting, module.world, module.source.path
    if name is None:
        return world.has_term(path, *(f"defines {each}" for each in last_names(hook.methods)))

    def is_on(shared: World) -> bool:
        home = shared.module(shared.path)
        return bool(home and (given := setting(home, name)) and truth(given.value))

    paths = files_mentioning(module, last_name(name))
    return bool(paths) and all(world.shared(name, each, is_on) for each in paths[:1])


def _entered(frame: Frame, hook: Hook) -> Hooked | None:
    function, scope = frame.function, frame.parent
    assert function and scope
    if isinstance(scope.node, Class):
        bases = attributes.ancestors(attributes.type_of(scope))
        is_hook = matches(function.name, hook.methods) and any(
            matches(path_of(each), hook.classes) for each in bases
        )
        # A class of views is exempt as a whole, through its `dispatch`.
        is_hook = is_hook and not any(
            each.mentions(last_names(hook.unless_decorated)) for each in (scope, scope.module)
        )
    else:
        paths = decorator_paths(frame)
        uses = (use for word in hook.listed_in for use in uses_of(scope.ref(function), None, word))
        is_hook = (
            scope.parent is None
            and not any(matches(each, hook.unless_decorated) for each in paths)
            and (any(matches(each, hook.decorators) for each in paths) or any(map(_is_given, uses)))
        )
    return Hooked(hook, scope.ref(function), function, frame) if is_hook else None


def _is_given(use: JobUse) -> bool:
    """In a list at the top of a file, and not called there."""
    return use.is_sure and not use.is_called and not use.around[0].frame.function


def _receivers(module: Frame, hook: Hook) -> Iterator[Hooked]:
    for ref in module.nodes_near(last_names(hook.signals)):
        frame = ref.frame
        for call, function, signals in _connections(ref.node, frame, hook):
            paths = (path_of(each.value) for each in members(frame.ref(signals)))
            inner = calls.activation(frame.value(function), Arguments(is_open=True), frame)
            if inner and inner.function and any(matches(each, hook.signals) for each in paths):
                sender = calls.arguments(call, frame).keywords.get("sender")
                model = sender.value if sender and isinstance(sender.value, Type) else None
                yield Hooked(hook, frame.ref(call), inner.function, inner, model)


def _connections(node: Node, frame: Frame, hook: Hook) -> Iterator[tuple[Call, Node, Node]]:
    """`@receiver(signal)` and `signal.connect(function)`, each with its function and signals."""
    match node:
        case Call(callee=Attribute(owner=signal, name="connect"), arguments=[function, *_]):
            yield node, function, signal
        case Function():
            for call in (each for each in node.decorators if isinstance(each, Call)):
                if call.arguments and matches(calls.callee_path(call, frame), hook.decorators):
                    yield call, node, call.arguments[0]


def _declared(module: Frame, hook: Hook, database: Database) -> Iterator[Hooked]:
    for body in module.descendants():
        if not (isinstance(body.node, Class) and body.mentions(hook.declared_by)):
            continue
        owner, everything = attributes.type_of(body), attributes.class_calls(body)
        around = [each for each in everything if called_name(each) in hook.within]
        found = [
            each
            for each in everything
            if called_name(each) in hook.declared_by
            if not hook.within or any(outer.contains(each) for outer in around)
        ]
        if found and _has_hooks(owner, hook, database):
            yield from (each for call in found for each in _given_to(call, body, hook))


def _has_hooks(owner: Type, hook: Hook, database: Database) -> bool:
    if hook.classes:
        return any(matches(path_of(each), hook.classes) for each in attributes.ancestors(owner))
    # A concern's callbacks are those of the models that include it.
    return is_model(owner, database) or any(is_model(e, database) for e in subclasses(owner))


def _given_to(call: Call, body: Frame, hook: Hook) -> Iterator[Hooked]:
    passed, instance = calls.arguments(call, body), attributes.type_of(body)
    if (flag := passed.keywords.get(hook.unless_true or "")) and truth(flag.value) is not False:
        return
    given = [passed.keywords[each] for each in hook.keywords if each in passed.keywords]
    if call.block and not hook.keywords:
        yield Hooked(hook, body.ref(call), call.block, body, instance)
    for ref in (
        e for each in (given if hook.keywords else passed.positional) for e in members(each)
    ):
        code = ref.value
        if isinstance(code, Known):
            code = attributes.attribute(attributes.any_instance(instance), str(code.value), body)
        if inner := calls.activation(code, Arguments(is_open=True), body):
            assert inner.function
            yield Hooked(hook, body.ref(call), inner.function, inner, instance)
        elif isinstance(node := ref.expression, Call) and node.block:
            yield Hooked(hook, body.ref(call), node.block, body, instance)


def saved_in_transaction(hooked: Hooked, database: Database) -> Ref | None:
    """A place where the sender of a signal is saved with a transaction open."""
    if hooked.model is None or (body := hooked.model.bodies[0]).parent is None:
        return None
    assert isinstance(body.node, Class)
    home, patterns = body.parent.ref(body.node), hooked.hook.saved_by
    for word in sorted(last_names(patterns)):
        for use in uses_of(home, None, word):
            for ref in (*use.chain, *use.around[1:2]) if use.is_sure else ():
                paths = paths_of(ref.node, ref.frame, database) if type(ref.node) is Call else ()
                if any(matches(each, patterns) for each in paths):
                    return ref
    scopes = (e for e in body.catalog.all_scopes if e.name == database.name)
    for word in sorted(last_names(each for scope in scopes for each in scope.calls)):
        for use in uses_of(home, None, word):
            for ref in use.chain if use.is_sure else ():
                if isinstance(ref.node, Call) and write_of(ref.node, ref.frame, database):
                    points = regions(ref.frame, MANAGERS.opened_for_whole(ref.frame)).points
                    if any(e.node is ref.node and of_kind(Transaction, e.scopes) for e in points):
                        return ref
    return None
