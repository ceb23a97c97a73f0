name: lint-retry
description: Find swallowed retries, deferred interrupts and stuck locks in Python and Ruby workers.
branding:
  icon: repeat
  color: red

inputs:
  paths:
    description: The files and folders to check, one to a line.
    default: .
  since:
    description: >-
      Report only what is new since the merge base with this commit or branch, such as the base of
      a pull request. The checkout needs its history (fetch-depth 0).
    default: ""
  args:
    description: Options for lint-retry, split at white space. Quotes and globs are not expanded.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  python:
    description: The interpreter to install lint-retry with, Python 3.11 or newer.
    default: python3

runs:
  using: composite
  steps:
    - id: install
      name: Install lint-retry
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      # -I keeps a venv.py or pip.py in the checked repository from being run.
      run: |
        venv="$RUNNER_TEMP/lint-retry"
        "$PYTHON" -I -m venv "$venv"
        scripts="$venv/bin"
        [ -d "$scripts" ] || scripts="$venv/Scripts"
        "$scripts/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$scripts/lint-retry" >> "$GITHUB_OUTPUT"

    - name: Run lint-retry
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ steps.install.outputs.command }}
        SINCE: ${{ inputs.since }}
        ARGS: ${{ inputs.args }}
        PATHS: ${{ inputs.paths }}
      # read fails at the end of its input, after it has filled the array.
      run: |
        read -r -d '' -a args <<< "$ARGS" || true
        IFS=$'\r\n' read -r -d '' -a paths <<< "$PATHS" || true
        "$COMMAND" ${SINCE:+"--since=$SINCE"} "${args[@]}" -- "${paths[@]}"
