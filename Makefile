IS_SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for each in python3 python3.13 python3.12 python3.11; do \
	$$each -c "$(IS_SUPPORTED)" 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
# The tests of an extra that is not listed skip. PyTorch can be a download of several gigabytes.
EXTRAS ?= dev

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/wardhouse demo

test: .venv/installed-$(EXTRAS)
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

lint: .venv/installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt_project

$(BIN)/python:
	$(or $(PYTHON),$(error Found no Python 3.11 to 3.13. Name one: make demo PYTHON=/path/to/python)) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a few minutes the first time."
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-$(EXTRAS): pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a few minutes the first time."
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	touch $@ .venv/installed
