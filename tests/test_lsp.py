"""`lint-retry --lsp`, in a process of its own, through pygls's client."""

import re
import sys
from pathlib import Path

import pytest
from editor import Editor
from lsprotocol import types

JOB = """\
import requests
from celery import shared_task


@shared_task(autoretry_for=(Exception,))
def charge(url):
    try:
        requests.post(url, timeout=5)
    except Exception:
        pass
"""
RUBY_JOB = """\
class ChargeJob
  include Sidekiq::Job

  def perform(url)
    Net::HTTP.post(URI(url), "")
  rescue => error
    logger.error(error)
  end
end
"""
ROUTE = "from fastapi import FastAPI\n@FastAPI().get('/')\nasync def show(url):\n"
VIEW = f"from stock import level\n{ROUTE}    return level(url)\n"
BLOCKING = "import requests\n\n\ndef level(url):\n    return requests.get(url)\n"
HARMLESS = "def level(url):\n    return 1\n"


class Window(Editor):
    """An editor on a project, which names files as the project does."""

    def __init__(self, project, arguments, capabilities):
        command = [Path(sys.executable).with_name("lint-retry"), "--lsp", *arguments]
        super().__init__(command, types.ClientCapabilities(**capabilities))
        self.uri = lambda name: (project.path / name).as_uri()

    def shows(self, name, expected):
        def found():
            return brief(self.published[self.uri(name)].diagnostics)

        self.wait_until(lambda: found() == expected)
        return found() == expected

    def save(self, name):
        document = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(document))

    def close(self, name):
        document = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def actions(self, name, row, only=None):
        at = types.Position(row - 1, 0)
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(self.uri(name)),
            types.Range(at, at),
            types.CodeActionContext([], only),
        )
        return list(self.ask(self.client.text_document_code_action_async(params)))


@pytest.fixture
def start(project):
    windows = []

    def start(*arguments, **capabilities):
        windows.append(Window(project, arguments, capabilities))
        return windows[-1]

    yield start
    assert [each.quit() for each in windows] == [(0, b"")] * len(windows)


def brief(diagnostics):
    return [f"{each.range.start.line + 1} {each.code}" for each in diagnostics]


def applied(text, edits):
    """For a text whose edited lines are ASCII."""
    starts = [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text))]
    for edit in reversed(edits):
        start, end = (starts[e.line] + e.character for e in (edit.range.start, edit.range.end))
        text = text[:start] + edit.new_text + text[end:]
    return text


def test_unsaved_text_of_both_languages_is_checked_as_it_changes(project, start):
    project.write({"jobs.py": "", "charge_job.rb": ""})
    editor = start()
    python, ruby = editor.uri("jobs.py"), editor.uri("charge_job.rb")
    [error], [warning] = editor.open(python, JOB), editor.open(ruby, RUBY_JOB)
    assert brief([error, warning]) == ["9 LRT101", "6 LRT101"]
    assert (error.severity, warning.severity, error.source) == (1, 2, "lint-retry")
    assert error.message.endswith("\nhelp: raise the error again")

    for count in range(1, 20):
        editor.type(python, "\n" * count + JOB)
    assert brief(editor.answer(python)) == ["28 LRT101"]
    editor.type(python, JOB + "def half(\n")
    assert brief(editor.answer(python)) == ["11 LRT001"]
    editor.type(python, JOB.replace("pass", "raise"))
    assert not editor.answer(python)
    editor.close("charge_job.rb")
    assert editor.shows("charge_job.rb", [])
    assert project.read("jobs.py") == ""


def test_a_finding_follows_its_cause_in_another_file(project, start):
    project.write({"views.py": VIEW, "stock.py": HARMLESS})
    editor = start()
    views, stock = editor.uri("views.py"), editor.uri("stock.py")
    assert not editor.open(views, VIEW)
    editor.open(stock, HARMLESS)
    editor.type(stock, BLOCKING)
    assert editor.shows("views.py", ["5 LRT203"])
    [finding] = editor.published[views].diagnostics
    places = [
        (each.location.uri, each.location.range.start) for each in finding.related_information
    ]
    assert (stock, types.Position(4, 11)) in places

    editor.close("stock.py")  # Without saving.
    assert editor.shows("views.py", [])


def test_a_comment_at_the_cause_is_in_use_though_the_finding_is_in_a_closed_file(project, start):
    silenced = BLOCKING.replace("get(url)", "get(url)  # lint-retry: ignore[LRT203]")
    project.write({"views.py": VIEW, "stock.py": BLOCKING})
    editor = start()
    stock = editor.uri("stock.py")
    assert not editor.open(stock, silenced)
    editor.type(stock, silenced.replace("requests.get", "len"))
    assert brief(editor.answer(stock)) == ["5 LRT002"]


@pytest.mark.parametrize("event", ["watcher", "save", "pause"])
def test_a_new_file_on_disk_is_seen(project, start, event):
    project.write({"views.py": VIEW})
    watching = types.DidChangeWatchedFilesClientCapabilities(event == "watcher")
    editor = start(workspace=types.WorkspaceClientCapabilities(did_change_watched_files=watching))
    assert not editor.open(editor.uri("views.py"), VIEW)
    assert len(editor.registrations) == (event == "watcher")
    project.write({"stock.py": BLOCKING})
    if event == "watcher":
        changes = [types.FileEvent(editor.uri("stock.py"), types.FileChangeType.Created)]
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(changes))
    elif event == "save":
        editor.save("views.py")
    else:
        editor.type(editor.uri("views.py"), VIEW + "\n")
    assert editor.shows("views.py", ["5 LRT203"])


