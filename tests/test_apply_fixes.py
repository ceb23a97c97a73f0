"""How fixes reach files. What each rule's fix says is tested with the fixtures."""

import os
import stat

import pytest
from job_samples import PYTHON, PYTHON_FIXED, RUBY, RUBY_FIXED, with_comment
from msgspec.structs import replace

from lint_retry.cli import console
from lint_retry.engine import fixing
from lint_retry.model.finding import Edit
from lint_retry.rules import check

UNSAFE = "--unsafe-fixes"
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed ends": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "emoji": lambda text: text.replace("failed", "😀\u2028\f").encode(),
    "latin-1": lambda text: ("# coding: latin-1\n" + text.replace("fail", "é")).encode("latin-1"),
    # 0x8790 is one of cp932's second spellings, which encoding the text again would change.
    "cp932": lambda text: (
        ("# coding: cp932\n" + text).encode().replace(b"fail", b"\x95\x5c\x87\x90")
    ),
}


def save_both(project, form):
    project.write({"a.py": SAVED_AS[form](PYTHON), "a.rb": SAVED_AS[form](RUBY)})


def assert_both_fixed(project, form):
    assert (project.path / "a.py").read_bytes() == SAVED_AS[form](PYTHON_FIXED)
    assert (project.path / "a.rb").read_bytes() == SAVED_AS[form](RUBY_FIXED)


@pytest.fixture
def rewrite_fixes(monkeypatch):
    """Gives each fix other edits, as a faulty or awkward rule would."""

    def install(edits_of):
        def check_file(*arguments, real=check.check_file):
            report = real(*arguments)
            findings = (replace(f, fix=replace(f.fix, edits=edits_of(f))) for f in report.findings)
            return replace(report, findings=tuple(findings))

        monkeypatch.setattr(check, "check_file", check_file)

    return install


@pytest.mark.parametrize("form", SAVED_AS)
def test_only_the_edit_changes(project, form):
    save_both(project, form)
    status, out, err = project.lint("--fix", UNSAFE)
    assert (status, err) == (0, "")
    assert out.startswith("Fixed 2 findings in 2 files:\n  a.py: LRT101 ")
    assert "safe to run twice" in out
    assert_both_fixed(project, form)
    assert project.lint("--fix", UNSAFE).out.startswith("Fixed nothing.")
    assert_both_fixed(project, form)


@pytest.mark.parametrize("form", SAVED_AS)
def test_git_applies_the_patch(project, form):
    project.git("init")
    save_both(project, form)
    assert project.lint("--diff", UNSAFE, "-o", "../patch").status == 1
    assert (project.path / "a.py").read_bytes() == SAVED_AS[form](PYTHON)
    project.git("-c", "core.autocrlf=false", "apply", "../patch")
    assert_both_fixed(project, form)
    assert project.lint("--diff", UNSAFE)[:2] == (0, "")


def test_a_patch_from_a_subfolder_with_odd_names(project, monkeypatch):
    project.git("init")
    names = ["sub/a b.py", 'sub/"é\\\n.py', "sub/##[error]x.py"]
    project.write(dict.fromkeys(names, PYTHON))
    monkeypatch.chdir("sub")
    patch = project.lint("--diff", UNSAFE).out
    assert "##[" not in patch
    project.git("apply", input=patch.encode())
    assert [project.read(name) for name in names] == [PYTHON_FIXED] * 3


def test_source_in_a_patch_commands_neither_a_runner_nor_a_terminal(project, monkeypatch):
    context = "  ::Audit::Log.error('\x1b[2J')\n  end\n"
    project.write({"a.rb": RUBY.replace("  end\n", context)})
    with monkeypatch.context() as terminal:
        terminal.setattr(console, "_is_terminal", lambda _: True)
        assert "error('\\x1b[2J')" in project.lint("--diff", UNSAFE).out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    patch = project.lint("--diff", UNSAFE).out
    first, *_, last = patch.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    project.git("apply", input=patch.encode())
    assert project.found() == []


def test_mode_and_links_stay(project):
    project.write({"real.py": PYTHON})
    os.chmod("real.py", 0o751)
    os.symlink("real.py", "link.py")
    assert project.lint("--fix", UNSAFE)[::2] == (0, "")
    assert project.read("real.py") == PYTHON_FIXED
    assert stat.S_IMODE(os.stat("real.py").st_mode) == 0o751
    assert os.readlink("link.py") == "real.py"
    assert sorted(os.listdir()) == [".lint-retry.toml", "link.py", "real.py"]


@pytest.mark.parametrize("arguments", [["--fix"], ["--fix", "far.py"], ["--diff"]])
def test_nothing_is_written_through_a_link_out_of_the_project(project, arguments):
    project.write({"../outside.py": PYTHON})
    os.symlink("../outside.py", "far.py")
    _, out, err = project.lint(*arguments, UNSAFE)
    assert "far.py was not fixed: it is a link to a file outside the project" in err
    assert "+++" not in out
    assert project.read("../outside.py") == PYTHON


