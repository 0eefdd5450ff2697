PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
EDITOR_TOOLS := .venv/editor
GCC_15 := .venv/gcc15

# These start many compilers, sandboxes or browsers.
SLOW := $(addprefix tests/,hosts solvers $(addprefix harness/,\
  arena assignments bundles classroom cs50 reports/pages review sandbox test_install.py))

.PHONY: demo test test-slow test-editor test-hosts test-windows lint bench lock

demo: $(READY)
	$(BIN)/msweep grade baseline.asm

test: $(READY)
	$(BIN)/pytest -q -n auto $(addprefix --ignore=,$(SLOW))

test-slow: $(READY)
	$(BIN)/pytest -q -n auto $(SLOW)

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

# Needs micromamba, and Debian 12's gcc, clang and runsc.
test-hosts: $(READY) $(GCC_15)/bin/gcc
	$(BIN)/pytest -q tests/hosts/on_real_hosts.py

$(GCC_15)/bin/gcc: | $(READY)
	micromamba create -y -q -p $(CURDIR)/$(GCC_15) -c conda-forge gcc=15

# Needs Wine and micromamba.
test-windows: $(READY)
	$(BIN)/python -m tests.windows.installing
	$(BIN)/pytest -q tests/windows/in_wine.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.import_circles

bench: $(READY)
	$(BIN)/python -m compileall -q asm backend harness solvers
	@for name in $(basename $(notdir $(wildcard tests/benchmarks/bench_*.py))); do \
	  echo "== $$name"; $(BIN)/python -m tests.benchmarks.$$name || failed="$$failed $$name"; \
	done; test -z "$$failed" || { echo "Failed or missed a target:$$failed"; exit 1; }

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.10 --extra dev --no-header --no-annotate pyproject.toml -o constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q asm backend harness solvers
	touch $@
