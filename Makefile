PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
EDITOR_TOOLS := .venv/editor

.PHONY: demo test test-editor lint bench lock

demo: $(READY)
	$(BIN)/msweep grade baseline.asm

test: $(READY)
	$(BIN)/pytest -q -n auto

# Needs micromamba and Chromium. Node and npm come with code-server.
test-editor: export PATH := $(CURDIR)/$(EDITOR_TOOLS)/code-server/bin:$(PATH)
test-editor: $(READY) $(EDITOR_TOOLS)/package-lock.json
	NODE_PATH=$(EDITOR_TOOLS)/node_modules node --test tests/editor/adapter.test.js
	$(BIN)/pytest -q tests/editor/in_vscode.py

$(EDITOR_TOOLS)/package-lock.json: tests/editor/package-lock.json | $(EDITOR_TOOLS)/code-server/bin/code-server
	cp tests/editor/package*.json $(EDITOR_TOOLS)
	cd $(EDITOR_TOOLS) && npm ci --silent --ignore-scripts --no-audit || { rm package-lock.json; exit 1; }

$(EDITOR_TOOLS)/code-server/bin/code-server: | $(READY)
	micromamba create -y -q -p $(CURDIR)/$(EDITOR_TOOLS)/code-server -c conda-forge code-server=4.114

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	for benchmark in tests/benchmarks/bench_*.py; do $(BIN)/python -m tests.benchmarks.$$(basename $$benchmark .py) || exit; done

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.10 --extra dev --no-header --no-annotate pyproject.toml -o constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q asm backend harness solvers
	touch $@
