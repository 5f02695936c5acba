PYTHON ?= python3
AXE := .tools/node_modules/axe-core/axe.min.js
export NO_MKDOCS_2_WARNING := 1

.PHONY: serve test lint bench docs axe

serve: .venv/ready
	.venv/bin/mkdocs serve $(ARGS)

test: .venv-dev/ready
	@if command -v npm >/dev/null; then $(MAKE) -s axe || true; fi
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

axe: $(AXE)

$(AXE):
	npm install --silent --no-save --no-audit --no-fund --prefix .tools axe-core@4

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e .
	touch $@

.venv-dev/ready: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install -q -e '.[test,lint]'
	touch $@
