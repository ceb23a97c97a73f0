"""Ruby modules that bring callbacks to jobs which are not in the project, as a gem's do."""

from collections.abc import Iterator

from lint_retry.analysis.index.environments import is_test_file
from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.resolution import resolved
from lint_retry.analysis.values.attributes import any_instance, type_of
from lint_retry.analysis.values.frames import Frame
from lint_retry.catalog.patterns import last_name
from lint_retry.model.tree import Class


def absent_jobs(module: Frame) -> Iterator[Job]:
    """For each such module, an empty job that includes it. A real job would speak for it."""
    world, path = module.world, module.source.path
    for framework in module.catalog.frameworks:
        if not (framework.own_methods and world.has_term(path, *framework.own_methods)):
            continue
        for body in filter(_is_unused_mixin, module.descendants()):
            assert isinstance(body.node, Class) and body.parent
            if any(e.mentions(framework.own_methods) for e in body.descendants()):
                owner, home = type_of(body), body.parent.ref(body.node)
                declared, policy = resolved([Declaration(framework, home, {}, owner=owner)], home)
                policy.doubts = ("no job of this project includes it",)
                frame = Frame(world, body.source, body.node, body.parent, any_instance(owner))
                yield Job(body.qualified_name, declared, policy, frame, [], home)


def _is_unused_mixin(body: Frame) -> bool:
    if not isinstance(body.node, Class) or body.node.bases:
        return False
    has_hook = body.mentions(["included"]) or "included" in body.bindings.names
    users = body.world.files_where("inherits", last_name(body.qualified_name))
    return has_hook and all(map(is_test_file, users))
