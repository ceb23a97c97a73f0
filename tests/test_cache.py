import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from job_samples import PYTHON, RUBY, SPREAD, SPREAD_FINDINGS

from lint_retry.engine import cache, checker, index, trees
from lint_retry.model.source import Language, Source
from lint_retry.rules import check

RQ_JOB = PYTHON.replace("import dramatiq", "").replace("@dramatiq.actor", "")
ENQUEUE = "from rq import Queue, Retry\nfrom work import charge\nQueue().enqueue(charge, 1{})\n"
CHANGES = [
    {"shop/queueing.py": SPREAD["shop/queueing.py"].replace("=3", "=0")},
    {"shop/queueing.py": SPREAD["shop/queueing.py"]},
    {"shop/queueing.py": None},
    {"shop/queueing/__init__.py": SPREAD["shop/queueing.py"]},
    {"app/models/runner.rb": "class Runner\nend\n"},
    {"lib/more.rb": SPREAD["app/models/runner.rb"]},
    {"lib/more.rb": None},
    {"views.py": ENQUEUE.format("")},
    {"views.py": ENQUEUE.format(", retry=Retry(max=3)")},
    {".gitignore": "views.py"},
    {".gitignore": None},
    {".lint-retry.toml": '[python]\nrecords = ["log.exception"]\nretries = ["work.again"]'},
    {"views.py": None},
]


@pytest.fixture
def trusted_stamps(monkeypatch):
    """As if every file were old enough for its stamp to be believed."""
    monkeypatch.setattr(index, "_TICK_NS", 0)


def entries(folder):
    return sorted(folder.glob("*/?/*"))


@pytest.mark.usefixtures("trusted_stamps")
@pytest.mark.parametrize("most_changed", [0, 3, 100])
def test_the_cache_never_changes_a_result(project, monkeypatch, most_changed):
    monkeypatch.setattr(checker, "_MOST_CHANGED", most_changed)
    job = "def again(): tries = 1\n" + RQ_JOB.replace('log.exception("failed")', "again()")
    project.write(SPREAD | {"work.py": job})
    last = project.json()
    for change in CHANGES:
        time.sleep(0.02)
        for name, text in change.items():
            os.remove(name) if text is None else project.write({name: text})
        project.json("shop/__init__.py")
        current = project.json()
        assert current == project.json("--no-cache"), change
        if change != {"views.py": None}:
            assert current != last, change
        last = current


