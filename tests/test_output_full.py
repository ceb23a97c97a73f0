"""The default format: excerpts, and fixes as diffs."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from output_samples import SWALLOW, TASKS, after, at, finding, fix, run_of, source

from lint_retry.model.finding import Applicability, Cause, Edit, Fix, Note, Severity
from lint_retry.model.source import Position, Span
from lint_retry.output.formats import render


def shown(found, *files):
    return render("full", run_of([found], *files), colour=False)


def evidence(found, *files):
    """The lines between the heading's blank row and the one before the help."""
    return shown(found, *files).partition("\nhelp: ")[0].split("\n")[3:-1]


def diff(file, *edits):
    text = shown(finding(file.span(0, 1), fix=fix(*edits)), file)
    return text.partition("help: raise the error again\n")[2].split("\n")[:-2]


def test_a_finding_shows_its_evidence_its_help_and_its_fix():
    assert shown(SWALLOW, TASKS).split("\n") == [
        "error[LRT101]: this handler ends the job as a success, so Celery never retries it",
        "  --> shop/tasks.py:18:5",
        "   |",
        "14 | @app.task(autoretry_for=(ConnectionError,))",
        "   |           -------------------------------- ConnectionError should be retried",
        "...",
        "18 |     except Exception:",
        "   |     ^^^^^^^^^^^^^^^^ caught here and not raised again",
        "   |",
        "help: raise the error again",
        '19 |         log.exception("could not charge %s", order_id)',
        "   +         raise",
        "",
        "",
    ]


@pytest.mark.parametrize("format", ["full", "concise"])
def test_colour_adds_nothing_but_colour(format):
    coloured, plain = (render(format, run_of([SWALLOW], TASKS), colour=on) for on in (True, False))
    assert coloured != plain
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain


def test_other_files_get_a_heading_and_a_chain_keeps_its_order():
    view = source("def helper():\n    fetch()\nasync def view():\n    helper()\n", "view.py")
    client = source("\n" * 99 + "    time.sleep(5)\n", "lib/client.py")
    call = view.span(len(view.text) - 9, len(view.text) - 1)
    found = finding(
        call,
        Note("calls helper", call, is_step=True),
        Note("calls fetch", at(view, "fetch()"), is_step=True),
        Note("sleeps", at(client, "time.sleep(5)"), is_step=True),
    )
    assert evidence(found, view, client) == [
        "  2 |     fetch()",
        "    |     ------- (2) calls fetch",
        "  3 | async def view():",
        "  4 |     helper()",
        "    |     ^^^^^^^^ (1) calls helper",
        "    |",
        "   ::: lib/client.py:100:5",
        "    |",
        "100 |     time.sleep(5)",
        "    |     ------------- (3) sleeps",
    ]


def test_labels_on_one_line_are_stacked():
    file = source("with lock: await job\n")
    notes = [Note(message, at(file, "lock")) for message in ("taken here", "not re-entrant")]
    assert evidence(finding(at(file, "await job"), *notes), file) == [
        "1 | with lock: await job",
        "  |      ---- taken here",
        "  |           not re-entrant",
        "  |            ^^^^^^^^^",
    ]


def test_a_note_over_many_lines_shows_its_start_and_its_end():
    call = "task(\n    a=1,\n    b=2,\n    c=3,\n    d=4,\n)\n"
    file = source(f"@{call}def job(): ...\n")
    assert evidence(finding(at(file, "job"), Note("retried", at(file, call))), file) == [
        "1 | @task(",
        "  |  -----",
        "2 |     a=1,",
        "  |     ----",
        "...",
        "6 | )",
        "  | - retried",
        "7 | def job(): ...",
        "  |     ^^^",
    ]


@pytest.mark.parametrize(
    ("before", "printed", "cells"),
    [
        ("\t\t", " " * 8, 8),
        ('"注文😀"; ', '"注文😀"; ', 10),
        ('"e\u0301"; ', '"e\u0301"; ', 5),
        ('"\x1b\f\u2028"; ', r'"\x1b\x0c\u2028"; ', 18),
        ('"##[x]"; ', r'"##\[x]"; ', 10),
        ("::Job.", "::Job.", 6),
    ],
)
def test_carets_stand_under_the_span(before, printed, cells):
    file = source(f"{before}待つ()\n")
    assert evidence(finding(at(file, "待つ()")), file) == [
        f"1 | {printed}待つ()",
        f"  | {' ' * cells}^^^^^^",
    ]


def test_a_long_line_is_trimmed_around_each_label():
    file = source(f"lock; {'a; ' * 100_000}wait(); {'b; ' * 100_000}\n")
    lines = evidence(finding(at(file, "wait()"), Note("held", at(file, "lock"))), file)
    assert max(map(len, lines)) <= 150
    assert (lines[0][:9], lines[0][-3:], lines[1]) == ("1 | lock;", "...", "  | ---- held")
    assert (lines[2][:7], lines[2][-3:]) == ("1 | ...", "...")
    assert lines[2].index("wait()") == lines[3].index("^^^^^^")


