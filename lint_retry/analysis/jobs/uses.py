"""The places that call, send, schedule or name a job."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from msgspec import Struct

from lint_retry.analysis.mentions import (
    Mention,
    files_mentioning,
    full_names,
    mentions,
    mentions_of_alias,
    parent_of,
    refers_to,
)
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Constant,
    Function,
    Import,
)

_FEW_FILES = 20
_NAME_TAKERS = ("task", "send_task", "signature")


class JobUse(Struct, frozen=True):
    around: Mention
    is_sure: bool = True
    """False for something of the job's name that could not be resolved."""

    @property
    def chain(self) -> list[Ref]:
        """The attributes and calls that follow the name, as in `Job.set(...).perform_later`."""
        found = []
        for inner, outer in pairwise(self.around):
            node = outer.node
            if inner.node is not (getattr(node, "callee", None) or getattr(node, "owner", None)):
                break
            found.append(outer)
        return found

    @property
    def methods(self) -> list[str]:
        return [each.node.name for each in self.chain if isinstance(each.node, Attribute)]

    @property
    def is_called(self) -> bool:
        return any(isinstance(each.node, Call) for each in self.chain)


def body_of(home: Ref) -> Frame | None:
    """The frame of the function or class that makes a job."""
    return home.frame.child(home.node) if isinstance(home.node, Function | Class) else None


def names_of(home: Ref, given: Ref | None) -> set[str]:
    """The strings by which a job can be sent. `given` is the option that names it."""
    body = body_of(home)
    if body is None:
        return set()
    if given and isinstance(given.value, Known):
        return {str(given.value.value)}
    return {body.qualified_name, *full_names(body.qualified_name, body)}


def uses_of(home: Ref, given: Ref | None = None, *words: str) -> Iterator[JobUse]:
    """`words` narrows the search to the files that have them all."""
    body, names = body_of(home), names_of(home, given)
    if body is None:
        return
    own = last_name(body.qualified_name.replace("#", "."))
    for word in sorted({own, *(e if " " in e else re.split(r"\W", e)[-1] for e in names)} - {""}):
        for around in mentions(word, _files_with(word, words, body), body):
            if around[0].node is not (given and given.expression):
                yield from _uses(around, body, names)


def _files_with(word: str, others: tuple[str, ...], body: Frame) -> list[str]:
    if " " not in word:
        return _near(files_mentioning(body, word, *others), body)
    # The index has no phrases, but it has the keys and calls that take a job's name.
    return sorted({path for e in _NAME_TAKERS for path in files_mentioning(body, e, *others)})


def _near(paths: list[str], body: Frame) -> list[str]:
    """Many modules have a `run`. Another file reaches this one's by its module or its package."""
    if len(paths) <= _FEW_FILES or body.is_ruby:
        return paths
    path = PurePosixPath(body.source.path)
    near = {each for word in (path.stem, path.parent.name) for each in files_mentioning(body, word)}
    return [each for each in paths if each in near or each == body.source.path]


def _uses(around: Mention, body: Frame, names: set[str]) -> Iterator[JobUse]:
    ref, outer = around[0], parent_of(around)
    if isinstance(ref.node, Constant):
        if is_named_in(str(ref.node.value), names, body) and not _is_docstring(around):
            yield JobUse(around)
    elif isinstance(outer, Assign) and isinstance(outer.value, Import):
        for each in mentions_of_alias(outer, outer.value.member or "", ref.frame.module):
            if refers_to(around[1], body.node):
                yield JobUse(each)
    elif not (isinstance(outer, Class) and ref.node in outer.bases):
        is_the_job = refers_to(ref, body.node)
        if is_the_job or (is_the_job is None and isinstance(ref.node, Attribute)):
            yield JobUse(around, is_sure=bool(is_the_job))


def is_named_in(text: str, names: set[str], frame: Frame) -> bool:
    """A method may follow the name: `"PruneJob.perform_later"`, or `"shop.tasks:prune.send"`."""
    if frame.is_ruby:
        return text.removeprefix("::").partition(".")[0] in names
    module, _, member = text.partition(":")
    return text in names or f"{module}.{member.partition('.')[0]}" in names


def _is_docstring(around: Mention) -> bool:
    return not around[1:] or around[0].node in getattr(around[1].node, "body", ())
