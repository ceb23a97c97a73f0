"""The flake8 plugin. It reads the same configuration, baseline and cache as the command."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from lint_retry.config import UsageError
from lint_retry.engine.discovery import Discovery
from lint_retry.engine.files import locate
from lint_retry.engine.review import Reviewer
from lint_retry.engine.session import Drafts, Session
from lint_retry.engine.settings import Request
from lint_retry.engine.summary import failure_finding
from lint_retry.engine.tasks import UNREADABLE, Content, Failed
from lint_retry.engine.workspace import Target
from lint_retry.model.finding import Finding
from lint_retry.model.source import Language, UnreadableError
from lint_retry.output.concise import headline
from lint_retry.output.escaping import plain


class Plugin:
    def __init__(self, tree: object, lines: Sequence[str], filename: str) -> None:
        """flake8 runs a plugin once for each file if it asks for `tree`."""
        self._text = "".join(lines)
        self._filename = filename

    @classmethod
    def parse_options(cls, options: object) -> None:
        """A run begins. An editor may start many in one process, with files changed between."""
        _engine.cache_clear()

    def run(self) -> Iterator[tuple[int, int, str, type["Plugin"]]]:
        try:
            reports = [
                (each.span.start.row, each.span.start.column - 1, f"{each.code} {headline(each)}")
                for each in _check(self._filename, self._text)
            ]
        except UsageError as error:
            reports = [(1, 0, f"{UNREADABLE} this file was not analysed: {error}")]
        except Exception as error:
            reports = [(1, 0, f"{UNREADABLE} {Failed.of(error).message}")]
        for row, column, text in reports:
            yield row, column, plain(text), type(self)


@cache
def _engine() -> tuple[Discovery, Session, Reviewer]:
    """One for the process, so that a project is outlined once. flake8 has its own workers."""
    return Discovery(Request(force_exclude=True)), Session(jobs=1), Reviewer(uses_baseline=True)


def _check(filename: str, text: str) -> list[Finding]:
    discovery, session, reviewer = _engine()
    file = locate(filename)
    if discovery.is_forced_out(file):
        return []
    target = discovery.target(file)
    reviewer.open([target.workspace])
    is_first = not session.has_seen(target.workspace)
    checked = session.check([target], _drafts(target, text))[target]
    if is_first:
        # flake8 ends its workers without notice, and saving after each file would be quadratic.
        session.save()
    if isinstance(checked, Failed):
        return [failure_finding(target.path, checked)]
    under_noqa = replace(checked, findings=checked.under_noqa)
    return reviewer.new_findings(target, checked) + reviewer.new_findings(target, under_noqa)


def _drafts(target: Target, text: str) -> Drafts:
    """None when the lines are those on disk, so that what is known of the project is kept."""
    try:
        content = Content.read(target.file)
        if content.language is Language.PYTHON and content.source(target.path).text == text:
            return {}
    except UnreadableError:
        pass
    return {target: Content.of_text(Language.PYTHON, text)}