def test_an_error_past_the_last_line_gets_one_caret():
    end = Position(3, 1)
    assert evidence(finding(Span("tasks.py", end, end)), source("call(")) == ["3 |", "  | ^"]


def test_a_file_that_cannot_be_read_keeps_its_place_and_notes():
    assert shown(SWALLOW).split("\n")[1:5] == [
        " --> shop/tasks.py:18:5",
        "  = line 18: caught here and not raised again",
        "  = line 14: ConnectionError should be retried",
        "help: raise the error again",
    ]


@pytest.mark.parametrize(
    ("is_complete", "how"), [(True, "needs --unsafe-fixes"), (False, "by hand only")]
)
def test_a_suggested_fix_says_what_applies_it(is_complete, how):
    file = source("get(url)\n")
    edit = Edit(after(file, "url"), ", timeout=5")
    suggested = Fix("add a timeout", Applicability.SUGGESTED, (edit,), is_complete)
    assert shown(finding(file.span(0, 1), fix=suggested), file).split("\n")[-5:-2] == [
        f"suggestion ({how}): add a timeout",
        "1 - get(url)",
        "  + get(url, timeout=5)",
    ]


def test_lines_after_an_insertion_keep_their_numbers():
    file = source("import os\n" + "\n" * 20 + "except A:\n    pass\nclose()")
    edits = (after(file, "os\n"), "import arq\n"), (at(file, "pass"), "raise")
    assert diff(file, *edits) == [
        " 1 | import os",
        "   + import arq",
        "...",
        "22 | except A:",
        "23 -     pass",
        "   +     raise",
        "24 | close()",
    ]


def test_a_change_at_the_end_of_a_long_line_is_in_view():
    file = source(f"get({'a, ' * 200}url)\n")
    removed, added = diff(file, (after(file, "url"), ", timeout=5"))
    assert removed.endswith("a, url)")
    assert added.startswith("  + ...") and added.endswith("url, timeout=5)")


def test_the_middle_of_a_long_change_is_left_out():
    file = source("start\n")
    lines = diff(file, (after(file, "start\n"), "".join(f"line {n}\n" for n in range(50))))
    assert lines[4:7] == ["  + line 3", "...", "  + line 46"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab \n", min_size=1, max_size=12), st.text("bc\n", max_size=5), st.data())
def test_every_line_of_a_diff_is_the_line_of_that_number(text, content, data):
    file = source(text)
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    old, new = text + "\n", text[:start] + content + text[end:] + "\n"
    lines = [line for line in diff(file, (file.span(start, end), content)) if line != "..."]
    assert bool(lines) == (old != new)
    for line in lines:
        number, sign, printed = re.fullmatch(r" *(\d*) ([-+|]) ?(.*)", line).groups()
        if sign == "+":
            assert not number and printed in map(str.rstrip, new.split("\n"))
        else:
            assert old.split("\n")[int(number) - 1].rstrip() == printed


def test_the_default_format_loads_no_heavy_library():
    probe = "import sys, lint_retry.output.full; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"rich", "libcst", "tree_sitter", "xml"} & set(loaded)


def caused_by(label, path, rows, **changes):
    cause = Cause(source("query()", path).span(0, 5), label)
    spans = (Span("views.py", Position(row, 1), Position(row, 2)) for row in rows)
    return [finding(span, cause=cause, **changes) for span in spans]


def test_findings_with_one_cause_are_counted_with_three_examples():
    warnings = caused_by("the query", "db.py", range(1, 1200), severity=Severity.WARNING)
    run = run_of(warnings + caused_by("the query", "db.py", [2000]))
    assert render("full", run, colour=False).splitlines() == [
        "error[LRT101]: never retried",
        " --> views.py:2000:1",
        "help: raise the error again",
        "note: 1,200 findings have this cause, the query in db.py",
        "  also views.py:1:1: never retried",
        "  also views.py:2:1: never retried",
        "  and 1,197 more, which --output-format concise lists",
        "",
    ]
    assert render("concise", run, colour=False).count("\n") == 1200


def test_other_causes_stay_apart_and_errors_come_first():
    findings = [
        *caused_by("the query", "db.py", [1], code="LRT203", severity=Severity.WARNING),
        *caused_by("the query", "db.py", [2, 4, 7]),
        *caused_by("the sleep", "db.py", [3]),
        *caused_by("the query", "other.py", [5]),
    ]
    text = render("full", run_of(findings), colour=False)
    assert re.findall(r"--> views.py:(\d+)", text) == list("234571")
