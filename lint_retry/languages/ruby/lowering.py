"""Lowering Ruby's calls, definitions and control flow."""

from collections.abc import Sequence
from typing import Literal

from tree_sitter import Node as Syntax

from lint_retry.languages.cases import Cases, joined
from lint_retry.languages.ruby.expressions import parts
from lint_retry.languages.ruby.forwarding import SPLATS, passed_on, splat
from lint_retry.languages.ruby.patterns import PatternLowering, admits
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Class,
    Function,
    Handler,
    Jump,
    Keyword,
    Loop,
    Name,
    Node,
    Operation,
    Parameter,
    Raise,
    Try,
    Yield,
    spelling,
    walk,
)

_JUMPS: dict[str, Literal["return", "break", "continue", "retry"]] = {
    "return": "return",
    "break": "break",
    "next": "continue",
    "retry": "retry",
}
_PARAMETER_KINDS: dict[str, Literal["keyword", "*", "**", "&"]] = {
    "keyword_parameter": "keyword",
    "splat_parameter": "*",
    "hash_splat_parameter": "**",
    "block_parameter": "&",
}
_SEQUENCES = {"program", "body_statement", "block_body", "begin", "then", "else", "ensure", "do"}
_RAISES = {"raise", "fail"}
_CLASS_MAKERS = {"Class.new", "Struct.new", "Data.define"}
_IMPLICIT_PARAMETERS = {"it": 1, **{f"_{number}": number for number in range(1, 10)}}


