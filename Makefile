# Needs only Python 3.11 or newer. Each target sets up the virtual environment that it uses.
PYTHON ?= python3
VENV ?= .venv
PROOFS_VENV ?= .venv-proofs

BIN = $(VENV)/bin
INSTALL = -m pip install --quiet --disable-pip-version-check
PROOFS_REQUIREMENTS = tests/proofs/requirements-catalog.txt

.PHONY: demo test test-installs lint docs proofs

# Status 1 means findings, and the demo is there to have some.
demo: $(VENV)/.has-project
	@$(BIN)/lint-retry --output-format full fixtures/demo; test $$? -eq 1

test: $(VENV)/.has-test-extra
	$(BIN)/pytest

# These install lint-retry as pre-commit and the action do, so they need a package index.
test-installs: $(VENV)/.has-test-extra
	$(BIN)/pytest tests/installs

lint: $(VENV)/.has-lint-extra
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports
	$(BIN)/python tools/generate_docs.py --check

docs: $(VENV)/.has-project
	$(BIN)/python tools/generate_docs.py

# The proofs also need Redis and Ruby: see docs/proofs.md.
proofs: $(PROOFS_VENV)/.has-libraries
	$(PROOFS_VENV)/bin/pytest -p no:asyncio tests/proofs

$(VENV)/.created $(PROOFS_VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed. Name one: make PYTHON=python3.13" >&2; exit 1; }
	$(PYTHON) -m venv $(@D)
	@touch $@

$(VENV)/.has-project: pyproject.toml $(VENV)/.created
	$(BIN)/python $(INSTALL) --editable .
	@touch $@

$(VENV)/.has-%-extra: pyproject.toml $(VENV)/.created
	$(BIN)/python $(INSTALL) --editable '.[$*]'
	@touch $@

$(PROOFS_VENV)/.has-libraries: pyproject.toml $(wildcard tests/proofs/requirements*.txt) \
		$(PROOFS_VENV)/.created
	$(PROOFS_VENV)/bin/python $(INSTALL) --only-binary :all: -r $(PROOFS_REQUIREMENTS)
	$(PROOFS_VENV)/bin/python $(INSTALL) --editable .
	@touch $@
