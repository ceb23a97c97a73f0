import pytest
from job_samples import DOUBTFUL, PYTHON, SPREAD, UNRETRIED

BOUND = '[[python.blocking]]\ncalls = ["acme.get"]\nbounds = [{keyword = "timeout", %s}]'


def test_both_files_are_read_and_our_own_wins(unmarked):
    unmarked.write({"a.py": PYTHON, "b.py": UNRETRIED})
    unmarked.write({"pyproject.toml": '[tool.lint-retry]\nignore = ["LRT101"]'})
    assert unmarked.found() == ["b.py:8 LRT102"]
    unmarked.write({".lint-retry.toml": 'select = ["LRT101"]'})
    assert unmarked.found() == ["a.py:8 LRT101"]
    assert unmarked.found("--config=pyproject.toml") == ["b.py:8 LRT102"]
    assert len(unmarked.found("--isolated")) == 2


def test_flags_override_the_file(project):
    project.write({"a.py": DOUBTFUL, "b.py": UNRETRIED})
    project.write({".lint-retry.toml": 'strict = true\nignore = ["LRT102"]'})
    assert project.found() == ["a.py:8 LRT101"]
    assert project.found("--no-strict") == []
    assert project.found("--select=LRT102") == ["b.py:8 LRT102"]
    assert project.found("--extend-select=LRT102", "--ignore=LRT101") == ["b.py:8 LRT102"]


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffignore = ["LRT1"]\r\nstrict = true\r\n',
        '[tool.lint-retry]\nignore = ["LRT1"]',
    ],
)
def test_files_as_people_save_them(project, text):
    project.write({".lint-retry.toml": text, "a.py": PYTHON})
    assert project.found() == []


def test_a_template_of_another_tool_is_not_ours_to_refuse(project):
    project.write({"template/pyproject.toml": "{% if x %}", "template/a.py": PYTHON})
    assert project.found() == ["template/a.py:8 LRT101"]


def test_patterns_start_from_the_file_wherever_the_command_runs(project, monkeypatch):
    config = '[per-file-ignores]\n"app/old/**" = ["LRT1"]\n"*_job.py" = ["LRT102"]'
    project.write({".lint-retry.toml": config, "app/old/a.py": PYTHON, "app/b_job.py": UNRETRIED})
    project.write({"app/c_job.py": PYTHON, "../elsewhere.toml": config})
    monkeypatch.chdir("app")
    assert project.found() == project.found("--config=../../elsewhere.toml")
    assert project.found() == ["c_job.py:8 LRT101"]


def test_source_roots(project):
    project.write({"libs/common/pyproject.toml": "", "tasks.py": SPREAD["shop/tasks.py"]})
    project.write({"libs/common/code/shop/queueing.py": SPREAD["shop/queueing.py"]})
    assert project.found() == []
    project.write({".lint-retry.toml": 'source-roots = ["libs/common/code"]'})
    assert project.found() == ["tasks.py:8 LRT101"]


def test_shutdown_grace(project):
    text = (
        "import signal, requests\n"
        "def poll():\n"
        "    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})\n"
        "    requests.get(URL, timeout=20)\n"
    )
    project.write({"a.py": text})
    assert project.found() == ["a.py:4 LRT201"]
    project.write({".lint-retry.toml": "shutdown-grace = 30"})
    assert project.found() == []


