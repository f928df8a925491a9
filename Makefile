# Every target sets up .venv first. PYTHON must be 3.12 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: example test lint benchmark

example: $(VENV)/installed
	$(BIN)/substrax check docs/examples/mistakes.py; test $$? -eq 1

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --dist loadfile

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pyright --pythonpath $(BIN)/python

benchmark: $(VENV)/installed
	$(BIN)/python -m tests.benchmarks.records
	$(BIN)/python -m tests.benchmarks.plugin

$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 12) and "substrax needs Python 3.12 or later: run make PYTHON=python3.12")'
	test -x $(BIN)/uv || { $(PYTHON) -m venv $(VENV) && $(BIN)/pip install --quiet uv; }
	$(INSTALL) --constraints constraints.txt --editable '.[all]' --group dev
	touch $@
