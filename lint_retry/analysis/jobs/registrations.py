"""The jobs that a file makes by enqueuing or listing functions, which may be another file's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.options import assigned_in, imports
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import class_calls, project_bodies, self_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    Instance,
    Known,
    Ref,
    Table,
    members,
    named_parts,
)
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.schema import Framework, Registration
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.outline import term
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Keyword,
    Name,
    Operation,
    called_name,
    receiver_of,
    spelling,
    walk,
)

Registered = tuple[Ref, Declaration]
"""The expression that names a job's code, and what is said of the job."""


def _words(framework: Framework) -> set[str]:
    """One of these is in every definition that registers a job."""
    words = set(framework.listed_in)
    for entry in framework.registrations:
        words |= {*last_names(entry.calls), *entry.table_keys, *filter(None, [entry.marker])}
    return words


def registrations_in(
    module: Frame, framework: Framework, relays: Collection[str] = ()
) -> Iterator[Registered]:
    """`relays` names the project's functions that register a job which they are given."""
    entries = [each for each in framework.registrations if _holds(each, module)]
    for ref in module.nodes_near({*_words(framework), *relays}):
        node, frame = ref.node, ref.frame
        is_relay = isinstance(node, Call) and calls.original_name(node, frame) in relays
        if is_relay and (relayed := list(_relayed(ref, framework, relays))):
            yield from relayed
            continue
        for entry in entries:
            if isinstance(node, Call) and entry.is_proxy:
                yield from _through_proxy(node, frame, entry, framework)
            elif isinstance(node, Call) and node.arguments:
                called = list(_called(node, frame, entry, framework))
                yield from called or _tabled(ref, entry, framework)
            elif isinstance(node, Operation) and node.operator == "dict":
                yield from _tabled(ref, entry, framework)
        for item in (each for listed in _lists(ref, framework) for each in members(listed)):
            # An entry such as `func(job, timeout=5)` is a registration of its own.
            if not isinstance(item.expression, Call):
                yield item, Declaration(framework, item, {}, defaults=_beside(frame, framework))


def parameter_named(target: Ref) -> str | None:
    node = target.expression
    return node.id if isinstance(node, Name) and node.id in target.frame.parameter_names else None


def _holds(entry: Registration, frame: Frame) -> bool:
    words = entry.only_with
    return not words or bool(frame.world.mentioning(*words, *(term("imports", e) for e in words)))


def _relayed(call: Ref, framework: Framework, relays: Collection[str]) -> Iterator[Registered]:
    """The helper's own registrations, with what this call passes it."""
    assert isinstance(call.node, Call)
    inner = calls.function_frame(call.node, call.frame)
    others = {*relays} - {calls.original_name(call.node, call.frame)}
    ways: dict[Ref, list[Declaration]] = defaultdict(list)
    for target, declaration in registrations_in(inner, framework, others) if inner else ():
        if isinstance(given := target.frame.passed.get(parameter_named(target) or ""), Ref):
            ways[given].append(declaration)
    for given, (first, *rest) in ways.items():
        # Which of several it takes is not followed, so only what they share is known.
        shared = {
            name: ref
            for name, ref in first.options.items()
            if all(name in e.options and e.options[name].value == ref.value for e in rest)
        }
        yield given, replace(first, site=call, options=shared, is_certain=False) if rest else first


def _called(
    call: Call, frame: Frame, entry: Registration, framework: Framework
) -> Iterator[Registered]:
    name = called_name(call)
    keywords = (each for each in call.arguments if isinstance(each, Keyword))
    is_named = matches(name, tuple(last_names(entry.calls)))
    if not is_named and all(each.name != entry.marker for each in keywords):
        return
    path, passed = calls.callee_path(call, frame), calls.arguments(call, frame)
    # The project's own `enqueue`, or one on an object that cannot be found, passes its job on.
    if not frame.catalog.is_library(re.split(r"\W", path)[0]) and not matches(path, entry.calls):
        if name not in framework.enqueue_methods and _is_namesake(call, frame, entry):
            return
        passed.is_open |= not path and entry.function is not None
        path = f"?.{name}"
    target = passed.get(entry.function) if entry.function else frame.ref(call.callee)
    if target and matches(path, entry.calls):
        declaration = _declared(frame.ref(call), passed, path, entry, framework)
        yield target, replace(declaration, only_configures=entry.function is None)


def _is_namesake(call: Call, frame: Frame, entry: Registration) -> bool:
    """The project's own function, which makes no call of that name itself."""
    if not isinstance(function := calls.callee(call, frame), Callable):
        return False
    made = (called_name(each) for each in walk(function.node.body) if isinstance(each, Call))
    return last_names(entry.calls).isdisjoint(made)


