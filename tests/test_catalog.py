"""The bundled catalog holds together. `tests/proofs` checks it against the libraries."""

from collections import Counter
from graphlib import TopologicalSorter

import pytest

from lint_retry.catalog.bundled import read_libraries
from lint_retry.catalog.faults import faults_in
from lint_retry.catalog.index import Catalog
from lint_retry.catalog.patterns import expand, matches
from lint_retry.catalog.schema import Library, Lock

ROOTS = {"python": "BaseException", "ruby": "Exception"}
CATALOGS = {language: Catalog(language, Library()) for language in ROOTS}


@pytest.fixture(params=list(ROOTS))
def language(request):
    return request.param


@pytest.fixture
def catalog(language):
    return CATALOGS[language]


def expanded(patterns):
    return [each for pattern in patterns for each in expand(pattern)]


def aliases(catalog):
    return [
        (spelling, path)
        for library in catalog.libraries
        for path, spellings in library.aliases.items()
        for spelling in expanded(spellings)
    ]


def meaningful_paths(catalog):
    """The patterns that are matched against a path after its aliases have been applied."""
    patterns = [*catalog.bases, *catalog.suppressors, *catalog.transparent, *catalog.switches]
    patterns += (*catalog.awaiters, *catalog.runners, *catalog.adapters)
    for entry in (*catalog.all_blocking, *catalog.all_scopes, *catalog.all_spawns):
        patterns += entry.calls
    patterns += [bound.on for wait in catalog.all_blocking for bound in wait.bounds if bound.on]
    patterns += [each for lock in catalog.all_locks for each in lock.objects]
    for each in catalog.frameworks:
        patterns += (*each.decorators, *each.classes, *each.attempts)
        patterns += (*each.retry_raised, *each.retry_returned)
    return expanded(patterns)


