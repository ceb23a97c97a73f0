"""The methods that Solid Queue's schedule runs by `command:`, each in an Active Job of its own."""

import re
from collections.abc import Iterator

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.documents import yaml_module
from lint_retry.analysis.values.attributes import any_instance, attribute
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Callable, Known, Type, named_parts
from lint_retry.model.outline import term
from lint_retry.model.tree import Name

RECURRING_FILE = "config/recurring.yml"
_CALL = re.compile(r"((?:::)?[A-Z][\w:]*)(\.new(?:\([^()]*\))?)?\.(\w+[!?]?)(?:\([^()]*\))?")


def commanded(module: Frame) -> Iterator[tuple[Callable, Declaration]]:
    """Only a command that is one call, on a class or a new instance, is read."""
    document = yaml_module(RECURRING_FILE, module) if module.is_ruby else None
    if document is None:
        return
    framework = module.catalog.job_classes.get("ActiveJob::Base")
    top = named_parts(document.ref(document.node.body[0]).value)
    for task in (named_parts(top["production"].value) if "production" in top else top).values():
        site = named_parts(task.value).get("command")
        text = str(site.value.value) if site and isinstance(site.value, Known) else ""
        call = _CALL.fullmatch(text)
        if not (framework and site and call):
            continue
        if not module.world.has_term(module.source.path, term("defines", call[3])):
            continue
        if isinstance(owner := module.value(Name(0, 0, call[1])), Type):
            method = attribute(any_instance(owner) if call[2] else owner, call[3], module)
            if isinstance(method, Callable):
                yield method, Declaration(framework, site, {})
