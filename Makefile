PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each of gocell's processes would compile gocell's Python again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test lint bench conformance browser long setup

# Installs everything, and opens the sample notebook.
lab: .venv/lab
	$(BIN)/gocell setup
	$(BIN)/gocell lab notebooks

# Installs everything, and runs every check.
test: lint setup
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Times gocell against Go.
bench: setup
	$(BIN)/python -m tests.benchmarks

# Runs Go's own tests of the language.
conformance: setup
	$(BIN)/python -m tests.conformance

# Drives the interactive views in JupyterLab and Notebook 7. Needs Chromium on PATH.
browser: .venv/browser .venv/lab setup
	$(BIN)/pytest tests/integration/browser

# Runs the tests that take minutes, such as installing gocell as a user would. Needs Chromium on PATH.
long: .venv/browser setup
	$(BIN)/pytest -m long

# Fetches Go's library and compiles its common packages. Quick once they are cached.
setup: .venv/test
	$(BIN)/gocell setup

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "gocell needs Python 3.15 or later: set PYTHON")'
	$(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }

# A stamp for each group of optional dependencies.
.venv/test .venv/lab .venv/browser: .venv/%: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/pip install --editable '.[$*]'
	$(BIN)/python -m compileall -q compiler kernel
	@touch $@