@pytest.mark.usefixtures("trusted_stamps")
def test_an_edit_that_keeps_size_and_time_is_seen(project):
    project.write({"a.py": PYTHON + "        False\n"})
    assert project.found() == ["a.py:8 LRT101"]
    before = os.stat("a.py")
    time.sleep(0.02)
    project.write({"a.py": PYTHON + "        raise\n"})
    os.utime("a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.found() == []


def test_a_young_stamp_is_not_believed(project, monkeypatch):
    project.write({"a.py": PYTHON + "        False\n"})
    frozen, real = os.stat("a.py"), os.stat
    monkeypatch.setattr(index.time, "time_ns", lambda: frozen.st_ctime_ns + 1000)
    monkeypatch.setattr(
        os,
        "stat",
        lambda path, **rest: frozen if str(path).endswith("a.py") else real(path, **rest),
    )
    assert project.found() == ["a.py:8 LRT101"]
    project.write({"a.py": PYTHON + "        raise\n"})
    assert project.found() == []


def test_an_edit_parses_only_that_file(project, monkeypatch):
    project.write(SPREAD)
    project.lint()
    parsed, parse = [], trees.parse
    monkeypatch.setattr(trees, "parse", lambda source: parsed.append(source.path) or parse(source))
    project.write({"shop/tasks.py": "\n" + SPREAD["shop/tasks.py"]})
    assert project.found("shop/tasks.py") == ["shop/tasks.py:9 LRT101"]
    assert parsed == ["shop/tasks.py"]


def test_a_tree_is_unpacked_only_if_there_was_no_room_to_hold_it(project, monkeypatch):
    project.write(SPREAD)
    with monkeypatch.context() as patch:
        patch.setattr(trees, "_MOST_HELD_BYTES", 0)
        assert project.found("--no-cache") == SPREAD_FINDINGS
    monkeypatch.delattr(trees, "unpack")
    assert project.found("--no-cache") == SPREAD_FINDINGS


def test_the_room_of_a_tree_is_given_back_when_its_file_changes(monkeypatch):
    monkeypatch.setattr(trees, "_MOST_HELD_BYTES", 1000)
    store = trees.Trees(cache.Cache(None))
    for number in range(100):
        source, digest = Source("a.py", Language.PYTHON, PYTHON + f"x = {number}"), str(number)
        store.outline(source, digest)
        assert store.tree(source, digest) is store.tree(source, digest)


def test_a_function_is_unpacked_when_its_body_is_read():
    text = "class A\n  def f\n    g()\n  end\nend\ndef odd\n  h\udc80()\nend\n"
    source, kept = Source("a.rb", Language.RUBY, text), cache.Cache(None)
    trees.Trees(kept).outline(source, "digest")
    holder, odd = trees.Trees(kept).tree(source, "digest").body
    [method] = holder.body
    assert isinstance(method.statements, bytes)
    assert method.body[0] is method.body[0]
    assert method.body[0].callee.id == "g"
    assert odd.body[0].callee.id == "h\udc80"


def test_an_edit_does_not_invert_the_outlines_again(project, monkeypatch):
    project.write(SPREAD | {f"{number}.py": "" for number in range(checker._MOST_CHANGED)})
    project.lint()
    monkeypatch.delattr(checker, "invert")
    project.write({"work.py": RQ_JOB, "views.py": ENQUEUE.format(", retry=Retry(max=3)")})
    assert project.found("work.py") == ["work.py:8 LRT101"]
    os.remove("views.py")
    assert project.found("work.py") == []


def test_a_run_with_nothing_changed_loads_no_analysis(project):
    project.write(SPREAD)
    program = "import sys; from lint_retry.cli import main; main([]); print(*sys.modules)"
    for heavy_is_loaded in (True, False):
        modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
        for heavy in ("tree_sitter", "lint_retry.catalog.index"):
            assert (heavy in modules) == heavy_is_loaded


def test_a_python_project_loads_no_ruby_parser(project):
    project.write({"a.py": PYTHON})
    program = "import sys; from lint_retry.cli import main; main([]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "lint_retry.rules.check" in modules
    assert "tree_sitter" not in modules


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], bytes.upper, lambda _: b""]
)
def test_damaged_entries_are_made_again(project, cache_dir, damage):
    project.write(SPREAD)
    expected = project.lint()
    assert entries(cache_dir)
    for file in entries(cache_dir):
        file.write_bytes(damage(file.read_bytes()))
    assert project.lint() == expected


def test_a_cache_that_cannot_be_written(project):
    project.write(SPREAD | {"plain": ""})
    assert project.lint("--cache-dir=plain/below") == project.lint("--no-cache")


def test_where_the_cache_goes(project, cache_dir, monkeypatch, tmp_path):
    project.write({"a.py": PYTHON})
    project.lint("--no-cache")
    project.lint(f"--cache-dir={tmp_path / 'chosen'}")
    assert not list(cache_dir.iterdir())
    assert entries(tmp_path / "chosen")
    monkeypatch.delenv("LINT_RETRY_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    project.lint()
    assert entries(tmp_path / "user/lint-retry")
    assert sorted(os.listdir()) == [".lint-retry.toml", "a.py"]


def test_the_cache_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 400_000)
    folder = cache.cache_folder(str(tmp_path))
    (tmp_path / "mine.txt").write_text("kept")
    value = random.Random(0).randbytes(10_000)
    for key in range(300):
        cache.Cache(folder).save(key, value)
    assert sum(file.stat().st_size for file in entries(tmp_path)) < 600_000
    assert cache.Cache(folder).load(299, bytes) == value
    assert (tmp_path / "mine.txt").read_text() == "kept"


