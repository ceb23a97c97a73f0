"""The base class that a decorator's option, or the application, gives to a job."""

from msgspec.structs import replace

from lint_retry.analysis.jobs.declaration import Declaration
from lint_retry.analysis.jobs.options import class_options, named_by
from lint_retry.analysis.values.attributes import ancestors
from lint_retry.analysis.values.kinds import External, Ref, Type


def with_base(declaration: Declaration) -> Declaration:
    name = declaration.framework.base_option or ""
    base = declaration.option(name) if declaration.app else None
    if base is None or not (name in declaration.options or _is_for(base, declaration)):
        return declaration
    owner, known = named_by(base), base.frame.catalog.job_classes
    is_certain = declaration.is_certain and all(
        isinstance(each, Type) or (isinstance(each, External) and known.get(each.path))
        for each in (ancestors(owner) if isinstance(owner, Type) else [owner])
    )
    if not isinstance(owner, Type):
        return replace(declaration, is_certain=is_certain)
    options, defaults = declaration.options, declaration.defaults
    if name in options:
        options = class_options(owner) | options
    else:
        defaults = defaults | class_options(owner)
    return replace(
        declaration, options=options, defaults=defaults, owner=owner, is_certain=is_certain
    )


def _is_for(base: Ref, declaration: Declaration) -> bool:
    """A project may have several applications. A task that names none belongs to any."""
    app = declaration.app.value if declaration.app else None
    makers = app.steps if isinstance(app, External) else ()
    files = [each.site.frame.source for each in makers if each.callee != declaration.path]
    return not files or base.frame.source in files
