"""Ruby's comments. Only a parser can tell them from heredocs, `%w` lists and `#{}`."""

from lint_retry.languages.ruby.parsing import syntax_tree
from lint_retry.model.source import Source


def comment_spans(source: Source) -> list[tuple[int, int]]:
    root, offsets = syntax_tree(source)
    spans = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "comment" and offsets.text(node).startswith("#"):
            spans.append(offsets.span(node))
        pending += node.named_children
    return sorted(spans)
