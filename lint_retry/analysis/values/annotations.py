"""What a Python type annotation says of a value."""

import re
from typing import TYPE_CHECKING

from lint_retry.analysis.values import attributes, expressions, names
from lint_retry.analysis.values.kinds import External, Known, Type, Value
from lint_retry.model.tree import Constant, Name, Node, Operation, spelling

if TYPE_CHECKING:
    from lint_retry.analysis.values.frames import Frame

WRAPPERS = {"Annotated", "ClassVar", "Final", "Optional"}
_QUOTED_NAME = re.compile(r"(?:Optional\[)?([\w.]+)\]?(?: *\| *None)?")
_SAYS_NOTHING = ("typing.", "typing_extensions.", "collections.abc.")


def with_annotation(value: Value | None, annotation: Node | None, frame: "Frame") -> Value | None:
    """The value if it says more, as a constructor with its arguments does; else the type."""
    if annotation is None:
        return value
    # An item of a library's table, such as its settings, is whatever the project put there.
    is_vague = isinstance(value, External) and (
        not frame.catalog.covers(value.path) or (value.path.endswith("[]") and not value.steps)
    )
    if not (value is None or value == Known(None) or is_vague):
        return value
    return _instance(annotation, frame) or value


def _instance(annotation: Node, frame: "Frame") -> Value | None:
    match annotation:
        case Operation(operator="|"):
            return _any_of(annotation.operands, frame)
        case Operation(operator="index", operands=[generic, *parameters]):
            name = spelling(generic).rpartition(".")[2]
            if name == "Union":
                return _any_of(parameters, frame)
            return _instance(parameters[0] if name in WRAPPERS else generic, frame)
        case Constant(value=str(text)):
            named = _quoted(text, annotation, frame)
        case _:
            named = frame.value(annotation)
    if isinstance(named, Type):
        return attributes.any_instance(named)
    if isinstance(named, External) and "." in named.path:
        is_type = not named.path.startswith(_SAYS_NOTHING)
        return attributes.extend(named, "()", frame) if is_type else None
    return None


def _any_of(annotations: list[Node], frame: "Frame") -> Value | None:
    return expressions.either(_instance(each, frame) for each in annotations)


def _quoted(text: str, at: Node, frame: "Frame") -> Value | None:
    if not (match := _QUOTED_NAME.fullmatch(text)):
        return None
    head, *rest = match[1].split(".")
    value = names.look_up(Name(names.END, at.end, head), frame)
    for name in rest:
        value = attributes.attribute(value, name, frame)
    return value
