"""An application's settings, wherever and however it writes them.

A setting is named by the end of the path that leads to it. Each of these sets `conf.a.b`:
`app.conf.a.b = 1`, `conf["a"] = {"b": 1}`, `conf.update(a={"b": 1})`, Ruby's
`conf { |c| c.a[:b] = 1 }` and `chain.add(conf::a, b: 1)`, and `b` under `a` in `config/conf.yml`.
`*` stands for any one name.
"""

from collections.abc import Iterator
from itertools import pairwise
from posixpath import join

from msgspec import Struct

from lint_retry.analysis.index.environments import in_production
from lint_retry.analysis.index.modules import folders_above
from lint_retry.analysis.jobs.documents import (
    files_in,
    is_for_other_environment,
    lowercase_words,
    unknown_at,
    yaml_module,
)
from lint_retry.analysis.mentions import Mention, files_mentioning, mentions, mentions_in, parent_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Known, Ref, Table, named_parts
from lint_retry.model.shapes import shape_of
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Class,
    Constant,
    Import,
    Keyword,
    Name,
    Node,
    Operation,
    called_name,
)

_PRODUCTION = {"prod", "production"}
_MERGERS = ("update", "merge", "merge!", "from_mapping")


class _Found(Struct, frozen=True):
    ref: Ref
    path: tuple[str, ...]
    rank: tuple[int, bool, bool]
    is_conditional: bool


def settings(frame: Frame, *names: str) -> list[Ref]:
    """The values that a setting may have in production, for the code in a frame's file."""

    def find() -> list[Ref]:
        found = [each for name in names for each in _written(name.split("."), frame)]
        best = max((each.rank for each in found), default=None)
        # In one file, a value replaces those before it, unless it is set on a condition.
        last: dict[tuple[str, ...], list[Ref]] = {}
        for each in sorted(found, key=lambda each: each.ref.node.start):
            if each.rank == best:
                key = (each.ref.frame.source.path, *each.path)
                last[key] = [*(last.get(key, ()) if each.is_conditional else ()), each.ref]
        return [ref for key in sorted(last) for ref in last[key]]

    return frame.world.remember(("settings", names, frame.source.path), find)


def setting(frame: Frame, *names: str) -> Ref | None:
    """Where any of these names is set. If it is set in ways that differ, its value is unknown."""
    first = next(iter(found := settings(frame, *names)), None)
    if first is None or all(_are_equal(first, each) for each in found[1:]):
        return first
    return unknown_at(first)


def stray_settings(frame: Frame, *names: str) -> Iterator[Ref]:
    """Where a setting may be given in a form that `settings` does not read."""
    paths = [each.split(".") for each in names]
    for name in paths:
        for around in _candidates(name, frame):
            ref, path = _entry(around)
            is_read = ref and around[0].frame.source.path.endswith(
                (".py", ".rb", f"/{name[0]}.yml")
            )
            is_read = is_read and any(_is_named(path, each) for each in paths)
            is_written = ref or isinstance(around[0].node, Constant)
            if is_written and not is_read and _is_for_production(around, path):
                yield around[0]
        yield from (each.ref for each in _tables(name, frame) if _is_computed_table(each.ref))


def _tables(name: list[str], frame: Frame) -> Iterator[_Found]:
    """What a setting may be a key of. A name in mixed case is a class's, and in every job."""
    if name[1:] and (name[-2].islower() or name[-2].isupper()):
        paths = _files_with(name[:-1], frame)
        if frame.is_ruby and not name[2:]:
            # The table may be named for its library, which any job may require.
            setters = frame.world.files_where("sets", name[0])
            paths = [each for each in paths if _is_configuration(each) or each in setters]
        yield from _at(name[:-1], paths, frame)


def _files_with(name: list[str], frame: Frame) -> list[str]:
    return files_mentioning(frame, *(each for each in name if each != "*"))


def _is_configuration(path: str) -> bool:
    return "config" in path.split("/")


def _is_computed_table(ref: Ref) -> bool:
    if not isinstance(ref.node, Assign) or isinstance(ref.node.value, Import):
        return False
    value = ref.value
    return value.is_open if isinstance(value, Table) else isinstance(value, External | None)


def _candidates(name: list[str], frame: Frame) -> Iterator[Mention]:
    """A setting's last name, in the files that have all of its names and may configure it."""
    paths = _files_with(name, frame)
    if frame.is_ruby:
        paths = list(filter(_is_configuration, paths))
        for folder in folders_above(frame.source.path) if name[0].islower() else ():
            for path in files_in(join(folder, "config"), [f"*{name[0]}*.y*ml"], frame.world, 1):
                if document := yaml_module(path, frame):
                    yield from mentions_in(name[-1], document)
    yield from mentions(name[-1], paths, frame)


def _are_equal(one: Ref, other: Ref) -> bool:
    if isinstance(one.value, Known):
        return one.value == other.value
    return shape_of(one.node) == shape_of(other.node)


def _written(name: list[str], frame: Frame) -> Iterator[_Found]:
    found = list(_at(name, _files_with(name, frame), frame))
    yield from found
    # The last name may be a key of a table that is built elsewhere.
    for table in () if found else _tables(name, frame):
        if ref := named_parts(table.ref.value).get(name[-1]):
            yield _Found(ref, table.path, table.rank, table.is_conditional)


