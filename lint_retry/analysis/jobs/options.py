"""The options that are written in the bodies of a class and of its bases."""

from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import class_calls, project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Known, Ref, Type, Value, named_parts
from lint_retry.analysis.values.python_imports import imported
from lint_retry.model.outline import term
from lint_retry.model.tree import Assign, Class, Import, called_name


def class_options(
    owner: Type, option_calls: tuple[str, ...] = (), option_methods: tuple[str, ...] = ()
) -> dict[str, Ref]:
    """What a class and its bases set in their bodies. The nearest class wins."""
    options: dict[str, Ref] = {}
    meta: dict[str, Ref] = {}
    for body in reversed(list(project_bodies(owner))):
        options |= assigned_in(body)
        for each in body.bindings.definitions:
            if isinstance(each, Class) and each.name == "Meta":  # It replaces its base's, whole.
                meta = assigned_in(body.child(each))
            elif each.name in option_methods and each.body:
                options[each.name] = body.child(each).ref(each.body[-1])
        for name, assignments in body.bindings.attributes.items():
            # A Ruby class does not inherit its instance variables.
            if not name.startswith("self.@") or body in owner.bodies:
                options[name.removeprefix("self.")] = body.ref(assignments[-1])
        for call in class_calls(body) if option_calls else ():
            if called_name(call) in option_calls:
                passed = calls.arguments(call, body)
                options |= {called_name(call): body.ref(call)} | passed.keywords
                for table in passed.positional:
                    options |= named_parts(table.value)
    return options | meta


def assigned_in(body: Frame) -> dict[str, Ref]:
    last = {name: bindings[-1].node for name, bindings in body.bindings.names.items()}
    return {name: body.ref(node) for name, node in last.items() if isinstance(node, Assign)}


def imports(frame: Frame, *modules: str) -> bool:
    return frame.world.has_term(frame.source.path, *(term("imports", each) for each in modules))


def at_dotted_name(name: str, frame: Frame) -> Value | None:
    """What a Python setting means by `shop.tasks.Base`, `shop.tasks:Base` or `celeryconfig`."""
    module, _, member = name.replace(":", ".").rpartition(".")
    return imported(Import(0, 0, module or member, member if module else None), frame)


def named_by(option: Ref) -> Value | None:
    """An option may give a thing itself, or its dotted name."""
    value = option.value
    return at_dotted_name(str(value.value), option.frame) if isinstance(value, Known) else value
