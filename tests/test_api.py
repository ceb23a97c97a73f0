import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from job_samples import DOUBTFUL, PYTHON, RUBY, SPREAD, SPREAD_FINDINGS

from lint_retry import UsageError, check_paths, check_source


def brief(findings):
    return [f"{each.span.path}:{each.span.start.row} {each.code}" for each in findings]


def test_check_paths(project):
    project.write(SPREAD)
    assert brief(check_paths()) == brief(check_paths([Path("shop"), "app"])) == SPREAD_FINDINGS
    assert brief(check_paths("shop", select="LRT1")) == SPREAD_FINDINGS[1:]
    assert check_paths(ignore=["LRT101"]) == []
    project.lint("--write-baseline")
    assert check_paths() == []
    assert brief(check_paths(baseline=False)) == SPREAD_FINDINGS


def test_a_text_alone_sees_no_project(project, cache_dir):
    project.write(SPREAD | {".lint-retry.toml": 'ignore = ["LRT1"]'})
    assert brief(check_source(PYTHON)) == ["source.py:8 LRT101"]
    assert brief(check_source(RUBY, language="ruby")) == ["source.rb:8 LRT101"]
    assert check_source(SPREAD["shop/tasks.py"]) == check_source(DOUBTFUL) == []
    assert len(check_source(DOUBTFUL, strict=True)) == 1
    assert not list(cache_dir.iterdir())


def test_a_text_alone_sees_no_settings_file(project):
    before = check_source(RUBY, language="ruby")
    project.write({"config/sidekiq.yml": ":max_retries: 0\n"})
    assert check_source(RUBY, language="ruby") == before != []


def test_a_named_text_is_part_of_its_project(project):
    project.write(SPREAD)
    assert brief(check_source(SPREAD["app/work/charge.rb"], "app/new.rb")) == [
        "app/new.rb:8 LRT101"
    ]


def test_a_text_is_already_decoded():
    text = "\ufeff# coding: ascii\r\n# é\r\n" + PYTHON.replace("\n", "\r\n")
    assert brief(check_source(text)) == ["source.py:10 LRT101"]


def test_bad_source_is_a_finding_and_misuse_an_error(project):
    assert brief(check_source("def (")) == ["source.py:1 LRT001"]
    with pytest.raises(UsageError, match="no such file"):
        check_paths("nowhere")
    with pytest.raises(UsageError, match="unknown rule"):
        check_source("", select=["E501"])
    with pytest.raises(UsageError, match="unknown language"):
        check_source("", language="perl")


def test_threads_may_call_it_and_the_process_is_left_as_it_was():
    before = sys.getrecursionlimit(), threading.stack_size(), gc.isenabled()
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(check_source, [PYTHON] * 8))
    assert [brief(each) for each in results] == [["source.py:8 LRT101"]] * 8
    assert (sys.getrecursionlimit(), threading.stack_size(), gc.isenabled()) == before


def test_importing_the_package_loads_no_engine():
    program = "import sys, lint_retry; print('lint_retry.engine' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_the_cache_tells_the_languages_of_one_text_apart(project):
    project.write({"a.rb": ""})
    for language, code in [("python", "LRT001"), (None, "LRT101"), ("python", "LRT001")]:
        assert [each.code for each in check_source(RUBY, "a.rb", language=language)] == [code]
