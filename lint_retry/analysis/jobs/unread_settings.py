"""Where an application takes in settings that cannot be read, so that no default is sure."""

import sys
from collections.abc import Iterator

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.documents import is_for_other_environment, lowercase_words
from lint_retry.analysis.jobs.options import assigned_in, named_by
from lint_retry.analysis.jobs.settings import stray_settings
from lint_retry.analysis.mentions import files_mentioning, mentions
from lint_retry.analysis.values.attributes import ancestors, type_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import External, Package, Ref, Table, Type, Value, path_of
from lint_retry.catalog.schema import Framework
from lint_retry.model.tree import Assign, Call, Class, Import, Keyword, spelling

_DJANGO_SETTINGS = "django.conf.settings"
_NAME_MAKERS = ("exec", "globals.update", "locals.update", "vars.update")
_EMPTY_LIBRARIES = {*sys.stdlib_module_names, "configurations", "pydantic", "pydantic_settings"}
"""They bring no setting of their own."""


def unread_settings(framework: Framework, options: tuple[str, ...], frame: Frame) -> Ref | None:
    """A place that may give every job one of these options."""
    names = [e for option in options for e in framework.settings.get(option, ()) if e[0] != "-"]
    key = ("stray settings", *names, frame.source.path)
    if stray := frame.world.remember(key, lambda: next(stray_settings(frame, *names), None)):
        return stray
    # Settings in capitals are those of a module.
    if frame.is_ruby or not any(each.isupper() for each in names):
        return None

    def find() -> Ref | None:
        loaded = list(_loaded(framework.settings_loaders, frame))
        unread = (each for each in loaded if not _is_readable(each))
        inflows = (each for module in _settings_modules(loaded, frame) for each in _inflows(module))
        return next(unread, None) or next(inflows, None)

    return frame.world.remember(("unread settings", framework.name), find)


def _loaded(loaders: tuple[str, ...], frame: Frame) -> Iterator[Ref]:
    """What is given to the calls and keywords that load settings, or merged into them."""
    for loader in loaders:
        words = loader.split(".")
        for name, *outer in mentions(words[-1], files_mentioning(frame, *words), frame):
            call = outer[0].node if outer else None
            if isinstance(name.node, Keyword):
                yield from [name] if name.node.name == loader else ()
            elif isinstance(call, Call) and spelling(call).endswith(f".{loader}"):
                given = (each for each in call.arguments if not isinstance(each, Keyword))
                yield from map(name.frame.ref, given)


def _is_readable(source: Ref) -> bool:
    value = named_by(source)
    if isinstance(value, Table):
        return not value.is_open
    if isinstance(value, Type):
        return not _has_library_base(value)
    return path_of(value) == _DJANGO_SETTINGS if isinstance(value, External) else value is not None


def _settings_modules(loaded: list[Ref], frame: Frame) -> Iterator[Frame]:
    """Those that are loaded or are Django's. A name alone will do, since it only adds a doubt."""
    world = frame.world
    packages = (each for each in map(named_by, loaded) if isinstance(each, Package))
    known = {world.project.modules.files.get(each.stem) for each in packages}
    known.update(world.files_where("constant", "INSTALLED_APPS"))
    makers = (each.partition(".")[0] for each in _NAME_MAKERS)
    for path in sorted(world.mentioning("*", "INSTALLED_APPS", *makers)):
        is_named = path.endswith(".py") and lowercase_words(path) & {"settings", "celeryconfig"}
        if (path in known or is_named) and not (
            is_test_file(path) or is_for_other_environment(path)
        ):
            yield from filter(None, [world.module(path)])


def _inflows(module: Frame) -> Iterator[Ref]:
    """A library's names that are imported or inherited, and names that are made at run time."""
    for binding in module.bindings.names.get("*", ()):
        assert isinstance(binding.node, Assign)
        origin = binding.node.value
        assert isinstance(origin, Import)
        # A file of the project's that is not there holds one machine's own settings.
        is_own = origin.level or is_for_other_environment(origin.module)
        if not is_own and _is_library(module.value(origin)):
            yield module.ref(binding.node)
    for node in module.nodes():
        body = module.child(node) if isinstance(node, Class) else None
        has_settings = body and any(map(str.isupper, assigned_in(body)))
        is_heir = body and has_settings and _has_library_base(type_of(body))
        if is_heir or (isinstance(node, Call) and spelling(node) in _NAME_MAKERS):
            yield module.ref(node)


def _has_library_base(owner: Type) -> bool:
    return any(map(_is_library, ancestors(owner)))


def _is_library(value: Value | None) -> bool:
    return isinstance(value, External) and value.path.partition(".")[0] not in _EMPTY_LIBRARIES
