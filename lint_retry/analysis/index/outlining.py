"""Taking a file's outline from its tree, in one pass."""

from collections.abc import Iterator, Sequence

from lint_retry.model import outline
from lint_retry.model.outline import Outline, term, words_of
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Class,
    Constant,
    Function,
    Import,
    Keyword,
    Name,
    Node,
    Operation,
    Tree,
    With,
    Yield,
    called_name,
    header_of,
    spelling,
)

_MIXERS = ("include", "prepend", "extend")
_LOADERS = ("require", "gem")
_BRINGERS = {*_MIXERS, *_LOADERS}


def outline_of(tree: Tree) -> Outline:
    """Also notes on the tree, and on each definition in it, what that mentions itself."""
    terms: set[str] = set()
    scopes: list[Tree | Function | Class] = [tree]
    for scope in scopes:
        mentions = _mentions(scope, terms, scopes)
        scope.mentions = " ".join(mentions)
        terms |= mentions
    return "\n".join(sorted(terms))


def _mentions(
    scope: Tree | Function | Class, terms: set[str], scopes: list[Tree | Function | Class]
) -> set[str]:
    found = {outline.ASYNC} if isinstance(scope, Function) and scope.is_async else set()
    # A string that stands alone at the top is documentation.
    pending = scope.body[1:] if scope.body[1:] and _is_text(scope.body[0]) else list(scope.body)
    applied: set[str] = set()
    for node in pending:
        # This is the hottest loop of a run, and `match` takes twice as long.
        if type(node) is Name:
            found.add(node.id.removeprefix("::"))
        elif type(node) is Attribute:
            found.add(node.name)
            pending.append(node.owner)
        elif type(node) is Call:
            pending.append(node.callee)
            pending += node.arguments
            if node.block:
                found.add(outline.BLOCK)
                pending += node.block.body
            if node.arguments and type(node.arguments[0]) in (Name, Attribute):
                applied.add(called_name(node.callee if type(node.callee) is Call else node))
            if type(node.callee) is Name and node.callee.id in _BRINGERS:
                terms.update(_brought_in(node.callee.id, node.arguments))
        elif type(node) is Constant:
            if type(node.value) is str:
                found.update(words_of(node.value))
        elif type(node) is Keyword:
            found.add(node.name)
            pending.append(node.value)
        elif type(node) is Operation:
            pending += node.operands
            if node.operator == "global":
                found.add(outline.GLOBAL)
        elif type(node) is Assign:
            pending += node.children()
            if node.annotation:
                pending.append(node.annotation)
            for target in node.targets:
                if type(target) is Name and (target.id[0].isupper() or target.id[0] == "$"):
                    terms.add(term("constant", target.id))
                elif type(target) is Attribute and spelling(target.owner) != "self":
                    terms.add(term("sets", target.name))
        elif type(node) is Function or type(node) is Class:
            found.add(outline.DEFINITION)
            terms.update(_defined(node))
            scopes.append(node)
            pending += header_of(node)
        elif type(node) is Import:
            path = f"{node.module}.{node.member}" if node.member else node.module
            found.update(filter(None, path.split(".")))
            terms.update(() if node.level else _prefixes(path, "."))
        else:
            pending += node.children()
            if type(node) is With:
                found.add(outline.WITH)
            elif type(node) is Yield and isinstance(scope, Function):
                terms.add(term("runs-block", scope.name))
    terms.update(term("applies", each) for each in applied)
    return found


def _is_text(node: Node) -> bool:
    return isinstance(node, Constant) and isinstance(node.value, str)


def _defined(node: Function | Class) -> Iterator[str]:
    if isinstance(node, Class):
        names = [each for each in node.name.split("::") if each]
        yield from (term("constant", each) for each in names)
        yield from (term("defines", each) for each in names[-1:])
        yield from _brought_in("include", node.bases)
    else:
        yield term("defines", node.name)
        if node.is_async:
            yield term("async", node.name)
        if any(each.kind == "&" for each in node.parameters):
            yield term("runs-block", node.name)


def _brought_in(method: str, arguments: Sequence[Node]) -> Iterator[str]:
    for each in arguments:
        if method in _MIXERS and (name := spelling(each)):
            yield term("inherits", name.rpartition(".")[2].lstrip(":"))
        elif method in _LOADERS and isinstance(each, Constant) and "\n" not in str(each.value):
            yield from _prefixes(str(each.value), "/")


def _prefixes(path: str, separator: str) -> Iterator[str]:
    while path:
        yield term("imports", path)
        path = path.rpartition(separator)[0]
