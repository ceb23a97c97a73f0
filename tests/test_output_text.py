"""File names and source text stay text, in every format."""

import html
import json
import os
import re
from urllib.parse import unquote, unquote_to_bytes
from xml.etree import ElementTree

import msgspec
import pytest
from markdown_it import MarkdownIt
from output_samples import after, finding, fix, run_of, source

from lint_retry.model.finding import Applicability, JobListing, Note
from lint_retry.output.escaping import plain
from lint_retry.output.formats import FORMATS, render
from lint_retry.output.github import step_summary
from lint_retry.output.jobs import render_jobs

AWKWARD = [
    "a,b: 100% %0A",
    "::error::forged",
    " ::error::forged",
    "a\n::error::forged\r::warning::forged",
    "##[error]forged ##vso[task.complete]",
    "\x1b[2J\x9b0m\x07\x7f",
    "\u202ereversed\u2028\uffff",
    "[bold]<img src=x> &amp; | *a* [link](1) {0} \\ ]]>",
    "caf\udce9 é😀",
]
each_awkward_text = pytest.mark.parametrize("text", AWKWARD, ids=ascii)


def run_with(text):
    """The text is in two file names, the source, the messages and the fix."""
    file, other = (source(f"{text}\n", text + suffix) for suffix in (".py", ".rb"))
    edit = (after(file, text), text)
    found = finding(
        file.span(0, 1),
        Note(text, other.span(0, len(text)), is_step=True),
        message=text,
        help=text,
        fix=fix(edit, message=text, applicability=Applicability.SUGGESTED),
    )
    return run_of([found], file, other)


def commands_in(log):
    """The commands that a CI runner would obey, after checking that a terminal obeys nothing."""
    assert all(line.isprintable() for line in log.split("\n"))
    assert "##[" not in log and "##vso[" not in log
    return re.findall(r"(?m)^\s*::(\w+)", log)


@each_awkward_text
@pytest.mark.parametrize("format", FORMATS)
def test_no_format_lets_text_act_on_a_terminal_or_a_log(format, text):
    log = render(format, run_with(text), colour=False)
    assert commands_in(log) == (["error"] if format == "github" else [])


@each_awkward_text
def test_a_job_takes_one_line_of_the_table(text):
    table = render_jobs([JobListing(text, text, text, run_with(text).findings[0].span)], False)
    assert (commands_in(table), table.partition("\n\n")[0].count("\n")) == ([], 1)


@each_awkward_text
def test_json_gives_the_text_back_to_a_strict_reader(text):
    run = run_with(text)
    (found,), (entry,), rdjson, _ = (
        msgspec.json.decode(render(format, run, colour=False))
        for format in ("json", "gitlab", "rdjson", "sarif")
    )
    expected = text.replace("\udce9", r"\xe9")
    assert found["message"] == found["fix"]["edits"][0]["content"] == expected
    assert found["filename"] == entry["location"]["path"] == f"{expected}.py"
    assert rdjson["diagnostics"][0]["location"]["path"] == f"{expected}.py"


@each_awkward_text
def test_junit_gives_the_text_back(text):
    report = ElementTree.fromstring(render("junit", run_with(text), colour=False))
    assert plain(report.find("*/*/failure").get("message")) == plain(text)


@pytest.mark.parametrize("name", ["a,b: 100% %0A", "::error::x", "a\nb\rc", "é😀"])
def test_an_annotation_names_the_very_file(name):
    head, _, text = render("github", run_with(name), colour=False)[len("::error ") :].partition(
        "::"
    )
    properties = dict(pair.split("=", 1) for pair in head.split(","))
    assert unquote(properties["file"]) == f"{name}.py"
    assert commands_in(unquote(text)) == []


@each_awkward_text
def test_the_step_summary_holds_no_markup_of_the_users(text):
    page = MarkdownIt().render(step_summary(run_with(text)))
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "table", "tr", "th", "td", "code", "br"}
    assert html.unescape(re.search("<code>(.*?)</code>", page)[1]) == f"{plain(text)}.py:1:1"


@each_awkward_text
def test_a_sarif_uri_gives_the_bytes_of_the_name_back(text):
    (result,) = json.loads(render("sarif", run_with(text), colour=False))["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%./~-]+", uri, re.ASCII)
    assert unquote_to_bytes(uri) == os.fsencode(f"{text}.py")


def test_a_sarif_message_holds_no_placeholder_or_link_of_the_users():
    log = json.loads(render("sarif", run_with(r"d[k](1) {0} \n"), colour=False))
    assert log["runs"][0]["results"][0]["message"]["text"].startswith(r"d\[k\](1) {{0}} \\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sidekiq::Job 注文 👩\u200d💻 C:\\app", "Sidekiq::Job 注文 👩\u200d💻 C:\\app"),
        ("a\nb\tc\x1b", r"a\nb\tc\x1b"),
        ("  ::error::x", r"  \::error::x"),
        ("x ##[error]", r"x ##\[error]"),
        ("caf\udce9 \ud800", r"caf\xe9 \ud800"),
        ("caf\udcc3\udca9", "café"),
    ],
    ids=ascii,
)
def test_plain_changes_only_what_could_act(text, expected):
    assert plain(text) == expected
