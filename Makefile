PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench bench-solver catalogue

demo: .venv/installed
	$(BIN)/autograder demo

# The tests start hundreds of commands. Where Python writes no bytecode, each would compile anew.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q autograder question_bank
	$(BIN)/pytest -n auto $(PYTEST_FLAGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed .venv-peers/installed
	$(BIN)/python benchmarks/compare.py --peers .venv-peers/bin/python --chart docs/speed.png
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/kinds.py
	$(BIN)/python benchmarks/printing.py
	$(BIN)/python benchmarks/portal_load.py
	$(BIN)/python benchmarks/staff_pages.py
	$(MAKE) bench-solver

bench-solver: .venv-peers/installed
	.venv-peers/bin/python -W ignore::FutureWarning benchmarks/solver.py $(BENCH_FLAGS)

catalogue: .venv/installed
	$(BIN)/python docs/write_catalogue.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test,lint,scan]'
	touch $@ .venv/installed

.venv-peers/installed: benchmarks/peers.txt pyproject.toml
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $< --editable .
	touch $@