@pytest.mark.parametrize("is_on_disk", [True, False])
def test_the_cache_stays_bounded_in_one_long_session(tmp_path, monkeypatch, is_on_disk):
    monkeypatch.setattr(cache, "MAX_BYTES", 16 * 8 * 4096)
    store = cache.Cache(str(tmp_path) if is_on_disk else None)
    for number in range(600):
        store.save(number, bytes(4000))
    kept = [number for number in range(600) if store.load(number, bytes)]
    assert 599 in kept
    assert len(kept) < 200


def test_parallel_runs(project):
    project.write(SPREAD)
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: project.spawn("lint-retry"), range(3)))
    assert set(runs) == {project.lint("--no-cache")}
    assert project.found() == SPREAD_FINDINGS


def test_a_job_does_not_read_every_other_of_its_framework(project, monkeypatch):
    project.write({"a.rb": RUBY, "b.rb": RUBY.replace("class ", "class Other")})
    project.lint()
    checked, real = [], check.check_file
    monkeypatch.setattr(check, "check_file", lambda w: checked.append(w.path) or real(w))
    project.write({"a.rb": RUBY + "\n"})
    project.lint()
    assert checked == ["a.rb"]


def test_an_edit_checks_again_only_the_files_that_read_it(project, monkeypatch):
    project.write(SPREAD | {"shop/text.py": "", "other.py": PYTHON})
    project.lint()
    checked, real = [], check.check_file
    monkeypatch.setattr(check, "check_file", lambda w: checked.append(w.path) or real(w))
    project.write({"shop/text.py": "def f(x):\n    return str(x)\n"})
    project.lint()
    assert checked == ["shop/text.py"]
    project.write({"shop/queueing.py": SPREAD["shop/queueing.py"] + "\n"})
    project.lint()
    assert checked[1:] == ["shop/queueing.py", "shop/tasks.py"]


def test_one_more_user_of_a_library_does_not_check_the_project_again(project, monkeypatch):
    text = "import celery\nimport django.db\n\nasync def show(job):\n    job.apply_async()\n"
    project.write({"a.py": text, "b.py": "", "other.py": "def f():\n    return 1\n"})
    project.lint()
    checked, real = [], check.check_file
    monkeypatch.setattr(check, "check_file", lambda w: checked.append(w.path) or real(w))
    project.write({"b.py": text.replace("show", "hide")})
    project.lint()
    assert "other.py" not in checked
    project.write({"a.py": "", "b.py": ""})
    project.lint()
    assert "other.py" in checked


def test_a_common_method_name_does_not_check_its_definers_again(project, monkeypatch):
    sender = ENQUEUE.format(", retry=Retry(max=3)")
    project.write({"work.py": RQ_JOB, "views.py": sender.replace("charge", "other"), "new.py": ""})
    project.write({f"user_{number}.py": "card.charge\n" for number in range(10)})
    assert project.found() == []
    checked, real = [], check.check_file
    monkeypatch.setattr(check, "check_file", lambda w: checked.append(w.path) or real(w))
    project.write({"new.py": "card.charge\n"})
    project.lint()
    assert checked == ["new.py"]
    project.write({"views.py": sender})
    assert project.found() == ["work.py:8 LRT101"]


def test_the_first_file_of_a_language_has_its_openers_found(project):
    project.write({"a.py": "x = 1\n"})
    project.lint()
    opener = "LOCK = Mutex.new\ndef grab = LOCK.lock\n"
    project.write({"b.rb": opener + "def work\n  grab\n  Fiber.yield\n  LOCK.unlock\nend\n"})
    assert "b.rb:5 LRT302" in project.found()


@pytest.mark.parametrize(("name", "named"), [("vendor/a.py", "."), ("ignored.py", "ignored.py")])
def test_a_file_that_supplies_no_facts_is_cached_too(project, monkeypatch, name, named):
    project.write(SPREAD | {name: SPREAD["shop/tasks.py"], ".gitignore": "ignored.py", "b.py": ""})
    first = project.lint(named)
    assert "1 job" in first.out + first.err
    project.write({"b.py": "\n"})
    project.lint("b.py")
    checked, real = [], check.check_file
    monkeypatch.setattr(check, "check_file", lambda w: checked.append(w.path) or real(w))
    assert (project.lint(named), checked) == (first, [])
    project.write({"shop/queueing.py": ""})
    assert project.lint(named) == project.lint(named, "--no-cache") != first
