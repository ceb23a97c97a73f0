"""The facts of a job on which the rules decide, where no row of --list-jobs shows them."""

import pytest
from test_job_policies import RETRIED, WINDOW, active_job, celery, decorated, locked, sidekiq

from lint_retry.analysis.index.loader import Options
from lint_retry.analysis.index.outlining import outline_of
from lint_retry.analysis.index.project import Project
from lint_retry.analysis.jobs.discovery import find_jobs
from lint_retry.analysis.jobs.versions import locked_version
from lint_retry.analysis.values.world import World
from lint_retry.languages.reading import language_of, parse
from lint_retry.model.source import Language, Source, UnreadableError

IMPORTED = "from shop.tasks import charge\n"


class Files:
    def __init__(self, texts):
        self._sources = {
            p: Source(p, language_of(p) or Language.PYTHON, t) for p, t in texts.items()
        }
        self._trees = {p: parse(s) for p, s in self._sources.items() if language_of(p)}
        self._sources["*"] = Source("*", Language.PYTHON, "\n".join(texts))
        self.outlines = {path: outline_of(tree) for path, tree in sorted(self._trees.items())}

    def source(self, path):
        if path not in self._sources:
            raise UnreadableError("absent")
        return self._sources[path]

    def tree(self, path):
        return self._trees[path]


def job_in(files):
    """The job of the first file."""
    world = World(Project(Files(files), {}, Options()), next(iter(files)))
    return find_jobs(world.module(world.path))[0]


@pytest.mark.parametrize(
    ("files", "is_asked"),
    [
        (celery(), False),
        (celery(RETRIED), True),
        (celery(f"{RETRIED}, max_retries=0"), False),
        (celery(conf="task_annotations = {'*': {'autoretry_for': (OSError,)}}"), False),
        (sidekiq(), False),
        (sidekiq("sidekiq_options retry: 3"), True),
        (sidekiq("", {"init.rb": "Sidekiq.default_job_options = { retry: 3 }"}), False),
        (active_job("", ":sidekiq"), False),
        (active_job("retry_on IOError"), True),
    ],
)
def test_a_default_does_not_ask_for_retries(files, is_asked):
    assert job_in(files).policy.is_asked is is_asked


@pytest.mark.parametrize(
    ("files", "doubts"),
    [
        (sidekiq(WINDOW), ("the version of Sidekiq is not known",)),
        (sidekiq(WINDOW, locked("sidekiq (8.1.7)")), ()),
        (active_job(""), ("the queue adapter is not known",)),
        (active_job("retry_on IOError"), ()),
    ],
)
def test_what_is_not_known_is_a_doubt(files, doubts):
    assert job_in(files).policy.doubts == doubts


@pytest.mark.parametrize(
    ("use", "is_direct"),
    [
        ("", False),
        (f"{IMPORTED}charge(1)", True),
        (f"{IMPORTED}charge(1)\ncharge.delay(2)", False),
        (f"{IMPORTED}charge(1)\nTASKS = [charge]", False),
        (f"{IMPORTED}charge(1)\napp.send_task('shop.tasks.charge')", False),
        (f"{IMPORTED}charge(1)\nregistry().charge.delay()", False),
    ],
)
def test_a_job_that_is_only_called_in_place(use, is_direct):
    assert job_in(celery(views=use)).is_only_called_directly is is_direct


def test_a_limit_says_whose_it_is_and_what_it_does():
    own = job_in(celery("soft_time_limit=5", conf="task_time_limit = 9")).limit
    assert (own.seconds, own.raises.label, own.is_own) == (5, "SoftTimeLimitExceeded", True)
    assert own.is_enforced
    general = job_in(celery(conf="task_time_limit = 9")).limit
    assert (general.seconds, general.raises, general.is_own) == (9, None, False)


@pytest.mark.parametrize(("command", "is_doubted"), [("", True), ("run_huey -k process", False)])
def test_hueys_limit_needs_a_worker_that_can_interrupt(command, is_doubted):
    files = decorated("from huey.contrib.djhuey import task", "task(timeout=5)")
    assert bool(job_in(files | {"Procfile": command}).limit.doubts) is is_doubted


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        ("uv.lock", '[[package]]\nname = "django-rq"\nversion = "2.10.1"\n', (2, 10, 1)),
        ("shop/requirements.txt", "rq==1.0\nDjango_RQ[sentry] == 3.0 ; python_version>'3'", (3, 0)),
        ("requirements.txt", "django-rq>=3.0\n# django-rq==2.0\n", None),
    ],
)
def test_a_locked_version(name, text, version):
    assert locked_version("django-rq", job_in(celery() | {name: text}).frame) == version
