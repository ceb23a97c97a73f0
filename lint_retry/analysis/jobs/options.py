"""Where options are written: in calls, in class bodies, and in settings files."""

from collections.abc import Iterator

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import class_calls, project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, Type, named_parts
from lint_retry.model.outline import term
from lint_retry.model.tree import Assign, Class, called_name, walk


def class_options(owner: Type, option_calls: tuple[str, ...] = ()) -> dict[str, Ref]:
    """What a class and its bases set in their bodies. The nearest class wins."""
    options: dict[str, Ref] = {}
    for body in reversed(list(project_bodies(owner))):
        nested = [each for each in body.bindings.definitions if each.name == "Meta"]
        for frame in (body, *(body.child(each) for each in nested if isinstance(each, Class))):
            for name, bindings in frame.bindings.names.items():
                if isinstance(node := bindings[-1].node, Assign):
                    options[name] = frame.ref(node)
        for name, assignments in body.bindings.attributes.items():
            options[name.removeprefix("self.")] = body.ref(assignments[-1])
        for call in class_calls(body) if option_calls else ():
            if called_name(call) in option_calls:
                passed = calls.arguments(call, body)
                options |= passed.keywords
                for table in passed.positional:
                    options |= named_parts(table.value)
    return options


def nodes_in(module: Frame) -> Iterator[Ref]:
    """Every node of a file but its decorators, each with its frame."""
    return (frame.ref(node) for frame in module.descendants() for node in walk(frame.node.body))


def marked_nodes(frame: Frame, words: tuple[str, ...]) -> Iterator[Ref]:
    """Every node of the definitions that mention one of these words, tests aside."""
    for path in frame.world.mentioning(*words):
        is_wanted = path == frame.source.path or not is_test_file(path)
        if is_wanted and (module := frame.world.module(path)):
            yield from module.nodes_near(words)


def imports(frame: Frame, *modules: str) -> bool:
    return frame.world.has_term(frame.source.path, *(term("imports", each) for each in modules))