def test_only_reported_findings_are_fixed(project):
    project.write({"old.py": PYTHON})
    project.lint("--write-baseline")
    silenced = with_comment(PYTHON, "# noqa: LRT101")
    project.write({"new.py": PYTHON, "silenced.py": silenced})
    project.lint("--fix", UNSAFE, "--ignore=LRT101")
    assert project.read("new.py") == PYTHON
    project.lint("--fix", UNSAFE)
    texts = [project.read(name) for name in ("old.py", "silenced.py", "new.py")]
    assert texts == [PYTHON, silenced, PYTHON_FIXED]


def test_what_is_left_is_reported_at_its_new_place(project):
    project.write({"a.py": PYTHON + "x = 1  # lint-retry: ignore[LRT101]\n"})
    assert project.found("--fix", UNSAFE) == ["a.py:11 LRT002"]


def test_standard_input_is_fixed_to_standard_output(project):
    project.write({"a.py": "x = 1\n"})
    ran = project.spawn("lint-retry", "--fix", UNSAFE, "--stdin-filename=a.py", "-", input=PYTHON)
    assert ran[:2] == (0, PYTHON_FIXED)
    assert project.read("a.py") == "x = 1\n"


def test_a_file_that_changed_meanwhile_is_left_alone(project, monkeypatch):
    def write(fixer, real=fixing.Fixer.write):
        project.write({"a.py": "# edited\n" + PYTHON})
        real(fixer)

    monkeypatch.setattr(fixing.Fixer, "write", write)
    project.write({"a.py": PYTHON, "b.py": PYTHON})
    status, out, err = project.lint("--fix", UNSAFE)
    assert (status, err) == (1, "warning: a.py was not fixed: it changed on disk during the run\n")
    assert "a.py:9:5" in out
    assert (project.read("a.py"), project.read("b.py")) == ("# edited\n" + PYTHON, PYTHON_FIXED)


def test_a_partly_parsed_file_is_left_alone(project):
    project.write({"a.rb": RUBY + "x = (1 +\n"})
    assert "a.rb was not fixed: it was only partly parsed" in project.lint("--fix", UNSAFE).err
    assert project.read("a.rb") == RUBY + "x = (1 +\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("(", "the result would not be valid"), ("", "the finding would remain")],
)
def test_a_faulty_fix_costs_no_other(project, rewrite_fixes, content, cause):
    rewrite_fixes(
        lambda finding: tuple(
            replace(edit, content=content) if finding.span.start.row == 8 else edit
            for edit in finding.fix.edits
        )
    )
    project.write({"a.py": PYTHON + PYTHON.replace("def charge", "def refund")})
    status, _, err = project.lint("--fix", UNSAFE)
    assert status == 1
    assert err.startswith(f"warning: a.py:8: LRT101 was not fixed: {cause}")
    assert project.read("a.py") == PYTHON + PYTHON_FIXED.replace("def charge", "def refund")


def header_edit(finding, content):
    start = replace(finding.span.start, row=1, column=1)
    return Edit(replace(finding.span, start=start, end=start), content)


def test_overlapping_fixes_take_turns_and_equal_edits_are_shared(project, rewrite_fixes):
    rewrite_fixes(lambda f: (header_edit(f, f"# {f.span.start.row > 20}\n"), *f.fix.edits))
    project.write({"a.py": PYTHON * 3})
    assert project.lint("--fix", UNSAFE)[::2] == (0, "")
    assert project.read("a.py") == "# True\n# False\n" + PYTHON_FIXED * 3


def test_rounds_are_bounded(project, rewrite_fixes, monkeypatch):
    monkeypatch.setattr(fixing, "MAX_ROUNDS", 2)
    rewrite_fixes(lambda f: (header_edit(f, f"# {f.span.start.row}\n"), *f.fix.edits))
    project.write({"a.py": PYTHON * 3})
    assert "its fixes did not settle in 2 rounds" in project.lint("--fix", UNSAFE).err
    assert project.read("a.py") == PYTHON * 3


def test_a_patch_that_reaches_outside_the_folder_starts_at_the_repository(project, monkeypatch):
    project.git("init")
    names = ["src/docs/a.py", "src/shop/tasks.py"]
    project.write(dict.fromkeys(names, PYTHON))
    monkeypatch.chdir("src/docs")
    _, patch, err = project.lint("--diff", UNSAFE, "..")
    project.git("apply", input=patch.encode(), cwd=project.path)
    assert [project.read(name) for name in names] == [PYTHON_FIXED] * 2
    assert f"so apply it in {project.path}\n" in err
