"""Exception classes, and which of them catch which."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Instance, Ref, Step, Type, Value, members
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Attribute, Handler, spelling


class ErrorClass(Struct, frozen=True):
    name: str
    lineage: frozenset[str]
    """Its own name and those of all its bases."""
    is_certain: bool = True
    """False when a library class in its ancestry is not in the catalog."""

    @property
    def label(self) -> str:
        name = self.name.rpartition("@")[2]
        return name if "::" in name else last_name(name)

    @property
    def is_of_a_library(self) -> bool:
        """It is neither the project's own nor a builtin."""
        return "@" not in self.name and not self.name.isidentifier()

    def catches(self, other: "ErrorClass") -> bool:
        return self.name in other.lineage


def ordinary_error(frame: Frame) -> ErrorClass:
    """The base of every error that is not a signal to stop."""
    return library_error("StandardError" if frame.is_ruby else "Exception", frame)


def any_error(frame: Frame) -> ErrorClass:
    return library_error("Exception" if frame.is_ruby else "BaseException", frame)


def library_error(path: str, frame: Frame) -> ErrorClass:
    def find() -> ErrorClass:
        bases = frame.catalog.bases.get(path)
        if bases is None:
            return ErrorClass(path, ordinary_error(frame).lineage | {path}, is_certain=False)
        return _derived(path, [library_error(base, frame) for base in bases])

    return frame.world.project.remember((path, frame.catalog), find)


def _derived(name: str, bases: list[ErrorClass]) -> ErrorClass:
    lineage = frozenset([name]).union(*(base.lineage for base in bases))
    return ErrorClass(name, lineage, all(base.is_certain for base in bases))


def error_class(value: Value | None, frame: Frame) -> ErrorClass | None:
    """The class of an exception, or of an exception class."""
    if isinstance(value, External) and value.path.startswith("Class.new()"):
        return _made_class(value.steps[0])
    if isinstance(value, External):
        return library_error(value.path.removesuffix("()").removesuffix(".new"), frame)
    owner = value.type if isinstance(value, Instance) else value
    if not isinstance(owner, Type):
        return None
    chain = ancestors(owner)
    own = [f"{each.bodies[0].source.path}@{each.name}" for each in chain if isinstance(each, Type)]
    own += _configured_names(chain, frame) if frame.catalog.has_own_entries else ()
    libraries = (error_class(each, frame) for each in chain if isinstance(each, External))
    bases = [each for each in libraries if each]
    unknown = ErrorClass("", ordinary_error(frame).lineage, is_certain=False)
    return _derived(own[0], [*(bases or [unknown]), ErrorClass("", frozenset(own))])


def _configured_names(chain: list[Type | External], frame: Frame) -> Iterator[str]:
    """The names by which the configuration may refer to the project's classes."""
    for each in (each for each in chain if isinstance(each, Type)):
        modules = frame.world.project.modules.dotted_names(each.bodies[0].source.path)
        yield from [each.name] if frame.is_ruby else (f"{m}.{each.name}" for m in modules)


def _made_class(step: Step) -> ErrorClass:
    """Ruby's `Busy = Class.new(StandardError)`."""
    frame, bound = step.site.frame, step.site.frame.bindings.names.items()
    is_made_here = (
        name for name, (first, *_) in bound if first.node and first.node.contains(step.site.node)
    )
    name = f"{frame.source.path}@{frame.qualified_name}::{next(is_made_here, 'Class')}".replace(
        "@::", "@"
    )
    return _derived(name, error_classes(step.arguments.positional) or [ordinary_error(frame)])


def error_classes(refs: Iterable[Ref]) -> list[ErrorClass]:
    """The classes named by some expressions, each of which may be a collection."""
    found = []
    for ref in (each for written in refs for each in members(written, _is_class_attribute)):
        resolved = None if _is_class_attribute(ref) else error_class(ref.value, ref.frame)
        # What cannot be resolved is still the same class wherever it is spelt the same.
        name = ref.frame.ref(ref.expression).text
        lineage = ordinary_error(ref.frame).lineage | {name}
        found.append(resolved or ErrorClass(name, lineage, is_certain=False))
    return found


def classes_caught(handler: Handler, frame: Frame) -> list[ErrorClass]:
    if handler.classes:
        written = map(frame.ref, handler.classes)
        return frame.remember(("caught", handler), lambda: error_classes(written))
    return [ordinary_error(frame) if frame.is_ruby else any_error(frame)]


def _is_class_attribute(ref: Ref) -> bool:
    """`Order.DoesNotExist`: a metaclass makes it, so reading the model would tell us nothing."""
    *_, owner, name = ["", *spelling(ref.expression).split(".")]
    is_nested = all(each[:1].isupper() and not each.isupper() for each in (owner, name))
    return is_nested and isinstance(ref.expression, Attribute) and not ref.frame.is_ruby
