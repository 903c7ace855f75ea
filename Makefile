PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/installed
	$(BIN)/simcli pairwise data/ratings.json --format table
	@echo
	$(BIN)/simcli classify data/wine.csv --format table
	@echo
	$(BIN)/simcli classify data/wine.csv --standardize --layout summary --format table

test: .venv/developing
	$(BIN)/pytest -q -n auto

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python docs/generate.py

bench: .venv/benchmarking
	$(BIN)/python -m compileall -q simcli
	$(BIN)/python benchmarks/run.py $(JOBS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/developing: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ .venv/installed

.venv/benchmarking: benchmarks/requirements.txt .venv/developing
	$(BIN)/python -m pip install -q -r benchmarks/requirements.txt
	touch $@