def test_settings_and_the_baseline_are_obeyed_as_they_change(project, start):
    project.write({"jobs.py": JOB})
    editor = start()
    assert brief(editor.open(editor.uri("jobs.py"), JOB)) == ["9 LRT101"]
    for settings in ('ignore = ["LRT101"]', 'exclude = ["jobs.py"]', "stricter = true"):
        for text, expected in ((settings, []), ("", ["9 LRT101"])):
            project.write({".lint-retry.toml": text})
            editor.save("jobs.py")
            assert editor.shows("jobs.py", expected)
    assert editor.messages == [
        "lint-retry: .lint-retry.toml: unknown key `stricter`; did you mean `strict`?"
    ]
    project.lint("--write-baseline")
    editor.save("jobs.py")
    assert editor.shows("jobs.py", [])


def test_options_apply_and_only_the_users_own_code_is_checked(project, start):
    editor = start("--ignore=LRT203", "--no-cache")
    editor.client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem("git:/jobs.py", "python", 1, JOB))
    )
    assert not editor.open(editor.uri("a.py"), f"import time\n{ROUTE}    time.sleep(9)\n")
    assert not editor.open(editor.uri(".venv/lib/jobs.py"), JOB)
    assert brief(editor.open(editor.uri("new folder/é #1.py"), JOB)) == ["9 LRT101"]
    assert brief(editor.open("untitled:Untitled-1", RUBY_JOB, "ruby")) == ["6 LRT101"]
    assert "git:/jobs.py" not in editor.published


@pytest.mark.parametrize(("encoding", "column"), [(None, 15), ("utf-8", 18), ("utf-32", 14)])
def test_positions_are_in_the_editors_units(start, encoding, column):
    editor = start(
        "--strict",
        general=types.GeneralClientCapabilities(position_encodings=encoding and [encoding]),
    )
    text = "import time\r\n\x0c# \u2028\r\nasync def nap():\r\n    _ = 'é😀'; time.sleep(9)\r\n"
    [finding] = editor.open(editor.uri("nap.py"), text)
    assert finding.range.start == types.Position(3, column)
    assert finding.range.end == types.Position(3, column + len("time.sleep(9)"))


def test_a_lone_cr_ends_a_line_for_the_editor_though_not_for_ruby(start):
    editor = start()
    assert brief(editor.open(editor.uri("job.rb"), "\ufeff# a\rb\n" + RUBY_JOB)) == ["8 LRT101"]


@pytest.mark.parametrize(
    ("name", "text", "row", "line_end"),
    [("jobs.py", JOB, 9, "\r\n"), ("job.rb", RUBY_JOB, 6, "\n")],
    ids=["python", "ruby"],
)
def test_each_action_ends_the_finding(project, start, name, text, row, line_end):
    text = text.replace("\n", line_end)
    project.write({name: text, "send.py": "from jobs import charge\ncharge.delay(1)\n"})
    editor = start()
    uri = editor.uri(name)
    editor.open(uri, text)
    assert editor.actions(name, 1) == editor.actions(name, row, ["source.fixAll"]) == []
    fix, ignore = editor.actions(name, row)
    [reported] = project.json(name)
    is_automatic = reported["fix"]["applicability"] == "automatic"
    assert (is_automatic, fix.is_preferred) == (name == "jobs.py",) * 2
    assert (ignore.title, ignore.is_preferred) == ("Ignore LRT101 (swallowed-retry) here", False)
    for action in (fix, ignore):
        changed = applied(text, action.edit.changes[uri])
        assert changed.count("\n") == changed.count(line_end)
        editor.type(uri, changed)
        assert not editor.answer(uri)


def test_an_action_is_for_the_latest_text(start):
    editing = types.WorkspaceEditClientCapabilities(document_changes=True)
    editor = start(workspace=types.WorkspaceClientCapabilities(workspace_edit=editing))
    editor.open(editor.uri("jobs.py"), JOB)
    editor.type(editor.uri("jobs.py"), "\n" + JOB)
    [change] = editor.actions("jobs.py", 10)[-1].edit.document_changes
    assert (change.text_document.version, change.edits[0].range.start.line) == (2, 9)


def test_a_comment_is_never_put_in_a_string_or_after_a_backslash(start):
    editor = start("--strict")
    for number, (body, row) in enumerate(
        [("_ = 1, \\\n        time.sleep(9)", 4), ("_ = '''\n    ''', time.sleep(9)", 4)]
    ):
        name, text = f"nap{number}.py", f"import time\nasync def nap():\n    {body}\n"
        assert brief(editor.open(editor.uri(name), text)) == [f"{row} LRT203"]
        changed = applied(text, editor.actions(name, row)[-1].edit.changes[editor.uri(name)])
        assert body in changed
        editor.type(editor.uri(name), changed)
        assert not editor.answer(editor.uri(name))


def test_misuse_is_refused_in_one_line(project, monkeypatch):
    assert project.refusal("--lsp", "jobs.py").startswith("--lsp checks the files that the editor")
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert project.refusal("--lsp").endswith("install `lint-retry[lsp] @ git+<git-url>`")


def test_the_server_ends_when_the_editor_has_gone(project):
    assert project.spawn("lint-retry", "--lsp", input="") == (1, "", "")
