"""The project's functions that leave their caller under a mask or a lock.

Any call could be to one of them, and resolving every call of a project would cost more than all the
rest of a run. So they are found once, from the library calls outwards.
"""

from contextlib import suppress

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.index.project import Project
from lint_retry.analysis.scopes.paths import regions
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.world import World
from lint_retry.catalog.vocabulary import vocabulary
from lint_retry.model.source import Language


def find_openers(project: Project) -> World:
    """Sets `project.openers`, and returns a world that holds what they depend on."""
    total, pending = World(project, ""), set[str]()
    for is_python in {path.endswith(".py") for path in project.loader.outlines}:
        language = Language.PYTHON if is_python else Language.RUBY
        known = vocabulary(project.catalog(language))
        pending |= known.acquires | known.releases | known.lasting_scopes
    while pending:
        world = World(project, "")  # What was walked before did not know of the latest ones.
        found: set[str] = set()
        for module in filter(None, map(world.module, world.mentioning(*pending))):
            # A fault in one file is reported when that file is checked, and must cost no other.
            with suppress(Exception):
                found.update(
                    frame.function.name
                    for frame in module.descendants()
                    if frame.function and frame.mentions(pending)
                    if not _is_a_test(frame.function.name, frame) and regions(frame).left_open
                )
        pending = found - project.openers
        project.openers |= pending
        total.reads |= world.reads
        total.terms |= world.terms
        world.close()
    return total


def _is_a_test(name: str, frame: Frame) -> bool:
    """Only a test runner calls it, so it leaves no caller under anything."""
    is_special = name.endswith("__")
    return is_test_file(frame.source.path) and not (is_special or frame.world.mentioning(name))