def test_a_teams_own_framework(project):
    job = PYTHON.replace("dramatiq.actor", "acme.queue.job").replace("dramatiq", "acme.queue")
    project.write({"a.py": job})
    assert project.found() == []
    entry = 'name = "Acme"\ndecorators = ["acme.queue.job"]\nretried = true'
    project.write({".lint-retry.toml": f"[[python.frameworks]]\n{entry}"})
    assert project.found() == ["a.py:8 LRT101"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("output-format = 1", "unknown key `output-format`; choose from `select`, `extend-select`"),
        ("selct = []", "unknown key `selct`; did you mean `select`?"),
        ("shutdown_grace = 1", "unknown key `shutdown_grace`; did you mean `shutdown-grace`?"),
        ("[ruby]\nlock = []", "unknown key `ruby.lock`; did you mean `locks`?"),
        (
            '[[python.scopes]]\ncalls = []\nkind = "mask"\nlimit = {keywrd = "t"}',
            "unknown key `python.scopes[0].limit.keywrd`; did you mean `keyword`?",
        ),
        (
            '[[python.scopes]]\ncalls = []\nkind = "sheild"',
            "`python.scopes[0].kind` cannot be `sheild`; did you mean `shield`?",
        ),
        ("[[python.locks]]", "`python.locks[0]`: table missing required field `objects`"),
        (
            '[[python.blocking]]\ncalls = [""]',
            '`python.blocking[0].calls[0]`: "" stands for a path',
        ),
        ('[[ruby.locks]]\nobjects = ["A", "{,a}"]', '`ruby.locks[0].objects[1]`: "{,a}" stands'),
        ('[python.aliases]\n"()" = ["a"]', '`python.aliases`: "()" stands for a path with no name'),
        (BOUND % "unit = 0", "`python.blocking[0].bounds[0].unit`: expected `float` > 0"),
        (BOUND % "position = -1", "wrong value for `python.blocking[0].bounds[0].position`"),
        (BOUND % 'written = "{x}"', "`python.blocking[0].bounds[0].written`: write `{}` for"),
        (BOUND % 'written = "{"', "`python.blocking[0].bounds[0].written`: write `{}` for"),
        ('[python.exceptions]\n"a.E" = "a.E"', "a class is its own base: a.E < a.E"),
        ('[python.exceptions]\nOSError = "ConnectionError"', "a class is its own base: "),
        ('[ruby.exceptions]\nStandardError = "Unlisted"', "a class is its own base: "),
        (
            '[[python.senders]]\nframeworks = ["Celry"]\nmethods = ["go"]',
            "`python.senders[0].frameworks`: no framework has the name `Celry`",
        ),
        ('[[ruby.deferrals]]\nframeworks = ["Celery"]', "no framework has the name `Celery`"),
        ('strict = "yes"', "wrong value for `strict`: expected `bool`, got `str`"),
        ('select = "LRT1"', "wrong value for `select`: expected `array`, got `str`"),
        ("shutdown-grace = -1", "wrong value for `shutdown-grace`: expected `float` >= 0"),
        ("shutdown-grace = nan", "wrong value for `shutdown-grace`"),
        ('ignore = ["LTR305"]', "unknown rule `LTR305` in `ignore`; did you mean `LRT305`?"),
        ('per-file-ignores = {"a" = ["E501"]}', "unknown rule `E501` in `per-file-ignores`"),
        ('exclude = ["!"]', "wrong value for `exclude`: invalid pattern"),
        ('source-roots = ["lib"]', "`lib` in `source-roots` is not a folder of the project"),
        ("[tool.lint_retry]", "unknown table `tool.lint_retry`; did you mean `tool.lint-retry`?"),
        ("strict = \n", "it is not valid TOML: Invalid value (at line 1, column 10)"),
        ("strict = true".encode("utf-16"), "line 1 is not UTF-8"),
    ],
)
def test_a_wrong_setting_is_named(project, text, expected):
    project.write({".lint-retry.toml": text, "a.py": ""})
    line = project.refusal()
    assert line.startswith(".lint-retry.toml: ")
    assert expected in line


@pytest.mark.parametrize("pattern", ["requests.get", "requests.*", "**.get"])
def test_a_teams_own_entry_wins_over_a_bundled_one(project, pattern):
    job = "import celery, requests\n@celery.shared_task\ndef poll():\n    requests.get(URL)\n"
    other = job.replace("requests.get(URL)", "requests.Session().post(URL)")
    project.write({"a.py": job, "b.py": other})
    assert project.found() == ["a.py:4 LRT205", "b.py:4 LRT205"]
    project.write({".lint-retry.toml": f'[[python.blocking]]\ncalls = ["{pattern}"]\ndefault = 5'})
    assert project.found() == ["b.py:4 LRT205"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BOUND % "position = 0", "`python.blocking[0].bounds[0].position` is ignored: positions"),
        (
            '[[ruby.frameworks]]\nname = "Acme"\nreader = "shoryuken"',
            "`ruby.frameworks[0].reader` is ignored: there is no reader `shoryuken`",
        ),
    ],
)
def test_a_wrong_value_that_the_first_release_passed_over_is_a_warning(project, text, expected):
    project.write({".lint-retry.toml": text, "a.py": PYTHON})
    assert project.found() == ["a.py:8 LRT101"]
    assert expected in project.lint().err


def test_a_sender_may_name_a_teams_own_framework(project):
    framework = '[[python.frameworks]]\nname = "Acme"\nreader = "celery"\n'
    sender = '[[python.senders]]\nframeworks = ["Acme", "Celery"]\nmethods = ["go"]\n'
    project.write({".lint-retry.toml": framework + sender, "a.py": ""})
    assert project.lint()[::2] == (0, "")


def test_keys_that_only_the_first_releases_catalog_used_still_load(project):
    entry = """
        [[python.frameworks]]
        name = "Acme"
        decorators = ["acme.job"]
        ambient-task = ["current_job"]
        time-limit = { options = ["limit"], delivery = "signal", hard-settings = ["ACME_KILL"] }
    """
    job = "import acme, requests\n@acme.job\ndef poll():\n    requests.get(URL)\n"
    project.write({".lint-retry.toml": entry, "a.py": job})
    assert project.found() == ["a.py:4 LRT205"]
    project.write({"settings.py": "ACME_KILL = 60\n"})
    assert project.found() == []
