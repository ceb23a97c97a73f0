"""Lowering the patterns of a `match`, for both readers."""

import ast

from lint_retry.languages.cases import Cases, compared, either, has_shape, part
from lint_retry.languages.python.expressions import ExpressionLowering
from lint_retry.languages.python.offsets import line_starts
from lint_retry.model.source import Source
from lint_retry.model.tree import Attribute, Constant, Name, Node

_BEFORE_PATTERN = "match _:\n case "


class PatternLowering(ExpressionLowering):
    def pattern(self, node: ast.pattern, subject: Node, cases: Cases) -> list[Node]:
        """The tests that must all hold. Its captures are left with `cases`."""
        start, end = self.start_of(node), self.end_of(node)
        tests: list[Node] = []
        match node:
            case ast.MatchValue():
                tests = [compared(subject, "==", self.visit(node.value))]
            case ast.MatchSingleton():
                tests = [compared(subject, "is", Constant(start, end, node.value))]
            case ast.MatchOr():
                tests = [either(start, [self.pattern(e, subject, cases) for e in node.patterns])]
            case ast.MatchAs() | ast.MatchStar():
                if isinstance(node, ast.MatchAs) and node.pattern:
                    tests = self.pattern(node.pattern, subject, cases)
                if node.name:
                    cases.capture(Name(end - len(node.name), end, node.name), subject)
            case ast.MatchSequence():
                tests, is_placed = [has_shape(subject, start)], True
                for index, each in enumerate(node.patterns):
                    is_placed &= not isinstance(each, ast.MatchStar)
                    tests += self.pattern(each, part(subject, index if is_placed else None), cases)
            case ast.MatchMapping():
                tests = [has_shape(subject, start)]
                for key, each in zip(self.each(node.keys), node.patterns, strict=True):
                    tests.append(compared(subject, "in", key))
                    tests += self.pattern(each, part(subject, key), cases)
                if node.rest:
                    cases.capture(Name(end, end, node.rest), part(subject))
            case ast.MatchClass():
                tests = [compared(subject, "===", self.visit(node.cls))]
                for each in node.patterns:
                    tests += self.pattern(each, part(subject), cases)
                for name, each in zip(node.kwd_attrs, node.kwd_patterns, strict=True):
                    attribute = Attribute(subject.start, subject.end, subject, name)
                    tests += self.pattern(each, attribute, cases)
        return tests


def written_pattern(source: Source, start: int, end: int, cases: Cases) -> list[Node]:
    """Patterns have no newer syntax, so `ast` can read one where it cannot read the file."""
    statement = f"{_BEFORE_PATTERN}{source.text[start:end]}: pass"
    [match] = ast.parse(statement).body
    assert isinstance(match, ast.Match)
    lowering = PatternLowering(source, line_starts(statement, start - len(_BEFORE_PATTERN)))
    return lowering.pattern(match.cases[0].pattern, cases.subject, cases)
