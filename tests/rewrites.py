"""Changes to a file that leave its meaning alone. Each takes a name, the bytes and a Random."""

import ast
import re

import tree_sitter_ruby
from tree_sitter import Language, Parser

# Each would change a finding if it were code.
_COMMENTS = (
    "raise",
    "raise self.retry(exc=error)",
    "except Exception: pass",
    "rescue => e",
    "sidekiq_options retry: false",
    "lock.release()",
    "end )]} \"' 😀",
    "TODO: monkey.patch_all(), then patch_psycopg() and init_gevent()",
    "TODO: socket.setdefaulttimeout(5), task_time_limit, task_annotations",
    "TODO: SimpleRetryMiddleware",
    "TODO: include Falcon::Environment::Rack",
)
# A `with` on a name that says so counts as a lock.
_TELLING_NAME = re.compile("lock|mutex", re.IGNORECASE)
_RUBY_PARAMETERS = ("method_parameters", "keyword_parameter", "optional_parameter")


def _ruby_nodes(root):
    yield root
    for child in root.children:
        yield from _ruby_nodes(child)


def _parse_ruby(data):
    return Parser(Language(tree_sitter_ruby.language())).parse(data).root_node


def _free_rows(name, data):
    """The rows, from 0, that no string runs into and that continue no line."""
    if name.endswith(".py"):
        nodes = [n for n in ast.walk(ast.parse(data)) if type(n) in (ast.Constant, ast.JoinedStr)]
        spans = [(node.lineno, node.end_lineno) for node in nodes]
    else:
        nodes = [n for n in _ruby_nodes(_parse_ruby(data)) if n.type in ("string", "heredoc_body")]
        spans = [(node.start_point.row + 1, node.end_point.row + 1) for node in nodes]
    lines = data.splitlines()
    taken = {row for start, end in spans for row in range(start, end)}
    taken |= {row for row, line in enumerate(lines, 1) if line.endswith(b"\\")}
    return set(range(1, len(lines))) - taken


def add_comments(name, data, random):
    lines = data.splitlines(keepends=True)
    for row in sorted(_free_rows(name, data)):
        if random.random() < 0.3:
            lines[row] = f"\n# {random.choice(_COMMENTS)}\n".encode() + lines[row]
    return b"".join(lines)


def change_whitespace(name, data, random):
    lines = data.splitlines()
    unit = random.choice([b"  ", b"\t"])
    for row in _free_rows(name, data):
        code = lines[row].lstrip(b" \t")
        lines[row] = unit * (len(lines[row]) - len(code)) + code
    return random.choice([b"\n", b"\r\n"]).join(lines)


def reformat(name, data, random):
    """Python is printed afresh from its tree. Ruby's arguments move to lines of their own."""
    if name.endswith(".py"):
        return ast.unparse(ast.parse(data)).encode()
    edits = [
        (bracket, text)
        for node in _ruby_nodes(_parse_ruby(data))
        if node.type == "argument_list" and node.children[0].type == "(" and b"<<" not in node.text
        for bracket, text in ((node.children[0], b"(\n"), (node.children[-1], b"\n)"))
        if random.random() < 0.7
    ]
    return _replaced(data, edits)


def rename_locals(name, data, random):
    def new_names(names):
        return {
            old: f"v{number}_{random.randrange(100)}"
            for number, old in enumerate(sorted(names))
            if not _TELLING_NAME.search(old)
        }

    return (_rename_python if name.endswith(".py") else _rename_ruby)(data, new_names)


def _rename_python(data, new_names):
    tree = ast.parse(data)
    scopes = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
    for function in (node for scope in scopes for node in scope.body):
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        nodes = [node for statement in function.body for node in ast.walk(statement)]
        variables = [node for node in nodes if isinstance(node, ast.Name)]
        handlers = [node for node in nodes if isinstance(node, ast.ExceptHandler) and node.name]
        local = {each.id for each in variables if isinstance(each.ctx, ast.Store)}
        local |= {each.name for each in handlers}
        names = new_names(local - set(_bound_otherwise(function)))
        for variable in variables:
            variable.id = names.get(variable.id, variable.id)
        for handler in handlers:
            handler.name = names.get(handler.name, handler.name)
    return ast.unparse(tree).encode()


def _bound_otherwise(function):
    for node in ast.walk(function):
        match node:
            case ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield name
            case ast.MatchAs(name=name) | ast.MatchStar(name=name) | ast.MatchMapping(rest=name):
                yield name
            case ast.alias():
                yield node.asname or node.name
            case ast.Global() | ast.Nonlocal():
                yield from node.names
            case ast.ClassDef():
                yield from (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _rename_ruby(data, new_names):
    edits = []
    for method in _ruby_nodes(_parse_ruby(data)):
        if method.type not in ("method", "singleton_method"):
            continue
        variables = [
            node
            for node in _ruby_nodes(method)
            if node.type == "identifier"
            and node.parent != method
            and node != node.parent.child_by_field_name("method")
        ]
        local = {
            node.text.decode()
            for node in variables
            if node.parent.type in ("exception_variable", "block_parameters")
            or (node.parent.type == "assignment" and node == node.parent.children[0])
        }
        local -= {node.text.decode() for node in variables if node.parent.type in _RUBY_PARAMETERS}
        names = new_names(local)
        edits += [
            (n, names[n.text.decode()].encode()) for n in variables if n.text.decode() in names
        ]
    return _replaced(data, edits)


def _replaced(data, edits):
    for node, text in sorted(edits, key=lambda edit: -edit[0].start_byte):
        data = data[: node.start_byte] + text + data[node.end_byte :]
    return data
