PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-browser lint bench

run: .venv/has-app
	$(BIN)/streamlit run app.py

# Idle threads sleep at once, as they would otherwise spin on the other workers' cores.
test: export OMP_WAIT_POLICY = passive
test: export OPENBLAS_THREAD_TIMEOUT = 4
test: .venv/has-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --ignore tests/browser

test-browser: .venv/has-dev
	$(BIN)/pytest -q -n 2 --dist loadfile tests/browser

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks.peers

.venv/has-app: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	touch $@

.venv/has-%: .venv/has-app pyproject.toml
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
