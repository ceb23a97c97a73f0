"""Projects of one repository that see each other's code."""

import pytest
from job_samples import SPREAD

JOB, DECORATOR = SPREAD["shop/tasks.py"], SPREAD["shop/queueing.py"]
RUBY_JOB, BASE = SPREAD["app/work/charge.rb"], SPREAD["app/models/runner.rb"]
UV = '[tool.uv.workspace]\nmembers = ["packages/*"]\n'


def manifest(name, *dependencies):
    return f"[project]\nname = {name!r}\ndependencies = {list(dependencies)}\n"


def library(folder):
    return {
        f"{folder}/pyproject.toml": manifest("Shop_Kit"),
        f"{folder}/src/shop/__init__.py": "",
        f"{folder}/src/shop/queueing.py": DECORATOR,
    }


@pytest.fixture
def repository(unmarked):
    unmarked.write({".git/HEAD": ""})
    return unmarked


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[tool.uv.sources]\nkit = { path = "../kit", editable = true }'),
        ("pyproject.toml", '\ufeff[tool.poetry.dependencies]\r\nkit = { path = "../kit" }'),
        ("pyproject.toml", '[tool.poetry.group.main.dependencies]\nkit = { path = "../kit/" }'),
        ("pyproject.toml", manifest("api", "kit @ file:///${PROJECT_ROOT}/../kit")),
        ("pyproject.toml", manifest("api", "kit @ {root:uri}/../kit")),
        ("requirements.txt", "flask\n-e ../kit[all]  # ours\n-e git+https://example.invalid/a\n"),
    ],
)
def test_a_path_dependency(repository, name, text):
    repository.write(library("kit") | {"api/pyproject.toml": "", "api/tasks.py": JOB})
    assert repository.found() == []
    repository.write({f"api/{name}": text})
    assert repository.found() == repository.found("api/tasks.py") == ["api/tasks.py:8 LRT101"]
    repository.write({"kit/src/shop/queueing.py": "background = print\n"})
    assert repository.found() == []


@pytest.mark.parametrize(
    ("dependencies", "sees"),
    [(["shop-kit>=1"], True), (["middle"], True), (["flask"], True), (["other"], False)],
)
def test_a_member_of_a_uv_workspace(repository, dependencies, sees):
    repository.write(library("packages/kit") | {"pyproject.toml": UV, "tasks.py": JOB})
    repository.write(
        {
            "packages/middle/pyproject.toml": manifest("middle", "shop.kit"),
            "packages/other/pyproject.toml": manifest("other"),
            "packages/api/pyproject.toml": manifest("api", *dependencies),
            "packages/api/tasks.py": JOB,
        }
    )
    assert repository.found() == ["packages/api/tasks.py:8 LRT101"] * sees + ["tasks.py:8 LRT101"]


def test_a_namespace_package_of_a_dependency_comes_after_the_projects_own(repository):
    repository.write({"kit/setup.py": "", "kit/src/shop/queueing.py": DECORATOR})
    repository.write({"api/pyproject.toml": "", "api/requirements.txt": "../kit"})
    repository.write({"api/tasks.py": JOB})
    assert repository.found() == ["api/tasks.py:8 LRT101"]
    repository.write({"api/shop/queueing.py": "background = print\n"})
    assert repository.found() == []


def test_what_a_workspace_excludes_stands_apart(repository):
    repository.write(library("packages/kit") | {"tasks.py": JOB})
    repository.write({"pyproject.toml": UV + 'exclude = ["packages/kit"]'})
    assert repository.found() == []


def test_a_member_keeps_its_own_baseline(repository):
    repository.write(library("packages/kit") | {"pyproject.toml": UV})
    repository.write({"packages/api/pyproject.toml": "", "packages/api/tasks.py": JOB})
    repository.lint("--write-baseline")
    assert "tasks.py" in repository.read("packages/api/.lint-retry-baseline.json")
    assert repository.found() == []


def test_a_project_outside_the_repository_is_not_read(unmarked):
    unmarked.write(library("kit") | {"api/.git/HEAD": "", "api/tasks.py": JOB})
    unmarked.write({"api/requirements.txt": "../kit"})
    assert unmarked.found("api") == []


@pytest.mark.parametrize(
    "text",
    ["[tool", "tool = 1", "project.name = 1\n[tool.uv]\nsources = 2\nworkspace.members = [3, '']"],
)
def test_a_damaged_manifest_says_nothing(repository, text):
    repository.write({"pyproject.toml": text, "Gemfile": "gem 'a', path: (", "tasks.py": JOB})
    repository.write({"requirements.txt": "./a\0b", "shop/queueing.py": DECORATOR})
    assert repository.found() == ["tasks.py:8 LRT101"]


@pytest.mark.parametrize(
    "line", ['gem "kit", path: "gems/kit"', 'path "gems" do\n  gem "kit"\nend']
)
def test_a_gem_in_a_path(repository, line):
    repository.write({"gems/kit/Gemfile": "", "gems/kit/lib/runner.rb": BASE})
    repository.write({"Gemfile": "", "charge.rb": RUBY_JOB})
    assert repository.found() == []
    repository.write({"Gemfile": line})
    assert repository.found() == ["charge.rb:8 LRT101"]


@pytest.mark.parametrize("home", ["", "engines/base/"])
def test_engines_and_their_application(repository, home):
    for name in ("base", "pay"):
        files = ("Gemfile", f"{name}.gemspec", f"lib/{name}/engine.rb")
        repository.write({f"engines/{name}/{file}": "" for file in files})
    repository.write({"Gemfile": "", f"{home}app/runner.rb": BASE, "charge.rb": RUBY_JOB})
    repository.write({"engines/pay/refund.rb": RUBY_JOB.replace("Charge", "Refund")})
    assert repository.found() == ["charge.rb:8 LRT101", "engines/pay/refund.rb:8 LRT101"]


def test_a_nested_project_uses_the_source_roots_that_it_inherits(project):
    project.write(library("kit") | {"api/pyproject.toml": "", "api/tasks.py": JOB})
    project.write({".lint-retry.toml": 'source-roots = ["kit/src"]'})
    assert project.found() == ["api/tasks.py:8 LRT101"]


def test_a_listed_project_sees_the_outer_one(project):
    project.write({"api/pyproject.toml": "", "api/tasks.py": JOB, "shop/__init__.py": ""})
    project.write({"shop/queueing.py": DECORATOR})
    assert project.found() == []
    project.write({".lint-retry.toml": 'source-roots = ["api"]'})
    assert project.found() == ["api/tasks.py:8 LRT101"]