def _at(name: list[str], paths: list[str], frame: Frame) -> Iterator[_Found]:
    places = list(mentions(name[-1], paths, frame))
    if (
        frame.is_ruby
        and name[0].islower()
        and (document := yaml_module(f"config/{name[0]}.yml", frame))
    ):
        places += mentions_in(name[-1], document)
    for around in places:
        ref, path = _entry(around)
        environment = _environment(around, path)
        if ref and _is_named(path, name) and _is_for_production(around, path):
            shared = {*folders_above(frame.source.path)} & {*folders_above(ref.frame.source.path)}
            rank = (
                len(shared),
                bool(lowercase_words(environment) & _PRODUCTION),
                not ref.frame.function,
            )
            is_conditional = any(_is_undecided(each.node) for each in around)
            yield _Found(ref, _end_of(path, len(name)), rank, is_conditional)


def _end_of(path: list[str], length: int) -> tuple[str, ...]:
    return tuple(each for each in path if each not in _PRODUCTION)[-length:]


def _is_named(path: list[str], name: list[str]) -> bool:
    end = _end_of(path, len(name))
    return len(end) == len(name) and all(a in (b, "*") for a, b in zip(name, end, strict=True))


def _is_for_production(around: Mention, path: list[str]) -> bool:
    return not (is_for_other_environment(_environment(around, path)) or _is_skipped(around))


def _environment(around: Mention, path: list[str]) -> str:
    """What may say where a setting holds: the name of its file, class or YAML section."""
    folder, _, file = around[0].frame.source.path.rpartition("/")
    if folder.endswith("environments") and not file.startswith("production"):
        return "development"
    classes = [each.node.name for each in around if isinstance(each.node, Class)]
    return " ".join((file, *classes, *(path[1:2] if file.endswith(".yml") else ())))


def _is_undecided(node: Node) -> bool:
    return isinstance(node, Branch) and in_production(node.test) is None


def _is_skipped(around: Mention) -> bool:
    return any(
        inner.node in {True: node.orelse, False: node.then, None: []}[in_production(node.test)]
        for inner, outer in pairwise(around)
        if isinstance(node := outer.node, Branch)
    )


def _entry(around: Mention) -> tuple[Ref | None, list[str]]:
    """What a mention sets, if it is a keyword, a key, the end of a target, or a call."""
    ref, outer = around[0], parent_of(around)
    if isinstance(ref.node, Keyword):
        return ref, [*_holder(around[1:]), ref.node.name]
    if isinstance(outer, Operation) and outer.operator == "dict":
        index = outer.operands.index(ref.node)
        value = None if index % 2 else ref.frame.ref(outer.operands[index + 1])
        return value, [*_holder(around[1:]), *_names(ref.node, ref.frame)]
    for target, statement in pairwise(around[:3]):
        is_end = target is ref or (isinstance(outer, Operation) and ref.node is outer.operands[-1])
        if is_end and isinstance(statement.node, Assign) and target.node in statement.node.targets:
            is_local = isinstance(target.node, Name) and ref.frame.function
            return None if is_local else statement, _names(target.node, ref.frame)
    if isinstance(outer, Call) and called_name(outer) == "try" and ref.node in outer.arguments[:1]:
        return unknown_at(ref), [*_names(outer, ref.frame)[:-1], *_names(ref.node, ref.frame)]
    if isinstance(outer, Call) and outer.callee is ref.node:
        is_read = ref.frame.is_ruby and not called_name(outer).endswith("!") and not outer.arguments
        return None if is_read else around[1], _names(outer, ref.frame)
    return None, []


def _holder(around: Mention) -> list[str]:
    """The path of a call or a table."""
    node, frame = around[0].node, around[0].frame
    if isinstance(node, Call) and frame.is_ruby and called_name(node) == "add" and node.arguments:
        return _names(node.arguments[0], frame)  # A chain of middleware builds the class with them.
    if isinstance(node, Call) and called_name(node) != "dict":
        return _names(node, frame)[: -1 if called_name(node) in _MERGERS else None]
    match outer := parent_of(around):
        case Assign():
            return _names(outer.targets[0], frame)
        case Keyword():
            return [*_holder(around[2:]), outer.name]
        case Operation(operator="dict"):
            key = outer.operands[outer.operands.index(node) - 1]
            return [*_holder(around[1:]), *(_names(key, frame) or ["?"])]
        case Call():
            return _holder(around[1:])
    return []


def _names(node: Node, frame: Frame, *, is_owner: bool = False) -> list[str]:
    match node:
        case Name():
            maker = _maker(node, frame) if is_owner else None
            return _names(maker, frame) if maker else [node.id.lstrip(":")]
        case Attribute():
            return [*_names(node.owner, frame, is_owner=True), node.name]
        case Call():
            return _names(node.callee, frame)
        case Operation(operator="index", operands=[owner, key]):
            return [*_names(owner, frame, is_owner=True), *_names(key, frame)[-1:]]
        case Constant(value=str(text)):
            return [text]
    return []


def _maker(name: Name, frame: Frame) -> Call | None:
    """The call that a variable stands for, as its result or as the parameter of its block."""
    for binding in frame.bindings.reaching(name.id, name.start)[0][:1]:
        node = binding.node.value if isinstance(binding.node, Assign) else binding.node
        if isinstance(node, Call) and node.start < name.start:
            return node
    return None
