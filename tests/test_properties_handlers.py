"""Generated handlers: the verdict is what really happens, and the fix is clean."""

import re
import sys
from codecs import BOM_UTF8
from unittest.mock import Mock, patch

from generated_jobs import python_jobs, ruby_jobs, seeded
from hypothesis import given
from marked_code import assert_parses


def run(job, is_urgent):
    """Runs a task whose gateway is down, with stand-ins. Gives its ending and what it logged."""
    celery, shop, names = Mock(), Mock(), {}
    celery.shared_task.return_value = lambda function: function
    shop.billing.charge.side_effect = ConnectionError
    with patch.dict(sys.modules, celery=celery, shop=shop):
        exec(job, names)
    try:
        names["charge"](1, is_urgent)
    except ConnectionError:
        return "retried", shop.log.mock_calls
    except ValueError:
        return "failed", shop.log.mock_calls
    return "succeeded", shop.log.mock_calls


def codes(project):
    return {each["code"] for each in project.json("--no-cache")}


def layout(data):
    """What a fix must leave alone."""
    return {
        # A handler that is split in two has its comments in both.
        "comments": list(dict.fromkeys(re.findall(rb"# note \d+\.", data))),
        "line ends": set(re.findall(rb"\r?\n", data)),
        "indentation": set(b"".join(re.findall(rb"\n([ \t]+)", data))),
        "first and last": (data.startswith(BOM_UTF8), data.endswith(b"\n")),
    }


def fix(project, name, job):
    project.write({name: job})
    assert codes(project) == {"LRT101"}
    ran = project.lint("--no-cache", "--fix", "--unsafe-fixes")
    fixed = (project.path / name).read_bytes()
    assert (ran.status, codes(project)) == (0, set()), ran.err
    assert layout(fixed) == layout(job)
    project.lint("--no-cache", "--fix", "--unsafe-fixes")
    assert (project.path / name).read_bytes() == fixed
    assert_parses(name, fixed)
    return fixed


@seeded
@given(job=python_jobs(may_raise=True))
def test_the_verdict_is_what_happens_when_the_job_runs(project, job):
    project.write({"jobs.py": job})
    endings = {run(job, is_urgent)[0] for is_urgent in (False, True)}
    verdict = {"LRT101"} if endings == {"succeeded"} else set()
    assert codes(project) == ({"LRT104"} if endings == {"failed"} else verdict)


@seeded
@given(job=python_jobs(may_raise=False))
def test_a_fixed_python_job_logs_as_before_and_is_retried(project, job):
    fixed = fix(project, "jobs.py", job)
    _, logged = run(job, is_urgent=False)
    assert run(fixed, is_urgent=False) == ("retried", logged)


@seeded
@given(job=ruby_jobs())
def test_a_fixed_ruby_job_keeps_its_logging(project, job):
    fixed = fix(project, "job.rb", job)
    assert re.findall(rb"logger\.\w+|TEXT", fixed) == re.findall(rb"logger\.\w+|TEXT", job)
