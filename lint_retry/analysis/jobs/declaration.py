"""How code is handed to a framework."""

from collections.abc import Iterator

from msgspec import Struct

from lint_retry.analysis.values.frames import Frame
from lint_retry.analysis.values.kinds import Ref, Type, named_parts
from lint_retry.catalog.schema import Framework


class Declaration(Struct):
    """Where code is handed to a framework, and with which options."""

    framework: Framework
    site: Ref
    options: dict[str, Ref]
    is_certain: bool = True
    """False when the framework is a guess, or more options may be given where we cannot see."""
    owner: Type | None = None
    """The job's class, or the class that its options name as a base."""
    app: Ref | None = None
    """The decorator, for the application object that it leads back to."""
    only_configures: bool = False
    """It gives options to a job, as sending one by its bare name does, but makes no job."""
    defaults: dict[str, Ref] = {}
    """The options that the application gives to every job."""
    path: str = ""
    """The library's decorator or call."""
    home: Ref | None = None
    """The job's definition."""
    queue: "Declaration | None" = None
    """The adapter that runs an Active Job, if it is known."""
    doubts: tuple[str, ...] = ()
    """Why this code may not be what is handed over."""
    through: tuple[Frame, ...] = ()
    """The functions of the project's own decorator that hand it over."""
    ways: list["Declaration"] = []
    """All of the job's declarations, each before a sender changes its options."""

    @property
    def is_unsent(self) -> bool:
        """Only a sender gives the job its options, and none was found."""
        return self.framework.is_set_by_sender and (self.app is not None or not self.path)

    def given(self, names: tuple[str, ...]) -> Iterator[Ref]:
        """These options, wherever they are written: the job's own, then the application's."""
        for options in (self.options, self.defaults):
            for outer, _, inner in (name.partition(".") for name in names):
                ref = options.get(outer)
                if ref := named_parts(ref.value).get(inner) if ref and inner else ref:
                    yield ref

    def option(self, name: str) -> Ref | None:
        return self.first_option((name,))

    def first_option(self, names: tuple[str, ...]) -> Ref | None:
        return next(self.given(names), None)

    def is_own(self, option: Ref | None) -> bool:
        return option is not None and not any(
            option == each or option in named_parts(each.value).values()
            for each in self.defaults.values()
        )
