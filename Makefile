# Every target sets up .venv first. PYTHON must be 3.12 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

CONSTRAINTS ?= constraints.txt

.PHONY: example test lint mypy pyright docs benchmark test-slow test-oldest real-code real-bugs launches mutants

example: $(VENV)/installed
	$(BIN)/substrax check docs/examples/mistakes.py; test $$? -eq 1

test: $(VENV)/installed
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -q -n auto --dist loadfile

lint: mypy pyright
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache

mypy: $(VENV)/installed
	$(BIN)/mypy

pyright: $(VENV)/installed
	$(BIN)/pyright --pythonpath $(BIN)/python

docs: $(VENV)/installed
	$(BIN)/mkdocs build --strict

test-slow: $(VENV)/installed
	$(BIN)/pytest -q -m slow

test-oldest:
	mkdir -p .venv-oldest
	sed -nE 's/^ +"(flax|jax|mypy|pydantic)>=([0-9.]+).*/\1==\2/p' pyproject.toml | sort -u > .venv-oldest/floors.txt
	$(MAKE) test VENV=.venv-oldest CONSTRAINTS=.venv-oldest/floors.txt

benchmark: $(VENV)/installed
	for each in check server plugin shapes hazards records arrays stubs; do $(BIN)/python -m tests.benchmarks.$$each || exit; done

# The first run tries each mutant with jax, which takes some minutes.
mutants: $(VENV)/installed
	$(BIN)/python -m tests.benchmarks.mutants --held-out

# ARGS="research" or ARGS="flax optax" scans only those. SUBSTRAX_REAL_CODE names the folder that keeps them.
real-code: $(VENV)/installed
	$(BIN)/python -m tests.real_code $(ARGS)

# ARGS="held-out --peers" gives the figures on the bugs that were kept unseen, with ty and Pyrefly.
real-bugs: $(VENV)/installed
	$(BIN)/python -m tests.real_bugs $(ARGS)

# ARGS="held-out" or ARGS="picodo --missed". The first run builds the projects' environments.
launches: $(VENV)/installed
	$(BIN)/python -m tests.launches $(ARGS)

$(VENV)/installed: pyproject.toml $(CONSTRAINTS)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 12) and "substrax needs Python 3.12 or later: run make PYTHON=python3.12")'
	test -x $(BIN)/uv || { $(PYTHON) -m venv $(VENV) && $(BIN)/pip install --quiet uv; }
	$(INSTALL) --constraints $(CONSTRAINTS) --editable '.[all]' --group dev
	touch $@

.PHONY: vscode editors

# Built in a copy, which keeps node_modules out of src.
vscode:
	mkdir -p dist/vscode
	cp src/vscode/*.js src/vscode/package.json src/vscode/README.md dist/vscode
	cd dist/vscode && npm install --no-package-lock --no-audit --no-fund --loglevel=error
	cd dist/vscode && npm run --silent package -- --out ../substrax.vsix

# Needs micromamba and chromium. SCREENSHOT=docs/editor.png takes the README's picture again.
editors: $(VENV)/installed vscode
	$(INSTALL) --group editors
	$(BIN)/pytest -q tests/editors/neovim.py tests/editors/vscode.py
