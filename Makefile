PYTHON ?= python3
NODE_TOOLS := .tools/node_modules/axe-core/axe.min.js .tools/node_modules/.bin/prettier
export NO_MKDOCS_2_WARNING := 1

.PHONY: serve test lint bench docs node-tools

serve: .venv/ready
	.venv/bin/mkdocs serve $(ARGS)

test: .venv-dev/ready
	@if command -v npm >/dev/null; then $(MAKE) -s node-tools || true; fi
	.venv-dev/bin/pytest -q -n auto --maxprocesses 8 --dist loadgroup $(ARGS)

lint: .venv-dev/ready
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports

bench: .venv-dev/ready
	.venv-dev/bin/python -m tests.benchmark $(ARGS)

# The parts of the manual that are made from the code.
docs: .venv-dev/ready
	.venv-dev/bin/python -m tests.generated_docs

node-tools:
	ls $(NODE_TOOLS) >/dev/null 2>&1 || npm install --silent --no-save --no-audit --no-fund --prefix .tools axe-core@4 prettier@3

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e .
	touch $@

.venv-dev/ready: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install -q -e '.[test,lint]'
	touch $@
