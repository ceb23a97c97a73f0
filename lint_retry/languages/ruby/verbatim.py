"""The parts of a Ruby file whose lines an edit must leave as they are."""

from functools import lru_cache

from lint_retry.model.source import Source
from lint_retry.model.tree import Node

_KINDS = ("heredoc_body", "comment", "string", "regex", "subshell", "delimited_symbol")


@lru_cache(maxsize=1)
def _parts(source: Source) -> dict[str, list[tuple[int, int]]]:
    from lint_retry.languages.ruby.parsing import syntax_tree

    root, offsets = syntax_tree(source)
    found: dict[str, list[tuple[int, int]]] = {kind: [] for kind in _KINDS}
    pending = [root]
    while pending:
        node = pending.pop()
        start, end = offsets.span(node)
        if "\n" not in source.text[start:end]:
            continue
        if node.type in found:
            found[node.type].append((start, end))
        else:
            pending += reversed(node.named_children)
    return found


def verbatim(source: Source) -> list[tuple[int, int]]:
    """Literals of several lines, and `=begin` comments. Each range starts before its first line."""
    return [(start - 1, end) for ranges in _parts(source).values() for start, end in ranges]


def last_line_end(source: Source, offset: int) -> int:
    """The end of a line, or of the heredocs that it opens."""
    end = source.line_end(offset)
    for start, body_end in _parts(source)["heredoc_body"]:
        end = source.line_end(body_end) if start <= end + 1 and end < body_end else end
    return end


def has_heredoc(source: Source, node: Node) -> bool:
    start, end = node.start, source.line_end(node.end)
    return any(start <= each <= end for each, _ in _parts(source)["heredoc_body"])
