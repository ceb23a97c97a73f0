"""The Python catalog agrees with the libraries that it describes."""

import builtins
import importlib
import inspect
import sys

import pytest
from library_paths import CATALOG, follow, package_of, parameters
from prerequisites import need_module

from lint_retry.analysis.summaries.lengths import own_bounds
from lint_retry.catalog.patterns import expand, matches

NOT_INSTALLED = {
    "cx_Oracle": "has no wheels for this Python",
    "docket": "needs a newer redis than arq allows",
    "fastapi_utils": "needs an older psutil",
    "flask_apscheduler": "has no wheels",
    "flask_rq2": "needs rq_scheduler",
    "ldap": "python-ldap has no wheels",
    "MySQLdb": "mysqlclient has no wheels for Linux",
    "pyodbc": "its wheel needs the system's unixODBC",
    "rq_scheduler": "needs crontab, which has no wheels",
}

# Left out of the requirements, for their size or that of their dependencies.
TOO_LARGE = (
    "{chromadb,dashscope,googleapiclient,huggingface_hub,kubernetes,langchain_*,langfuse}.**",
    "{langgraph,litellm,llama_index,pinecone,pymilvus,qdrant_client,supabase,trafilatura}{,.**}",
    "{chonkie,composio,ddgs,firebase_admin,google.generativeai,langchain,opensearchpy}.**",
    "{sentence_transformers,tavily}.**",
)

# Objects whose methods are made at run time, from a service's description.
GENERATED = ("boto3.resource()**",)

# Names that other releases have, and the pinned one has not.
OTHER_RELEASES = (
    "celery.{task,task.*,decorators.*}",  # Celery 4
    "hatchet_sdk.**NonRetryableException",  # Hatchet 1
    "django_rq.**get_scheduler()",  # Only with rq_scheduler
    "django.core.cache.**.lock()",  # Only with a backend that has locks
    "django.tasks.**",  # Django 6, which needs Python 3.12; `django_tasks` is its backport
    "youtube_transcript_api.YouTubeTranscriptApi.*",  # before 1.2
)


@pytest.fixture(scope="module", autouse=True)
def importable(tmp_path_factory):
    """Gives the libraries the settings that they insist on, and keeps them out of the home."""
    for package in sorted({package_of(path) for path in real(patterns())} - set(sys.modules)):
        need_module(package)
    home = tmp_path_factory.mktemp("libraries")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIRFLOW_HOME", str(home))
        patch.setenv("PREFECT_HOME", str(home))
        patch.setenv("DO_NOT_TRACK", "1")
        patch.setenv("OPENAI_API_KEY", "unused")
        patch.setenv("ANTHROPIC_API_KEY", "unused")
        patch.setenv("GROQ_API_KEY", "unused")
        patch.setenv("DJANGO_SETTINGS_MODULE", "library_settings")
        importlib.import_module("django").setup()  # Django Q imports its models.
        yield


def real(patterns):
    """The paths that can be looked up, with built-in names under `builtins`."""
    for path in (each for pattern in patterns for each in expand(pattern)):
        package = package_of(path)
        is_the_projects = package in ("def", "?") or "*" in package
        is_absent = matches(path.replace("*", "x"), (*TOO_LARGE, *GENERATED, *OTHER_RELEASES))
        if not (is_the_projects or package in NOT_INSTALLED or is_absent):
            yield f"builtins.{path}" if hasattr(builtins, package) else path


def patterns():
    for library in CATALOG.libraries:
        for path, spellings in library.aliases.items():
            yield from (path, *spellings)
    yield from (*CATALOG.bases, *CATALOG.suppressors, *CATALOG.transparent, *CATALOG.switches)
    yield from (*CATALOG.retries, *CATALOG.records, *CATALOG.file_operations, *CATALOG.coroutines)
    yield from (*CATALOG.awaiters, *CATALOG.runners, *CATALOG.adapters)
    for each in CATALOG.frameworks:
        yield from (*each.decorators, *each.classes, *each.attempts, *each.fatal)
        yield from (*each.retry_calls, *each.retry_raised, *each.retry_returned)
        yield from (*each.failure_values, *each.contexts)
    for signal in CATALOG.all_signals:
        yield from (*signal.classes, *signal.raised_by)
    for lock in CATALOG.all_locks:
        methods = ",".join((*lock.acquire, *lock.release))
        yield from (f"{each}.{{{methods}}}" for each in lock.objects)
    for wait in CATALOG.all_blocking:
        yield from (*wait.calls, *wait.unless_given)
    for entry in (*CATALOG.all_scopes, *CATALOG.all_spawns):
        yield from entry.calls
    for calls, _ in arguments():
        yield from calls


