"""Ruby's comments. Only a parser can tell them from heredocs, `%w` lists and `#{}`."""

from lint_retry.languages.ruby.grammar import root_of
from lint_retry.languages.ruby.offsets import Offsets


def comment_spans(text: str) -> list[tuple[int, int]]:
    """With those between `=begin` and `=end`."""
    offsets = Offsets(text)
    spans = []
    pending = [root_of(offsets)]
    while pending:
        node = pending.pop()
        if node.type == "comment":
            spans.append(offsets.span(node))
        pending += node.named_children
    return sorted(spans)