def _is_own_method(call: Call, frame: Frame) -> bool:
    """A Ruby method that the project defines, or declares as an attribute."""
    receiver = receiver_of(call)
    owner = frame.value(receiver) if receiver else self_of(frame)
    return isinstance(calls.callee(call, frame), Callable) or any(
        isinstance(name, Constant) and name.value == called_name(call)
        for body in (project_bodies(owner.type) if isinstance(owner, Instance) else ())
        for macro in class_calls(body)
        if called_name(macro) in ("attr_reader", "attr_accessor")
        for name in macro.arguments
    )


def _through_proxy(
    call: Call, frame: Frame, entry: Registration, framework: Framework
) -> Iterator[Registered]:
    proxy = receiver_of(call)
    if isinstance(proxy, Name) and proxy.id not in frame.bindings.names:
        proxy = Call(proxy.start, proxy.end, proxy, [])
    if not (isinstance(proxy, Call) and matches(path := f"?.{called_name(proxy)}", entry.calls)):
        return
    if not _is_own_method(proxy, frame):
        owner = receiver_of(proxy) or Name(proxy.start, proxy.start, "self")
        method = frame.ref(Attribute(call.start, call.callee.end, owner, _sent_name(call, frame)))
        passed = calls.arguments(proxy, frame)
        # The options may also be written as a hash, after the time.
        for table in passed.positional[called_name(proxy).endswith(("_for", "_until")) :]:
            passed.keywords |= named_parts(table.value)
            passed.is_open |= not isinstance(table.value, Table) or table.value.is_open
        yield (
            method,
            _declared(frame.ref(call), passed, f"{framework.name}{path[1:]}", entry, framework),
        )


def _sent_name(call: Call, frame: Frame) -> str:
    """Ruby's `send` runs the method that its argument names. Empty if that is not known."""
    if (name := called_name(call)) not in ("send", "public_send") or not call.arguments:
        return name
    named = frame.value(call.arguments[0])
    return str(named.value) if isinstance(named, Known) else ""


def _tabled(table: Ref, entry: Registration, framework: Framework) -> Iterator[Registered]:
    """Its parts are passed on, as are the keywords of a call that only keeps them."""
    node, frame = table.node, table.frame
    if not (entry.function and entry.table_keys):
        return
    if isinstance(node, Call):
        passed = Arguments([], calls.arguments(node, frame).keywords, is_open=True)
    else:
        passed = Arguments([], named_parts(table.value))
    if (target := passed.get(entry.function)) and not passed.keywords.keys().isdisjoint(
        entry.table_keys
    ):
        yield target, _declared(table, passed, entry.calls[0], entry, framework)


def _declared(
    site: Ref, passed: Arguments, path: str, entry: Registration, framework: Framework
) -> Declaration:
    given = dict(passed.keywords)
    is_open = passed.is_open
    if table := given.get(entry.option_table or ""):
        given |= named_parts(table.value)
        is_open |= not isinstance(table.value, Table) or table.value.is_open
    options = {name: ref for name, ref in given.items() if name in (entry.options or (name,))}
    defaults = _beside(site.frame, framework) | {
        name: site.frame.ref(Constant(site.node.start, site.node.end, value))
        for name, value in entry.defaults.items()
    }
    return Declaration(framework, site, options, not is_open, defaults=defaults, path=path)


def _lists(ref: Ref, framework: Framework) -> list[Ref]:
    """The lists of jobs that a node sets, as a class's attribute, a keyword or a key."""
    names, frame = framework.listed_in, ref.frame
    match node := ref.node:
        case Assign() if spelling(node.targets[0]) in names and not frame.function:
            rivals = (each for each in frame.catalog.frameworks if each.listed_in)
            is_its = _imports(frame, framework) or not any(_imports(frame, e) for e in rivals)
            return [ref] if is_its else []
        case Keyword() if node.name in names and _imports(frame, framework):
            return [ref]
        case Operation(operator="dict") if names and _imports(frame, framework):
            return [value for key, value in named_parts(ref.value).items() if key in names]
    return []


def _imports(frame: Frame, framework: Framework) -> bool:
    return imports(frame, *framework.modules)


def _beside(frame: Frame, framework: Framework) -> dict[str, Ref]:
    """The other settings of the class that lists a worker's jobs."""
    is_settings = not frame.function and frame.bindings.names.keys() & framework.listed_in
    return assigned_in(frame) if is_settings and frame.parent else {}
