"""Lowering Ruby's patterns."""

from tree_sitter import Node as Syntax

from lint_retry.languages.cases import Cases, compared, either, has_shape, part
from lint_retry.languages.ruby.expressions import ExpressionLowering, parts
from lint_retry.model.source import MAX_DEPTH, PastLimitError
from lint_retry.model.tree import Constant, Name, Node, Operation

_SPLATS = ("splat_parameter", "hash_splat_parameter")
_WRAPPERS = ("as_pattern", "parenthesized_pattern", *_SPLATS)


def admits(value: Node, subject: Node) -> Node:
    return compared(subject, "==" if isinstance(value, Constant) else "===", value)


class PatternLowering(ExpressionLowering):
    def pattern(self, node: Syntax, subject: Node, cases: Cases) -> list[Node]:
        """The tests that must all hold. Its captures are left with `cases`."""
        if node.type == "identifier":
            return self._capture(node, subject, cases)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise PastLimitError.too_deep(self.source.position(self.span(node)[0]))
        if node.type in _WRAPPERS:
            tests = [e for each in parts(node) for e in self.pattern(each, subject, cases)]
        elif node.type == "alternative_pattern":
            ways = [self.pattern(each, subject, cases) for each in parts(node)]
            tests = [either(self.span(node)[0], ways)]
        elif node.type in ("array_pattern", "find_pattern", "hash_pattern"):
            tests = self._collection(node, subject, cases)
        else:
            is_pinned = node.type.endswith("_reference_pattern") and parts(node)
            tests = [admits(self.visit(parts(node)[0] if is_pinned else node), subject)]
        self._depth -= 1
        return tests

    def _capture(self, word: Syntax, value: Node, cases: Cases) -> list[Node]:
        name = self.text(word).strip("\"'")
        self.locals.add(name)
        if name not in ("_", ""):
            cases.capture(Name(*self.span(word), name), value)
        return []

    def _collection(self, node: Syntax, subject: Node, cases: Cases) -> list[Node]:
        owner, items = node.child_by_field_name("class"), parts(node)
        tests = self.pattern(items.pop(0), subject, cases) if owner else []
        tests.append(has_shape(subject, tests[0].end if tests else self.span(node)[0]))
        is_placed = True
        for index, item in enumerate(items):
            is_placed &= item.type not in _SPLATS
            if key := item.child_by_field_name("key"):
                value, inner = part(subject, self.visit(key)), item.child_by_field_name("value")
                tests += (self.pattern if inner else self._capture)(inner or key, value, cases)
            elif item.type != "hash_splat_nil":
                tests += self.pattern(item, part(subject, index if is_placed else None), cases)
        return tests

    def visit_if_guard(self, node: Syntax) -> Node:
        return self.field(node, "condition")

    def visit_unless_guard(self, node: Syntax) -> Node:
        return Operation(*self.span(node), "not", [self.field(node, "condition")])

    def visit_test_pattern(self, node: Syntax) -> Node:
        """`value in pattern`, and `value => pattern`."""
        (start, end), cases = self.span(node), Cases(self.field(node, "value"))
        pattern = node.child_by_field_name("pattern")
        tests = self.pattern(pattern, cases.subject, cases) if pattern else []
        return Operation(start, end, "do", [*cases.setup, cases.test(cases.subject.end, tests)])

    visit_match_pattern = visit_test_pattern