class Lowering(PatternLowering):
    _implicit: set[str] | None = None
    """Which of `it`, `_1` and so on this block has used. None where they are ordinary words."""
    _method_parameters: Sequence[Parameter] = ()

    def body(self, node: Syntax | None) -> list[Node]:
        """A sequence of statements. Its `rescue`, `else` and `ensure` are siblings of them."""
        if node is None:
            return []
        if node.type not in _SEQUENCES and not node.is_error:
            return [self.visit(node)]
        body: list[Node] = []
        handlers: list[Handler] = []
        clauses: dict[str, list[Node]] = {}
        for child in parts(node):
            if (kind := child.type) == "rescue":
                handlers.append(self._handler(child))
            elif kind in ("else", "ensure"):
                clauses[kind] = self.body(child)
            else:
                body.append(self.visit(child))
        if not handlers and not clauses:
            return body
        orelse, final = clauses.get("else", []), clauses.get("ensure", [])
        return [Try(*self.span(node), body, handlers, orelse, final)]

    def _part(self, node: Syntax, name: str) -> list[Node]:
        return self.body(node.child_by_field_name(name))

    def visit_begin(self, node: Syntax) -> Node:
        body = self.body(node)
        is_try = len(body) == 1 and isinstance(body[0], Try)
        return body[0] if is_try else Operation(*self.span(node), "do", body)

    def visit_parenthesized_statements(self, node: Syntax) -> Node:
        return self.operation(node, "do")

    def _handler(self, node: Syntax) -> Handler:
        classes = node.child_by_field_name("exceptions")
        variable = node.child_by_field_name("variable")
        names = [self.target(each) for each in parts(variable)]
        return Handler(
            *self.span(node),
            self.span(variable or classes or node.children[0])[1],
            [self.visit(each) for each in parts(classes)],
            names[0].id if names and isinstance(names[0], Name) else None,
            self._part(node, "body"),
        )

    def visit_rescue_modifier(self, node: Syntax) -> Node:
        start, end = self.span(node)
        keyword = next((each for each in node.children if each.type == "rescue"), node)
        body, fallback = self._part(node, "body"), self._part(node, "handler")
        at, header_end = self.span(keyword)
        return Try(
            start, end, body, [Handler(at, end, header_end, [], None, fallback, "modifier")], [], []
        )

    def visit_if(self, node: Syntax) -> Node:
        then = self._part(node, "body")
        test = self.field(node, "condition")
        then, orelse = then or self._part(node, "consequence"), self._part(node, "alternative")
        if node.type.startswith("unless"):
            test = Operation(test.start, test.end, "not", [test])
        return Branch(*self.span(node), test, then, orelse)

    visit_unless = visit_elsif = visit_conditional = visit_if
    visit_if_modifier = visit_unless_modifier = visit_if

    def visit_case(self, node: Syntax) -> Node:
        start, end = self.span(node)
        subject = next(iter(self._part(node, "value")), None)
        cases, otherwise = Cases(subject), list[Node]()
        if node.type == "case_match":
            otherwise = [Raise(end - len("end"), end, Name(end, end, "NoMatchingPatternError"))]
        for child in parts(node):
            at, patterns = self.span(child)[0], child.children_by_field_name("pattern")
            if child.type == "else":
                otherwise = self.body(child)
            elif child.type == "when" and patterns:
                tests = [self.visit(value) for each in patterns for value in parts(each) or [each]]
                tests = [admits(each, cases.subject) for each in tests] if subject else tests
                cases.add(at, joined("or", tests), self._part(child, "body"))
            elif child.type == "in_clause" and patterns:
                tests = self.pattern(patterns[0], cases.subject, cases)
                guard = next(iter(self._part(child, "guard")), None)
                cases.add(at, cases.test(at, tests, guard), self._part(child, "body"))
        return cases.lowered(start, end, otherwise)

    visit_case_match = visit_case

    def visit_while(self, node: Syntax) -> Node:
        head = self.field(node, "condition")
        if node.type.startswith("until"):
            head = Operation(head.start, head.end, "not", [head])
        return Loop(*self.span(node), None, head, self._part(node, "body"))

    visit_until = visit_while_modifier = visit_until_modifier = visit_while

    def visit_for(self, node: Syntax) -> Node:
        target = self.target(node.child_by_field_name("pattern") or node.children[0])
        head = self.visit([node.children[0], *parts(node.child_by_field_name("value"))][-1])
        return Loop(*self.span(node), target, head, self._part(node, "body"))

    def _jump_values(self, node: Syntax) -> list[Node]:
        return self._arguments(next(iter(parts(node)), None))

    def visit_return(self, node: Syntax) -> Node:
        start, end = self.span(node)
        values = self._jump_values(node)
        if len(values) > 1:
            values = [Operation(values[0].start, end, "list", values)]
        return Jump(start, end, _JUMPS[node.type], values[0] if values else None)

    visit_break = visit_next = visit_retry = visit_return

    def visit_yield(self, node: Syntax) -> Node:
        return Yield(*self.span(node), self._jump_values(node))

    def visit_identifier(self, node: Syntax) -> Node:
        start, end = self.span(node)
        word = self._text[start:end]
        if word in self.locals:
            return Name(start, end, word)
        if word in _IMPLICIT_PARAMETERS and self._implicit is not None:
            self._implicit.add(word)
            return Name(start, end, word)
        if word in _RAISES:
            return Raise(start, end, None)
        return Call(start, end, Name(start, end, word), [])

    def visit_super(self, node: Syntax) -> Node:
        start, end = self.span(node)
        return Call(start, end, Name(start, end, "super"), passed_on(self._method_parameters, end))

    def visit_call(self, node: Syntax) -> Node:
        start, end = self.span(node)
        receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        listed = node.child_by_field_name("arguments")
        # `a.(b)` has no name. Its callee must not reach over the arguments and the block.
        name_start, name_end = self.span(method) if method else (self.span(listed or node)[0],) * 2
        name, owner = self._text[name_start:name_end] or "call", receiver and self.visit(receiver)
        if owner is None or (type(owner) is Name and owner.id == "Kernel"):
            callee: Node = Name(start, name_end, name)
        else:
            callee = Attribute(start, name_end, owner, name)
        arguments = self._arguments(listed) if listed else []
        if not listed and method and method.type == "super":
            arguments = passed_on(self._method_parameters, name_end)
        if name in _RAISES and isinstance(callee, Name):
            return Raise(start, end, arguments[0] if arguments else None, arguments[1:])
        block = node.child_by_field_name("block")
        return Call(start, end, callee, arguments, block and self._function(block, "block"))

    def _arguments(self, node: Syntax | None) -> list[Node]:
        lowered: list[Node] = []
        rockets: list[Syntax] = []
        for child in parts(node):
            kind = child.type
            key = child.child_by_field_name("key") if kind == "pair" else None
            if key and key.type in ("hash_key_symbol", "simple_symbol"):
                name = self.text(key).removeprefix(":")
                lowered.append(Keyword(*self.span(child), name, self.pair_value(child)))
            elif key:
                rockets.append(child)
            elif kind == "forward_argument":
                lowered += (splat(*self.span(child), each, each) for each in SPLATS)
            elif kind == "block_argument":
                start, end = self.span(child)
                passed = [self.visit(each) for each in parts(child) if self.text(each)]
                lowered.append(Keyword(start, end, "&", Operation(start, end, "do", passed)))
            else:
                lowered.append(self.visit(child))
        if rockets:
            start, end = self.span(rockets[0])[0], self.span(rockets[-1])[1]
            lowered.append(self.pairs(start, end, rockets))
        return lowered

    def _function(self, node: Syntax, kind: Literal["def", "lambda", "block"]) -> Function:
        (start, end), outer = self.span(node), (self.locals, self._implicit)
        listed = node.child_by_field_name("parameters")
        self.locals = set() if kind == "def" else set(self.locals)
        self._implicit = implicit = None if kind == "def" or listed else set[str]()
        parameters = [each for written in parts(listed) for each in self._parameters(written)]
        around = self._method_parameters
        self._method_parameters = parameters if kind == "def" else around
        holder = node.child_by_field_name("body") if kind == "lambda" else node
        body = self._part(holder or node, "body")
        (self.locals, self._implicit), self._method_parameters = outer, around
        if implicit:
            count = max(_IMPLICIT_PARAMETERS[each] for each in implicit)
            names = ["it"] if "it" in implicit else [f"_{each + 1}" for each in range(count)]
            parameters = [Parameter(start, start, each) for each in names]
        name = self.text(node.child_by_field_name("name")) or kind
        is_static = node.type == "singleton_method"
        return Function(start, end, name, kind, parameters, body, is_static=is_static)

    def _parameters(self, node: Syntax) -> list[Parameter]:
        if node.type == "forward_parameter":
            return [Parameter(*self.span(node), each, each) for each in SPLATS]
        name = self.text(node.child_by_field_name("name") or node)
        self.locals.update(self.text(each) for each in parts(node) if each.type == "identifier")
        self.locals.add(name)
        default = next(iter(self._part(node, "value")), None)
        start, end = self.span(node)
        return [Parameter(start, end, name, _PARAMETER_KINDS.get(node.type, "plain"), default)]

    def visit_method(self, node: Syntax) -> Node:
        return self._function(node, "def")

    visit_singleton_method = visit_method

    def visit_lambda(self, node: Syntax) -> Node:
        return self._function(node, "lambda")

    def visit_class(self, node: Syntax) -> Node:
        bases = [self.visit(each) for each in parts(node.child_by_field_name("superclass"))]
        name = self.text(node.child_by_field_name("name"))
        return Class(*self.span(node), name, bases, self._class_body(node))

    visit_module = visit_class

    def visit_assignment(self, node: Syntax) -> Node:
        """`Job = Struct.new(:id) do ... end` is `class Job < Struct.new(:id)`."""
        assignment = super().visit_assignment(node)
        match assignment:
            case Assign(targets=[target], value=Call(block=Function() as block) as call):
                maker = spelling(call).lstrip(":")
                if maker in _CLASS_MAKERS and spelling(target).lstrip(":")[:1].isupper():
                    base = Call(call.start, block.start, call.callee, call.arguments)
                    bases: list[Node] = call.arguments if maker == "Class.new" else [base]
                    name = self._text[target.start : target.end]
                    return Class(assignment.start, assignment.end, name, bases, block.body)
        return assignment

    def _class_body(self, node: Syntax) -> list[Node]:
        outer, self.locals, self._implicit = (self.locals, self._implicit), set(), None
        body = self._part(node, "body")
        self.locals, self._implicit = outer
        return body

    def visit_singleton_class(self, node: Syntax) -> Node:
        body = self._class_body(node)
        for each in walk(body):
            if isinstance(each, Function) and each.kind == "def":
                each.is_static = True
        return Operation(*self.span(node), "do", body)
