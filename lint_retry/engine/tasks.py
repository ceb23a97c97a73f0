"""The units of work and their outcomes, as plain data that can cross to a worker or the cache."""

from typing import Literal, TypeAlias

from msgspec import Struct

from lint_retry.analysis.index.loader import Options
from lint_retry.catalog.schema import Library
from lint_retry.engine.files import language_of_file, read_bytes
from lint_retry.engine.packing import digest
from lint_retry.languages.reading import LINE_END, decode
from lint_retry.model.explanation import Explanation
from lint_retry.model.finding import Finding, JobListing
from lint_retry.model.outline import Outline
from lint_retry.model.source import Language, Source, UnreadableError

UNREADABLE = "LRT001"


class Content(Struct, frozen=True):
    """What a file holds, on disk or only in memory."""

    language: Language
    data: bytes
    is_decoded: bool = False
    """It came as text and is held as UTF-8, whatever its coding comment says."""

    @classmethod
    def read(cls, file: str) -> "Content":
        data = read_bytes(file)
        return cls(language_of_file(file, data) or Language.PYTHON, data)

    @classmethod
    def of_text(cls, language: Language, text: str) -> "Content":
        return cls(language, text.encode(errors="surrogatepass"), is_decoded=True)

    @property
    def digest(self) -> str:
        return digest(self.data) + self.language + ("-text" if self.is_decoded else "")

    def source(self, path: str) -> Source:
        """Raises UnreadableError."""
        if not self.is_decoded:
            return Source(path, self.language, decode(self.data, self.language))
        text = LINE_END[self.language].sub(b"\n", self.data).decode(errors="surrogatepass")
        return Source(path, self.language, text.removeprefix("\ufeff"))


def digest_of(file: str) -> str:
    """For a file that cannot be read, the cause stands in, as it does in the finding."""
    try:
        return Content.read(file).digest
    except UnreadableError as error:
        return error.cause


class Scope(Struct, frozen=True):
    """A project, with the settings that change what is found in it."""

    root: str
    options: Options
    libraries: dict[Language, Library]
    cache: str | None
    is_on_disk: bool = True


class View(Struct, eq=False):
    """A project as a task sees it."""

    scope: Scope
    outlines: dict[str, Outline]
    drafts: dict[str, Content]
    """Content that takes the place of a file's own."""
    openers: frozenset[str] = frozenset()


class Task(Struct, frozen=True):
    action: Literal["outline", "find-openers", "check", "explain"]
    path: str
    row: int = 0
    readers: tuple[str, ...] = ()
    """To explain a row: the other files whose checks look into this one."""


class Outlined(Struct, frozen=True, tag=True, array_like=True):
    digest: str
    outline: Outline


class Openers(Struct, frozen=True, tag=True, array_like=True):
    """The one fact of a whole project that every file's check needs."""

    names: frozenset[str]
    reads: dict[str, str]
    terms: bytes


class Use(Struct, frozen=True, array_like=True):
    """A suppression comment, at an offset of a file, silenced a finding of this rule."""

    path: str
    offset: int
    code: str


class Checked(Struct, frozen=True, tag=True, array_like=True):
    findings: tuple[Finding, ...]
    """After our own suppression comments; before selection and the baseline."""
    under_noqa: tuple[Finding, ...]
    """Kept apart, because flake8 decides for itself whether to obey `noqa`."""
    jobs: tuple[JobListing, ...]
    warning: str | None
    is_whole: bool
    """All of the file was parsed and analysed."""
    reads: dict[str, str]
    """The digest of every file that it depends on, as that file was read."""
    terms: bytes
    """What it looked up in the outlines, hashed."""
    uses: tuple[Use, ...] = ()


class Failed(Struct, frozen=True, tag=True, array_like=True):
    """A fault of lint-retry's own."""

    cause: str

    @classmethod
    def of(cls, error: BaseException) -> "Failed":
        return cls(f"{type(error).__name__}: {error}".removesuffix(": "))

    @property
    def message(self) -> str:
        return f"this file was not analysed, through a fault in lint-retry: {self.cause}"


Outcome: TypeAlias = Outlined | Openers | Checked | Explanation | Failed
