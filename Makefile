# To try another Python: make test PYTHON_VERSION=3.15
PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin
VENV := .venv/python-$(PYTHON_VERSION)
INSTALL := $(BIN)/python -m pip install -q --prefer-binary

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

# For another script: make bench SCRIPT=series_speed
SCRIPT := run
bench: .venv/developing .venv-peers/installed
	$(BIN)/python -m compileall -q simcli
	PEERS_PYTHON=$(CURDIR)/.venv-peers/bin/python $(BIN)/python benchmarks/$(SCRIPT).py $(JOBS)

$(VENV):
	@sh .ci/make-venv $(PYTHON_VERSION) $(PYTHON)
	@touch $@

.venv/installed: pyproject.toml $(VENV)
	$(INSTALL) -e .
	touch $@

.venv/developing: pyproject.toml $(VENV)
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/installed

# The peers have their own environment, since some need older libraries than simcli does.
.venv-peers/installed: benchmarks/requirements.txt $(VENV)
	$(BIN)/python -m venv .venv-peers
	.venv-peers/bin/python -m pip install -q --prefer-binary -r benchmarks/requirements.txt
	touch $@
