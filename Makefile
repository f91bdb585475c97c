PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --ignore tests/browser

# An Intel Mac has no numba for Python 3.14.
define CHECK_PYTHON
import platform, sys
newest = 13 if (sys.platform, platform.machine()) == ("darwin", "x86_64") else 14
if not (3, 11) <= sys.version_info[:2] <= (3, newest):
    sys.exit(
        "Relief Lab needs Python 3.11 to 3.%d, and this is %s. Install Python 3.13, as from "
        "python.org, and then use: make run PYTHON=python3.13" % (newest, platform.python_version())
    )
endef
export CHECK_PYTHON

.PHONY: run test test-slow test-browser lint bench

run: .venv/has-app
	$(BIN)/streamlit run app.py

# Idle threads sleep at once, as they would otherwise spin on the other workers' cores.
test test-slow: export OMP_WAIT_POLICY = passive
test test-slow: export OPENBLAS_THREAD_TIMEOUT = 4
test: .venv/has-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/has-dev
	$(PYTEST) -m slow

test-browser: .venv/has-dev
	$(BIN)/pytest -q -n 2 --dist loadfile tests/browser

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks.peers

# An environment that a wrong Python or a failed attempt left behind is made anew.
.venv/has-app: requirements.txt pyproject.toml
	@test -x $(BIN)/pip && $(BIN)/python -c "$$CHECK_PYTHON" 2>/dev/null || \
		{ $(PYTHON) -c "$$CHECK_PYTHON" && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/pip install -q --only-binary :all: -e .
	touch $@

.venv/has-%: .venv/has-app
	$(BIN)/pip install -q --prefer-binary -e ".[$*]"
	touch $@
