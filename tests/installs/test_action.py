"""The composite action, with its scripts run as GitHub's runner runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
INSTALL, CHECK = ACTION["runs"]["steps"]
JOB = """\
class ChargeJob
  include Sidekiq::Job

  def perform(id)
    Gateway.charge(id)
  rescue => error
    logger.error(error)
  end
end
"""


def run_step(step, workspace, context, **variables):
    defaults = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}

    def expand(template):
        return re.sub(r"\$\{\{ (\S+) }}", lambda match: (defaults | context)[match[1]], template)

    variables |= {name: expand(value) for name, value in step["env"].items()}
    variables |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": workspace}
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=workspace / expand(step.get("working-directory", ".")),
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Installs the action from a workspace whose own modules must not be run."""
    workspace, action, temp = map(tmp_path_factory.mktemp, ("workspace", "the action", "temp"))
    for module in ("venv.py", "pip.py"):
        (workspace / module).write_text("raise SystemExit('the checked code was run')")
    shutil.copytree(ROOT / "lint_retry", action / "lint_retry")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, action)
    outputs = temp / "outputs"
    context = {"inputs.python": sys.executable}
    variables = {"GITHUB_ACTION_PATH": action, "RUNNER_TEMP": temp, "GITHUB_OUTPUT": outputs}
    result = run_step(INSTALL, workspace, context, **variables)
    assert result.returncode == 0, result.stderr
    return outputs.read_text().removeprefix("command=").rstrip("\n")


@pytest.fixture
def check(command, tmp_path):
    workspace = tmp_path / "workspace"
    (workspace / ".git").mkdir(parents=True)
    (workspace / "app").mkdir()
    (workspace / "app/charge_job.rb").write_text(JOB)

    def run(inputs):
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context["steps.install.outputs.command"] = command
        variables = {"GITHUB_STEP_SUMMARY": tmp_path / "summary", "XDG_CACHE_HOME": tmp_path}
        return run_step(CHECK, workspace, context, **variables)

    return run


def test_the_action_fits_githubs_schema():
    schema = ["--builtin-schema", "vendor.github-actions"]
    checker = [sys.executable, "-m", "check_jsonschema", *schema, ROOT / "action.yml"]
    result = subprocess.run(checker, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_no_input_is_pasted_into_a_script():
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize("inputs", [{}, {"working-directory": "app"}])
def test_a_finding_is_annotated_and_fails_the_step(check, tmp_path, inputs):
    result = check(inputs)
    assert result.returncode == 1, result.stderr
    annotation = "::warning title=LRT101 swallowed-retry,file=app/charge_job.rb,line=6,"
    assert result.stdout.startswith(annotation)
    assert "app/charge_job.rb:6:3" in (tmp_path / "summary").read_text()


def test_paths_and_options_arrive_as_they_were_written(check, tmp_path):
    names = ["$(touch ran) *.rb", "--version.rb"]
    for name, job in zip(names, ("RefundJob", "PayoutJob"), strict=True):
        (tmp_path / "workspace" / name).write_text(JOB.replace("ChargeJob", job))
    result = check({"paths": "\n".join(names) + "\n", "args": "--exit-zero\n--output-format json"})
    assert result.returncode == 0, result.stderr
    assert [found["filename"] for found in json.loads(result.stdout)] == names


def test_since_reports_only_what_a_pull_request_adds(check, project, tmp_path):
    workspace = tmp_path / "workspace"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["tag", "base"]):
        project.git(*arguments, cwd=workspace)
    (workspace / "app/refund_job.rb").write_text(JOB.replace("ChargeJob", "RefundJob"))
    result = check({"since": "base"})
    assert result.returncode == 1, result.stderr
    assert re.findall("file=([^,]+)", result.stdout) == ["app/refund_job.rb"]