def prefixes(path):
    """The paths that evaluation goes through on its way to this one."""
    return [path[:end] for end in range(1, len(path)) if path[end] in ".(["]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def evaluate(catalog, written):
    path, start = "", 0
    for prefix in (*prefixes(written), written):
        path, start = catalog.canonical(path + prefix[start:]), len(prefix)
    return path


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A catalog of one file that has been read once."""
    monkeypatch.setattr("sys.pycache_prefix", None)
    (tmp_path / "python").mkdir()
    (tmp_path / "python/acme.toml").write_text('transient = ["acme.Down"]')
    read_libraries(tmp_path / "python")
    return tmp_path / "python"


def test_unchanged_files_are_not_parsed_again(folder, monkeypatch):
    monkeypatch.delattr("tomllib.loads")
    assert read_libraries(folder) == (Library(transient=("acme.Down",)),)


@pytest.mark.parametrize("name", [".DS_Store", "._acme.toml", "acme.toml~"])
def test_a_stray_file_is_no_library(folder, name):
    (folder / name).write_bytes(b"\0\xff")
    assert read_libraries(folder) == (Library(transient=("acme.Down",)),)


def test_a_changed_file_is_parsed_again(folder):
    (folder / "acme.toml").write_text('transient = ["acme.Offline"]')
    assert read_libraries(folder) == (Library(transient=("acme.Offline",)),)


@pytest.mark.parametrize("damage", ["cut short", "unwritable"])
def test_the_parsed_form_may_be_damaged(folder, damage):
    (kept,) = folder.parent.glob("__pycache__/*")
    kept.write_bytes(kept.read_bytes()[:-3])
    if damage == "unwritable":
        kept.unlink()
        kept.mkdir()
    assert read_libraries(folder) == (Library(transient=("acme.Down",)),)


def test_patterns_are_well_formed(catalog):
    paths = meaningful_paths(catalog) + [each for pair in aliases(catalog) for each in pair]
    malformed = ("{", "}", ",", " ", "..", ".(")
    assert [path for path in paths if any(each in path for each in malformed)] == []


def test_every_exception_descends_from_the_root(language, catalog):
    # The sorter raises on a cycle, and adds the bases that are not listed themselves.
    in_order = TopologicalSorter(catalog.bases).static_order()
    assert [name for name in in_order if not catalog.bases.get(name)] == [ROOTS[language]]


def test_every_class_that_an_entry_names_is_known(catalog):
    names = [*catalog.transient, *(scope.raises for scope in catalog.all_scopes if scope.raises)]
    names += [each for signal in catalog.all_signals for each in signal.classes]
    names += [each for wait in catalog.all_blocking for each in wait.raises]
    names += [each for pair in catalog.lookalikes.items() for each in pair]
    for each in catalog.frameworks:
        names += (*each.fatal, *each.retry_raised, *each.interrupts)
        names += (*each.thread_interrupts, *each.false_requests)
        names += [each.exhaustion.raises] if each.exhaustion else []
        names += [each.time_limit.raises] if each.time_limit and each.time_limit.raises else []
    assert [name for name in expanded(names) if name not in catalog.bases] == []


def test_nothing_is_described_twice(catalog):
    assert repeated(name for library in catalog.libraries for name in library.exceptions) == []
    assert repeated(spelling for spelling, _ in aliases(catalog)) == []
    assert repeated(expanded(each for wait in catalog.all_blocking for each in wait.calls)) == []
    assert repeated(expanded(each for lock in catalog.all_locks for each in lock.objects)) == []


def test_no_alias_hides_a_path_that_has_a_meaning(catalog):
    paths = meaningful_paths(catalog) + [path for _, path in aliases(catalog)]
    assert [path for path in paths if evaluate(catalog, path) != path] == []


def test_every_spelling_leads_to_its_path(catalog):
    exact = [(spelling, path) for spelling, path in aliases(catalog) if "*" not in spelling]
    assert [spelling for spelling, path in exact if evaluate(catalog, spelling) != path] == []


def test_no_wait_is_hidden_by_its_own_exclusions(catalog):
    calls = [(path, wait) for wait in catalog.all_blocking for path in expanded(wait.calls)]
    assert [path for path, wait in calls if matches(path, wait.unless)] == []


def test_every_bound_names_an_argument(catalog):
    bounds = [(wait.calls, bound) for wait in catalog.all_blocking for bound in wait.bounds]
    assert [calls for calls, bound in bounds if not (bound.keyword or bound.position)] == []


@pytest.mark.parametrize(
    ("language", "written", "name"),
    [
        ("python", "shop.stock_pb2_grpc.StockStub().Level", "gRPC call"),
        ("python", "shop.stock_pb2_grpc.StockStub().Level.with_call", "gRPC call"),
        ("python", "shop.stock_pb2_grpc.StockStub().Level.future", None),
        ("python", "shop.stock_pb2_grpc.StockAsyncStub().Level", None),
        ("python", "google.cloud.kms.KeyManagementServiceClient().encrypt", "Google Cloud call"),
        ("python", "google.cloud.kms.KeyManagementServiceClient().key_ring_path", None),
        ("python", "google.cloud.kms.KeyManagementServiceAsyncClient().encrypt", None),
        ("python", "google.cloud.storage.Client().bucket", None),
        (
            "python",
            "google.cloud.spanner.Client().instance().database().snapshot().read",
            "Spanner query",
        ),
        ("python", "psycopg2.connect().cursor().execute", "PostgreSQL query"),
        ("python", "psycopg2.connect().cursor().fetchone", None),
        ("python", "sqlalchemy.orm.sessionmaker()().query().filter().first", "database query"),
        ("python", "sqlalchemy.orm.sessionmaker()().execute().scalar", None),
        ("python", "sqlalchemy.orm.sessionmaker()().add", None),
        ("python", "pymongo.MongoClient().shop.orders.find_one", "MongoDB operation"),
        ("python", "pymongo.MongoClient()[][].find_one", "MongoDB operation"),
        ("python", "redis.StrictRedis.from_url().blpop", "blocking Redis pop"),
        ("python", "redis.Redis().pipeline().set", None),
        ("python", "redis.Redis().pipeline().set().execute", "Redis command"),
        ("python", "redis.asyncio.Redis().pipeline", None),
        ("python", "zmq.Context.instance().socket().recv", "ZeroMQ receive"),
        ("python", "zmq.asyncio.Context.instance().socket().recv", None),
        ("python", "boto3.session.Session().client().put_object", "AWS request"),
        ("python", "boto3.client().generate_presigned_url", None),
        ("ruby", "Stock::Service::Stub.new().reserve", "gRPC call"),
        ("ruby", "Stock::Service::Stub.new().nil?", None),
        ("ruby", "Google::Cloud.spanner().client().execute_query", "Spanner call"),
        ("ruby", "Redis.new().exists?", "Redis command"),
        ("ruby", "Redis.new().frozen?", None),
        ("ruby", "Redis.new().inspect", None),
        ("ruby", "PG.connect().exec", "PostgreSQL query"),
        ("ruby", "HTTP.headers().get", "HTTP request"),
        ("ruby", "HTTP.timeout().headers().get", None),
    ],
)
def test_only_real_waits_are_found(catalog, written, name):
    wait = catalog.blocking(evaluate(catalog, written))
    assert (wait and wait.name) == name


def test_a_projects_own_entries_win_in_every_table():
    lock, lookalikes = Lock(objects=("threading.*()",)), {"requests.ReadTimeout": "OSError"}
    aliases = {"acme.get": ("requests.api.*",)}
    catalog = Catalog("python", Library(locks=(lock,), lookalikes=lookalikes, aliases=aliases))
    assert catalog.locks.get("threading.Lock()") is lock
    assert catalog.locks.get("asyncio.Lock()").blocks == "task"
    assert catalog.lookalikes["requests.ReadTimeout"] == "OSError"
    assert catalog.canonical("requests.api.get") == "acme.get"


def test_no_bundled_value_is_one_that_a_project_would_be_refused(language, catalog):
    assert [each for library in catalog.libraries for each in faults_in(library, language)] == []