def arguments():
    """Each argument that the catalog reads, with the calls that take it."""
    for wait in CATALOG.all_blocking:
        yield from (((bound.on,) if bound.on else wait.calls, bound) for bound in wait.bounds)
    for scope in CATALOG.all_scopes:
        read = (scope.limit, scope.guards, scope.raises_argument)
        yield from ((scope.calls, each) for each in read if each)
    yield from ((spawn.calls, spawn.target) for spawn in CATALOG.all_spawns if spawn.target)
    for framework in CATALOG.frameworks:
        yield from ((each.calls, each.function) for each in framework.registrations)


def named_arguments():
    for calls, argument in arguments():
        paths = [each for each in real(calls) if "*" not in each]
        if paths and argument.keyword:
            keyword = argument.keyword.partition(".")[0]
            yield pytest.param(paths, keyword, argument.position, id=f"{paths[0]}({keyword})")


def exception_classes():
    for name in CATALOG.bases:
        yield from (pytest.param(name, path, id=name) for path in real([name]))


def ancestors(name):
    return {each for base in CATALOG.bases[name] for each in (base, *ancestors(base))}


@pytest.mark.parametrize("path", sorted(set(real(patterns()))))
def test_name_exists(path):
    follow(path)  # raises at the first step that the library lacks


@pytest.mark.parametrize("path", sorted(real(CATALOG.coroutines)))
def test_coroutine_is_defined_as_one(path):
    assert inspect.iscoroutinefunction(follow(path))


@pytest.mark.parametrize(("paths", "keyword", "position"), list(named_arguments()))
def test_argument_has_its_keyword_and_position(paths, keyword, position):
    signatures = {path: parameters(path) for path in paths}
    assert any(
        signature is None or any(p.name == keyword or p.kind == p.VAR_KEYWORD for p in signature)
        for signature in signatures.values()
    )
    for path, signature in signatures.items():
        positional = [p.name for p in signature or () if p.kind <= p.POSITIONAL_OR_KEYWORD]
        if position and (keyword in positional or position <= len(positional)):
            assert positional[position - 1 : position] == [keyword], path


def own_limits():
    for wait in CATALOG.all_blocking:
        for path in (each for each in real(wait.calls) if "*" not in each):
            limits = (each for each in own_bounds(wait, path) if each.no_wait is None)
            yield from ((path, each.keyword.partition(".")[0]) for each in limits if each.keyword)


@pytest.mark.parametrize(("path", "keyword"), list(own_limits()))
def test_limit_is_taken_by_every_call_that_an_edit_may_give_it(path, keyword):
    signature = parameters(path)
    assert signature is None or any(p.name == keyword or p.kind == p.VAR_KEYWORD for p in signature)


@pytest.mark.parametrize(("name", "path"), list(exception_classes()))
def test_exception_has_exactly_its_catalogued_ancestors(name, path):
    lineage = follow(path).__mro__[1:]
    packages = {each.__module__.partition(".")[0] for each in lineage} | {package_of(path)}
    found = {
        other
        for other in CATALOG.bases
        for other_path in real([other])
        if package_of(other_path) in packages and follow(other_path) in lineage
    }
    assert ancestors(name) == found


@pytest.mark.parametrize(("name", "path"), list(exception_classes()))
def test_every_spelling_of_an_exception_is_the_same_class(name, path):
    spellings = [each for library in CATALOG.libraries for each in library.aliases.get(name, ())]
    plain = [each for each in real(spellings) if "(" not in each]
    assert issubclass(follow(path), BaseException)
    assert [each for each in plain if follow(each) is not follow(path)] == []


@pytest.mark.parametrize(
    "client",
    [
        "google.cloud.spanner_v1.SpannerClient",
        "google.cloud.pubsub_v1.PublisherClient",
        "google.cloud.pubsub_v1.SubscriberClient",
    ],
)
def test_a_google_client_method_waits_exactly_when_it_takes_a_deadline(client):
    methods = dict(inspect.getmembers(follow(client), inspect.isroutine))
    public = {name for name in methods if not name.startswith("_")}
    waiting = {name for name in public if CATALOG.blocking(f"{client}().{name}")}
    with_deadline = {n for n in public if "timeout" in inspect.signature(methods[n]).parameters}
    # The deadline of `publish` is for a request that another thread makes.
    assert waiting == with_deadline - {"publish"}
