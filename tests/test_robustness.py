"""No file may crash a run, hang it, or cost another file its findings."""

import os
import resource
import weakref

import pytest
from job_samples import PYTHON, RUBY

from lint_retry.rules import check

TOO_DEEP = "limit of 500 levels"
TOO_LARGE = "limit of 2 MiB"
HOSTILE = {
    "sum.py": (PYTHON + "x = " + "a + " * 100_000 + "a\n", TOO_DEEP),
    "or.py": (PYTHON + "x = " + "a or " * 100_000 + "a\n", TOO_DEEP),
    "chain.py": (PYTHON + "x = a" + ".b()" * 100_000 + "\n", TOO_DEEP),
    "brackets.py": (PYTHON + "x = " + "[" * 5000 + "]" * 5000 + "\n", TOO_DEEP),
    "sum.rb": (RUBY + "x = " + "a + " * 100_000 + "a\n", TOO_DEEP),
    "brackets.rb": (RUBY + "x = " + "[" * 5000 + "]" * 5000 + "\n", TOO_DEEP),
    "huge.py": (PYTHON + "x = 1\n" * 3_500_000, TOO_LARGE),
    "binary.py": (bytes(range(256)) * 100, ""),
    "binary.rb": (bytes(range(256)) * 100, ""),
}


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def concise(project, *arguments, **options):
    ran = project.spawn("lint-retry", "-q", "--output-format=concise", *arguments, **options)
    assert ran[::2] == (1, "")
    return {line.partition(":")[0]: line for line in ran.out.splitlines()}


def test_hostile_files_are_refused_by_name(project):
    project.write({name: text for name, (text, _) in HOSTILE.items()})
    project.write({"good.py": PYTHON, "generated.py": "x = 1\n" * 1_000_000})
    os.mkfifo("pipe.py")
    os.symlink("loop.py", "loop.py")
    os.symlink("nowhere", "dangling.rb")
    os.symlink(".", "again")
    causes = {name: cause for name, (_, cause) in HOSTILE.items()}
    causes |= {
        "pipe.py": "not a regular file",
        "loop.py": "symbolic links",
        "dangling.rb": "No such",
    }

    lines = concise(project, "--jobs=1", preexec_fn=cap_memory_and_time)
    assert "LRT101" in lines.pop("good.py")
    assert lines.keys() == causes.keys()
    for name, cause in causes.items():
        assert "LRT001" in lines[name]
        assert cause in lines[name]


def test_one_deep_file_costs_flake8_no_other(project):
    project.write({"deep.py": PYTHON + "x = " + "a or " * 10_000 + "a\n", "good.py": PYTHON})
    status, out, err = project.spawn("flake8", "--isolated", "--select=LRT", "--jobs=2")
    assert (status, err) == (1, "")
    assert [line.split()[1] for line in out.splitlines()] == ["LRT001", "LRT101"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", PYTHON.encode("utf-16"), "saved as UTF-16"),
        ("a.rb", RUBY.encode("utf-16"), "saved as UTF-16"),
        ("a.rb", "# A job.\r" + RUBY.replace("\n", "\r"), "lines end in CR alone"),
    ],
    ids=["utf-16 python", "utf-16 ruby", "cr"],
)
def test_a_form_that_the_language_does_not_read_is_named(project, name, content, cause):
    project.write({name: content})
    [finding] = project.json()
    assert cause in finding["message"]


def test_cycles_of_imports_and_inheritance(project):
    job = PYTHON.replace("import dramatiq", "from b import dramatiq")
    project.write({"a.py": job, "b.py": "from a import dramatiq\n", "good.py": PYTHON})
    project.write({"a.rb": RUBY.replace("ChargeJob", "A < B"), "b.rb": "class B < A\nend\n"})
    assert project.found() == ["a.rb:8 LRT101", "good.py:8 LRT101"]


def test_an_internal_error_costs_no_other_file_and_is_not_cached(project, monkeypatch):
    def check_file(world, real=check.check_file):
        return {}[world.path] if world.path == "a.py" else real(world)

    project.write({"a.py": PYTHON, "b.py": PYTHON})
    with monkeypatch.context() as patch:
        patch.setattr(check, "check_file", check_file)
        status, out, err = project.lint("--exit-zero")
    assert status == 2
    assert "b.py:8:5" in out
    assert err.startswith("lint-retry: internal error: a.py: ")
    assert err.endswith("KeyError: 'a.py'\n")
    assert project.found() == ["a.py:8 LRT101", "b.py:8 LRT101"]


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C.UTF-8"}, {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
)
def test_odd_names_in_any_locale(project, locale, jobs):
    names = ["a b,%.py", "\x1b[2J\n::error::.py", "é/😀.py", "\udcff/\udcfe.py"]
    project.write(dict.fromkeys(names, PYTHON.replace("failed", "échec")))
    environment = os.environ | locale
    cold = project.spawn("lint-retry", f"--jobs={jobs}", env=environment)
    assert cold[::2] == (1, "")
    assert cold.out.count("warning[LRT101]") == 4
    assert "\x1b" not in cold.out
    assert "\n::" not in cold.out
    assert project.spawn("lint-retry", env=environment) == cold
    project.spawn("lint-retry", "--write-baseline", env=environment)
    assert project.found() == []


@pytest.mark.parametrize(
    "text",
    [
        "type Id[T] = int\n" + PYTHON,
        "\f\n" + PYTHON,
        ("# coding: shift_jis\n" + PYTHON.replace("failed", "表")).encode("shift_jis"),
        ("\n" + PYTHON).replace("\n", "\r"),
        f"x = '\\ud800', {10**30}\n" + PYTHON,
        "nonlocal cell; await cell\n" + PYTHON,
    ],
    ids=["newer syntax", "form feed", "shift_jis", "cr", "unusual constants", "bad scope"],
)
def test_files_as_people_save_them(project, text):
    project.write({"a.py": text})
    for arguments in ([], ["--strict"]):  # The second run takes the tree from the cache.
        assert [each["location"] for each in project.json(*arguments)] == [{"row": 9, "column": 5}]


def test_a_missing_file_keeps_no_earlier_analysis_alive(project, monkeypatch):
    worlds, alive, check_file = [], [], check.check_file

    def check_and_look_for_a_file(world):
        alive.append(sum(each() is not None for each in worlds))
        worlds.append(weakref.ref(world))
        assert world.text("absent.lock") is None
        return check_file(world)

    monkeypatch.setattr(check, "check_file", check_and_look_for_a_file)
    project.write({f"job_{number}.rb": RUBY for number in range(4)})
    project.lint("--jobs=1")
    assert alive == [0, 0, 0, 0]


def test_what_is_too_large_to_read_is_told_that_limit(project):
    with open("a.py", "wb") as stream:
        stream.truncate(65 << 20)
    assert "limit of 64 MiB" in project.json()[0]["message"]
    with open("a.py", "rb") as stream:
        assert "limit of 64 MiB" in project.spawn("lint-retry", "-", stdin=stream).err
