"""Which record an expression stands for, along one route of calls."""

from collections import Counter
from collections.abc import Hashable, Iterator

from lint_retry.analysis.graph.places import Place
from lint_retry.analysis.values import attributes, calls
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Instance, Items, Ref, Table
from lint_retry.analysis.values.names import END
from lint_retry.catalog.schema import Database
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Await,
    Branch,
    Call,
    Constant,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Try,
    called_name,
    receiver_of,
    spelling,
)

Identity = tuple[Hashable, ...]
"""Where a value was made or entered the route, then the attributes that were taken of it."""

_SELF: Identity = ("self",)
_FOUND = "the record with this key"
_MOST_CONTEXTS = 8  # For one call, so that recursion ends and routes do not multiply.


class Records:
    """Two expressions may be one record if they share an identity. A list is any of its items."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._callers: dict[Frame, Ref] = {}
        self._followed: Counter[Call] = Counter()
        self._found: dict[Ref, set[Identity]] = {}
        self._frames: dict[Place, Frame] = {}

    def enter(self, call: Ref, callee: Frame) -> Frame:
        """The callee with this call's own arguments, which a summary's frame may not have."""
        node, frame = call.node, call.frame
        assert isinstance(node, Call) and callee.function and callee.parent
        inner = calls.called_frame(node, frame)
        if inner is None or inner.node is not callee.node:
            function = Callable(callee.function, callee.parent, callee.receiver)
            inner = calls.activation(function, calls.arguments(node, frame), frame) or callee
        self._callers.setdefault(inner, call)
        return inner

    def frame_at(self, place: Place) -> Frame:
        """A place's frame, entered by each call on the way there."""
        if (caller := place.caller) is None:
            return place.frame
        if caller not in self._frames or self._frames[caller].node is not place.frame.node:
            self._frames[caller] = self.enter(self.frame_at(caller).ref(caller.node), place.frame)
        return self._frames[caller]

    def of(self, ref: Ref) -> set[Identity]:
        if ref not in self._found:
            self._found[ref] = set()  # Ends a cycle.
            self._found[ref] = set(self._identities(ref.expression, ref.frame))
        return self._found[ref]

    def of_receiver(self, call: Call, frame: Frame) -> set[Identity]:
        receiver = receiver_of(call)
        if receiver and spelling(receiver) != "super":
            return self.of(frame.ref(receiver))
        return self._self(frame) if receiver or frame.is_ruby else set()

    def with_keys(self, keys: set[Identity]) -> set[Identity]:
        """The records that these may be the keys of: by an attribute, or by a query for them."""
        owners = {each[:-1] for each in keys if each[1:] and each[-1] in self._database.keys}
        return owners | {(*each, _FOUND) for each in keys}

    def _self(self, frame: Frame) -> set[Identity]:
        call = next(filter(None, map(self._callers.get, frame.enclosing())), None)
        if call is None:
            return {_SELF}
        assert isinstance(call.node, Call)
        is_made = isinstance(made := call.value, Instance) and made is frame.receiver
        return self.of_receiver(call.node, call.frame) | ({(call,)} if is_made else set())

    def _identities(self, node: Node, frame: Frame) -> Iterator[Identity]:
        parts: list[Node] = []
        match node:
            case Name(id="self"):
                yield from self._self(frame)
            case Name():
                yield from self._variable(node, frame)
            case Attribute():
                yield from self._attribute(node.owner, node.name, frame)
            case Call():
                yield from self._result(node, frame)
            case Assign():
                parts = [
                    *filter(None, [node.value]),
                    *(e for e in node.targets if type(e) is Attribute),
                ]
            case Operation(operator="index", operands=[owner, Constant(value=str(key))]):
                is_rest = isinstance(owner, Name) and owner.id in frame.parameter_names
                yield (frame.node, key) if is_rest else (frame.ref(node),)
            case Operation(operator="index" | "*" | "**"):
                parts = node.operands[:1]
            case Operation(operator="list" | "dict" | "or" | "do") | Await() | Keyword():
                parts = list(node.children())
            case Branch():
                parts = [*node.then[-1:], *node.orelse[-1:]]
            case Loop() | Try():
                parts = node.body[-1:]
        yield from (each for part in parts for each in self.of(frame.ref(part)))

    def _variable(self, name: Name, frame: Frame) -> Iterator[Identity]:
        scope = next((each for each in frame.enclosing() if each.has_variable(name.id)), None)
        if scope is None:
            yield (frame.node, name.id)
            return
        bindings, is_sure = scope.bindings.reaching(name.id, name.start if scope is frame else END)
        sources = list(scope.bindings.added.get(name.id, ()))
        for binding in bindings:
            yield (scope.node, name.id, binding.start)
            match node := binding.node:
                case Loop():
                    sources.append(node.head)
                case Call():
                    sources += filter(None, [receiver_of(node)])
                case Assign() | Operation():
                    sources.append(node)
        refs = list(map(scope.ref, sources))
        if not is_sure:
            yield (scope.node, name.id)
            refs += _passed(scope, name.id)
        yield from (each for ref in refs for each in self.of(ref))

    def _attribute(self, owner: Node | None, name: str, frame: Frame) -> Iterator[Identity]:
        owners = self.of(frame.ref(owner)) if owner else self._self(frame)
        if name in self._database.same:
            yield from owners
            return
        name = name.removeprefix("@")
        yield from ((*each, name) for each in owners)
        instance = frame.value(owner) if owner else attributes.self_of(frame)
        if isinstance(instance, Instance) and instance.made_with is not None:
            start = attributes.constructor(instance, frame)
            for spelled in (f"self.{name}", f"self.@{name}") if start else ():
                assert start
                for each in start.bindings.attributes.get(spelled, ()):
                    yield from self.of(start.ref(each.value or each))

    def _result(self, call: Call, frame: Frame) -> Iterator[Identity]:
        site, name = frame.ref(call), called_name(call)
        inner = calls.function_frame(call, frame)
        self._followed[call] += 1
        if inner and self._followed[call] <= _MOST_CONTEXTS:
            yield (site,)
            self.enter(site, inner)
            last = inner.node.body[-1:] if inner.is_ruby else []
            for node in (*inner.bindings.returned, *last):
                yield from self.of(inner.ref(node))
        elif name in self._database.same and call.arguments and not receiver_of(call):
            yield from self.of(frame.ref(call.arguments[0]))
        elif call.block and call.block.body and name not in self._database.same:
            yield from ((site,), *self.of(frame.ref(call.block.body[-1])))
        else:
            yield (site,)
            if key := _key_in(call, self._database):
                yield from self.with_keys(self.of(frame.ref(key)))
            if frame.is_ruby and not call.arguments:
                yield from self._attribute(receiver_of(call), name, frame)


def owners_of(values: set[Identity]) -> set[Identity]:
    """What these were taken of, by one attribute or several."""
    return {each[:end] for each in values for end in range(1, len(each))}


def _key_in(query: Call, database: Database) -> Node | None:
    """The key that `find(key)`, `get(pk=key)` or `filter(pk=key).first()` looks for."""
    step: Node | None = query
    while isinstance(step, Call) and called_name(step) in database.finds + database.queries:
        match step.arguments:
            case [Name() | Attribute() | Call() as key] if called_name(step) == "find":
                return key
        for each in () if called_name(step) in database.negations else step.arguments:
            if isinstance(each, Keyword) and each.name in database.keys:
                return each.value
        step = receiver_of(step)
    return None


def _passed(frame: Frame, name: str) -> list[Ref]:
    match passed := frame.passed.get(name):
        case Ref():
            return [passed]
        case Items():
            return passed.refs
        case Table():
            return [ref for _, ref in passed.pairs]
    return []
