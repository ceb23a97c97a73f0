"""What a file's check finds, and what it says that it read, depend on no check before it."""

from functools import cache
from random import Random

import pytest
from marked_code import is_source, marked_fixtures

from lint_retry.analysis.index.loader import Options
from lint_retry.analysis.index.outlining import outline_of
from lint_retry.analysis.index.project import Project
from lint_retry.analysis.scopes.openers import find_openers
from lint_retry.analysis.values.world import World
from lint_retry.languages.reading import decode, language_of, parse
from lint_retry.model.source import Language, Source, UnreadableError
from lint_retry.rules.check import check_file


class Files:
    """A loader for files that are in memory."""

    def __init__(self, files):
        self._files = files
        self.source, self.tree = cache(self._source), cache(lambda path: parse(self.source(path)))
        self.outlines = {path: outline_of(self.tree(path)) for path in files if is_source(path)}

    def _source(self, path):
        if path not in self._files:
            raise UnreadableError("there is no such file")
        language = language_of(path) or Language.PYTHON
        return Source(path, language, decode(self._files[path], language))


def has_several_sound_files(fixture):
    sources = [data for name, data in fixture.files().items() if is_source(name)]
    return len(sources) > 1 and not any(b"LRT001" in each for each in sources)


def checked(project, path):
    world = World(project, path)
    return check_file(world), world.reads, world.terms


@pytest.mark.parametrize(
    "fixture", list(filter(has_several_sound_files, marked_fixtures())), ids=lambda each: each.name
)
def test_a_file_is_checked_alike_alone_and_after_others(fixture):
    loader, options = Files(fixture.files()), Options(strict=True)
    openers = find_openers(Project(loader, {}, options)).project.openers
    alone = {path: checked(Project(loader, {}, options, openers), path) for path in loader.outlines}
    paths = Random(fixture.name).sample(sorted(alone), len(alone))
    for order in (paths, paths[::-1]):
        project = Project(loader, {}, options, openers)
        assert {path: checked(project, path) for path in order} == alone
