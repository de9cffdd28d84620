PYTHON ?= python3
BIN := .venv/bin
# Many tests wait for another process, so three workers keep two cores busy.
PYTEST := $(BIN)/python -m pytest -n 3 --dist worksteal
# Without cached bytecode, each worker would compile all the source and all the tests again.
unexport PYTHONDONTWRITEBYTECODE
PINS := tests/real_hosts/package.json

.PHONY: demo test test-long test-hosts hosts lint bench screenshots wheel-check vsix test-editors docs-check

demo: .venv/run.stamp
	@$(BIN)/ctx-tui demo

test: .venv/dev.stamp
	$(PYTEST) -m "not long"

test-long: .venv/dev.stamp
	$(PYTEST) -m long

# A host's own screen can drop a key, so a test that times out runs once more, and is listed.
test-hosts: .venv/dev.stamp hosts
	$(BIN)/python -m pytest -n 2 --reruns 1 --only-rerun Timeout -raR tests/real_hosts

test-editors: .venv/dev.stamp .venv/editors vsix
	$(BIN)/python -m pytest tests/real_editors

vsix:
	mkdir -p dist
	cd editors/vscode && npm install --no-package-lock --no-audit --no-fund && npm run package -- --out ../../dist

.venv/editors: | $(BIN)/python
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge 'nvim=0.12' 'code-server=4.114' actionlint

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs-check: .venv/dev.stamp
	$(BIN)/ctx-tui docs status --ci README.md docs/*.md

bench: .venv/dev.stamp
	$(BIN)/python tests/benchmarks/run.py

screenshots: .venv/dev.stamp
	$(BIN)/python screenshots/make.py

wheel-check: .venv/dev.stamp
	$(BIN)/python .ci/check_install.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# The older Context Compass release cannot share an environment with the newer one.
.venv/dev.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip install --quiet --upgrade --target .venv/compass-2.15.1 contextcompass==2.15.1
	@touch $@ .venv/run.stamp

# Compared by content, so that several checkouts can link .venv/hosts to one install.
hosts: | $(BIN)/python
	@node -e 'process.exit(+(parseInt(process.versions.node) < 20))' || { echo "Node.js 20 or newer is needed"; exit 1; }
	@cmp -s $(PINS) .venv/hosts/installed.json || { \
		mkdir -p .venv/hosts && cp $(PINS) .venv/hosts/ && cd .venv/hosts && \
		npm install --no-package-lock --no-audit --no-fund && cp package.json installed.json; }
