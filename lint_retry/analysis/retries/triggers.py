"""Whether anything can start the retries that a job's options describe."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from lint_retry.analysis.graph.places import Place, places_in, reach
from lint_retry.analysis.jobs.active_job import callback_code, handler_code
from lint_retry.analysis.jobs.decorators import wrapping_frame
from lint_retry.analysis.jobs.job import Job
from lint_retry.analysis.jobs.policies import is_given
from lint_retry.analysis.retries.requests import is_request, is_resend
from lint_retry.analysis.retries.tasks import HANDED_ON, escapes, has_task, is_followed, is_task
from lint_retry.analysis.values import calls
from lint_retry.analysis.values.attributes import any_instance, class_calls, project_bodies
from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import (
    Arguments,
    Callable,
    External,
    Instance,
    Known,
    Ref,
    named_parts,
    path_of,
)
from lint_retry.catalog.patterns import matches
from lint_retry.catalog.vocabulary import last_names
from lint_retry.model.tree import (
    Assign,
    Attribute,
    Call,
    Constant,
    Function,
    Handler,
    Jump,
    Name,
    Raise,
    called_name,
    spelling,
    walk,
)

UNREAD_OPTIONS = "the job may have options or a base class that cannot be read"


def own_option(job: Job, name: str) -> Ref | None:
    """An option that is written on the job itself, and not shared through a base or a wrapper."""
    option = job.declaration.option(name)
    return option if option and is_given(option) and is_written_on(job, option) else None


def is_written_on(job: Job, option: Ref) -> bool:
    holders = (job.declaration.site, job.home)
    return option.frame.source is job.home.frame.source and any(
        each.node.contains(option.node) for each in holders
    )


class Triggers:
    """All that runs for a job: its body, its base's methods, its decorators, and their calls."""

    def __init__(self, job: Job) -> None:
        self.job, self.framework = job, job.framework

    @cached_property
    def can_retry(self) -> bool:
        job, framework = self.job, self.framework
        decorators = (path_of(each.value).removesuffix("()") for each in self._decorators)
        return (
            any(map(is_given, job.declaration.given(framework.triggers)))
            or any(matches(each, framework.triggers) for each in decorators)
            or any(self._retry_methods())
            or any(map(self._asks, self._places))
            or any(matches(f"?.{m}", framework.retry_calls) for u in job.uses for m in u.methods)
        )

    def requests(self) -> Iterator[Ref]:
        """Where it asks for another run in a way that the framework obeys."""
        framework = self.framework
        yield from self._retry_methods()
        for place in self._places:
            node, frame = place.node, place.frame
            if isinstance(node, Jump) and framework.retry_returned:
                is_made = is_request(frame.value(node.value), frame, framework.retry_returned)
            else:
                error = frame.value(node.error) if isinstance(node, Raise) else None
                is_made = self._asks(place) and not is_request(
                    error, frame, framework.false_requests
                )
            if is_made:
                yield place.ref

    def after_errors(self) -> Iterator[Place]:
        """What the handlers of the job, its bases and its decorators run."""
        job = self.job
        frames = dict.fromkeys(each.frame for each in self._places if each.frame in self._near)
        handlers = {e: [n for n in walk(e.node.body) if isinstance(n, Handler)] for e in frames}
        starts = [
            place
            for place in self._places
            if any(each.contains(place.node) for each in handlers.get(place.frame, ()))
        ]
        for handling in job.policy.handlers:
            if code := handler_code(handling, job):
                starts += places_in(code[0].body, code[1])
        return reach(starts, is_followed)

    def sendings(self) -> Iterator[Ref]:
        """The calls that send a job, in all that runs for this one."""
        for place in self._places:
            node = place.node
            if isinstance(node, Call) and called_name(node) in self.framework.enqueue_methods:
                yield place.ref

    def runs(self, site: Ref) -> bool:
        return any(each.node is site.frame.node for each in self._frames)

    def is_in_callback(self, site: Ref) -> bool:
        return any(each.node is site.node for each in self._callbacks)

    def reads(self, option: str) -> bool:
        """Whether the project's own code gives an option a meaning, as the task's attribute."""
        for ref in self._nodes(option) if self.framework.bound_task else ():
            match ref.node:
                case Attribute(name=name, owner=owner) if name == option:
                    value = ref.frame.value(owner)
                    if is_task(value, self.job) or (value is None and ref.frame in self._near):
                        return True
                case Constant(value=text) if text == option and ref.frame in self._near:
                    return True
        return False

    def doubts(self) -> Iterator[str]:
        """What cannot be read, and so may retry the job or read its options."""
        job = self.job
        if not job.declaration.is_certain:
            yield UNREAD_OPTIONS
            yield from ["its decorator may retry it"] if job.declaration.through else ()
        if not self.framework.bound_task:
            return
        if has_task(job.frame, job) and not all(map(_is_readable, job.wrappers)):
            yield "a decorator that cannot be read is given the task"
        # A decorator is given the plain function, which is not yet the task.
        holders = {e.frame for e in self._working if e.frame in self._own or has_task(e.frame, job)}
        code = ((each.node.body, each) for frame in holders for each in frame.descendants())
        if any(escapes(code, self._places, job)):
            yield HANDED_ON

    def switch_doubts(self) -> Iterator[str]:
        """For a job that retries by hand. That shows its framework, if its application does not."""
        declaration, site = self.job.declaration, self.job.declaration.site
        is_open = isinstance(site.node, Call) and calls.arguments(site.node, site.frame).is_open
        has_base = declaration.option(self.framework.base_option or "") or not declaration.app
        if not declaration.is_certain and (declaration.path or is_open or has_base):
            yield UNREAD_OPTIONS

    def resends(self) -> list[Place]:
        return [each for each in self._places if is_resend(each.ref, self.framework, self.job)]

    def is_unshaped(self, resend: Place, option: Ref) -> bool:
        """Whether a manual retry goes without what an option for automatic ones would give it."""
        assert isinstance(resend.node, Call) and self.framework.resend
        passed = calls.arguments(resend.node, resend.frame)
        if passed.is_open:
            return False
        if parts := named_parts(option.value):
            return any(
                name not in passed.keywords and ref.value != self._in_force(name)
                for name, ref in parts.items()
            )
        return passed.keywords.keys().isdisjoint(self.framework.resend.delays)

    def _in_force(self, name: str) -> Known | None:
        if option := self.job.declaration.option(name):
            return value if isinstance(value := option.value, Known) else None
        attempts = self.framework.default_attempts
        return Known(attempts - 1) if attempts and name in self.framework.limits else None

    def _retry_methods(self) -> Iterator[Ref]:
        """Called or not: `partial(self.retry)` retries too."""
        patterns = self.framework.retry_calls
        for ref in self._nodes(*(each.rstrip("=") for each in last_names(patterns))):
            node = ref.node
            if isinstance(node, Assign) and matches(f"{spelling(node.targets[0])}=", patterns):
                yield ref
            elif isinstance(node, Name) and ref.frame.is_ruby:
                yield from [ref] if matches(f"?.{node.id}", patterns) else ()
            elif isinstance(node, Attribute) and matches(f"?.{node.name}", patterns):
                # Where the task can be followed, an unknown object far from it is another.
                owner = ref.frame.value(node.owner)
                may_be = owner is None and ref.frame in self._near
                if may_be or is_task(owner, self.job) or not self.framework.bound_task:
                    yield ref

    def _asks(self, place: Place) -> bool:
        node, frame, framework = place.node, place.frame, self.framework
        if isinstance(node, Call):
            return calls.is_described(node, frame, frame.catalog.retries)
        if not isinstance(node, Raise):
            return False
        if framework.retry_keyword and is_given(_built_with(place).get(framework.retry_keyword)):
            return True
        classes = (*framework.retry_raised, *framework.false_requests)
        return is_request(frame.value(node.error), frame, classes)

    def _nodes(self, *names: str) -> Iterator[Ref]:
        return (ref for frame in self._frames for ref in frame.nodes_near(names))

    @cached_property
    def _decorators(self) -> list[Ref]:
        return [self.job.declaration.site, *self.job.wrappers]

    @cached_property
    def _wrapping(self) -> list[Place]:
        given = Arguments([self.job.home])
        decorators = (each for each in self._decorators if each != self.job.home)
        frames = (wrapping_frame(each.value, given, each.frame) for each in decorators)
        return _reached([*frames, *self.job.declaration.through])

    @cached_property
    def _own(self) -> list[Frame | None]:
        owner, frame = self.job.declaration.owner, self.job.frame
        methods = (
            Callable(each, body, any_instance(owner))
            for body in (project_bodies(owner) if owner else ())
            for each in body.bindings.definitions
            if owner and isinstance(each, Function) and each is not frame.node
        )
        return [frame, *(calls.activation(e, Arguments(is_open=True), frame) for e in methods)]

    @cached_property
    def _near(self) -> set[Frame]:
        """The job's own code, and its decorators', which get the task as an unknown argument."""
        own = {each for frame in self._own if frame for each in frame.descendants()}
        return own | {each.frame for each in self._wrapping}

    @cached_property
    def _working(self) -> list[Place]:
        places = _reached(self._own, self._callbacks)
        return places + _reached(list(self._run_in_place(places)))

    def _run_in_place(self, places: Sequence[Place]) -> Iterator[Frame | None]:
        """The other jobs that it runs itself, whose requests then pass through it as its own."""
        framework = self.framework
        for place in places if framework.retry_raised else ():
            if (
                isinstance(call := place.node, Call)
                and called_name(call) in framework.runs_in_place
            ):
                method = calls.callee(call, place.frame)
                if isinstance(method, External):
                    passed = calls.arguments(call, place.frame)
                    yield calls.activation(method.root, passed, place.frame)

    @cached_property
    def _callbacks(self) -> list[Place]:
        """The blocks that a Ruby job's class and its bases declare, as with `rescue_from`."""
        owner = self.job.declaration.owner
        bodies = project_bodies(owner) if owner and self.job.frame.is_ruby else ()
        given = (body.ref(call) for body in bodies for call in class_calls(body))
        blocks = filter(None, (callback_code(each, None, self.job) for each in given))
        return [each for block, frame in blocks for each in places_in(block.body, frame)]

    @cached_property
    def _places(self) -> list[Place]:
        return [*self._working, *self._wrapping]

    @cached_property
    def _frames(self) -> list[Frame]:
        return list(dict.fromkeys(each.frame for each in self._places))


def _reached(starts: Sequence[Frame | None], others: Sequence[Place] = ()) -> list[Place]:
    frames = (each for start in starts if start for each in start.descendants())
    places = (place for each in frames for place in places_in(each.node.body, each))
    return list(reach([*places, *others], is_followed))


def _built_with(raising: Place) -> dict[str, Ref]:
    """The keywords of the error that is raised, whether it was built there or before."""
    assert isinstance(raising.node, Raise)
    error, frame = raising.node.error, raising.frame
    if isinstance(error, Call):
        return calls.arguments(error, frame).keywords
    value = frame.value(error)
    return (
        value.made_with.keywords
        if isinstance(value, Instance) and value.made_with
        else named_parts(value)
    )


def _is_readable(decorator: Ref) -> bool:
    value = decorator.value
    if isinstance(value, External):
        return decorator.frame.catalog.covers(value.path)
    return wrapping_frame(value, Arguments(), decorator.frame) is not None
