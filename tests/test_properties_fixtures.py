"""The fixtures, rewritten in ways that mean nothing, and damaged in ways that mean anything."""

import re
from contextlib import suppress
from random import Random

import pytest
from generated_jobs import seeded
from hypothesis import given
from hypothesis import strategies as st
from marked_code import is_source, marked_fixtures
from rewrites import add_comments, change_whitespace, reformat, rename_locals

from lint_retry.languages.reading import parse
from lint_retry.model.source import Language, Source, UnreadableError
from lint_retry.model.tree import walk

# Comments do matter where they suppress a finding, and a broken file cannot be rewritten.
_NOT_REWRITABLE = re.compile(rb"lint-retry: ignore|noqa|LRT001")

SOURCES = [
    (name, data)
    for fixture in marked_fixtures()
    for name, data in fixture.files().items()
    if is_source(name) and data
]


def findings(project):
    return [(each["filename"], each["code"]) for each in project.json("--strict", "--no-cache")]


@pytest.mark.parametrize(
    "fixture",
    [f for f in marked_fixtures() if not any(map(_NOT_REWRITABLE.search, f.files().values()))],
    ids=lambda fixture: fixture.name,
)
def test_rewriting_changes_no_finding(project, fixture):
    project.write(fixture.files())
    before, random = findings(project), Random(fixture.name)
    sources = {name: data for name, data in fixture.files().items() if is_source(name)}
    for rewrite in (rename_locals, reformat, change_whitespace, add_comments):
        rewritten = {name: rewrite(name, data, random) for name, data in sources.items()}
        project.write(rewritten)
        assert findings(project) == before, rewrite.__name__


def test_no_node_is_in_a_tree_twice():
    """The cache would give two for it, and a warm run other findings than a cold one."""
    for name, data in SOURCES:
        language = Language.PYTHON if name.endswith(".py") else Language.RUBY
        with suppress(UnreadableError):
            tree = parse(Source(name, language, data.decode(errors="replace")))
            nodes = list(walk(tree.body, into_definitions=True))
            assert len(nodes) == len(set(nodes)), name


@st.composite
def damaged_files(draw):
    """The start of one file, then perhaps the end of another, cut between bytes or lines."""
    name, first = draw(st.sampled_from(SOURCES))
    second = draw(st.sampled_from([first, b""]) | st.sampled_from([data for _, data in SOURCES]))
    cut = draw(st.sampled_from([rb"(?s).", rb".*\n", rb"(?s).*?\n\n"]))
    head, tail = re.findall(cut, first), re.findall(cut, second)
    kept = head[: draw(st.integers(0, len(head)))] + tail[draw(st.integers(0, len(tail))) :]
    return name, b"".join(kept)


@seeded
@given(files=st.lists(damaged_files(), min_size=4, max_size=4))
def test_damaged_files_are_checked_and_fixed_without_a_crash(project, files):
    for old in project.path.glob("damaged*"):
        old.unlink()
    project.write(
        {f"damaged{n}.{name.rpartition('.')[2]}": data for n, (name, data) in enumerate(files)}
    )
    for action in ("--output-format=full", "--diff"):
        ran = project.lint("--strict", "--no-cache", action)
        assert ran.status in (0, 1), ran.out + ran.err
