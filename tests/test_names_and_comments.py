"""A name that a library also has changes no result."""

import pytest
from job_samples import PYTHON

STREAM = """\
import requests
from fastapi import FastAPI

app = FastAPI()


def NAME(pages):
    BODY


@app.get("/")
async def index(urls):
    NAME(requests.get(each) for each in urls)
"""


@pytest.mark.parametrize("name", ["tell", "reraise"])
@pytest.mark.parametrize(
    ("body", "found"), [("log.error(error)", ["a.py:8 LRT101"]), ("raise error", [])]
)
def test_a_helper_raises_again_only_if_its_code_does(project, name, body, found):
    job = PYTHON.replace("Exception:", "Exception as error:")
    job = job.replace('log.exception("failed")', f"{name}(error)")
    project.write({"a.py": f"{job}\n\ndef {name}(error):\n    {body}\n"})
    assert project.found("--strict") == found


def test_a_librarys_reraise_is_taken_at_its_word(project):
    job = PYTHON.replace('log.exception("failed")', "six.reraise(*sys.exc_info())")
    project.write({"a.py": f"import six, sys\n{job}"})
    assert project.found("--strict") == []


@pytest.mark.parametrize("name", ["keep", "update", "join"])
def test_a_helper_that_keeps_a_generator_does_not_run_it(project, name):
    project.write({"a.py": STREAM.replace("NAME", name).replace("BODY", "KEPT.append(pages)")})
    assert project.found() == []
    assert project.found("--strict") == ["a.py:13 LRT203"]
