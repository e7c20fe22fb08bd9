PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALLED = $(VENV)/.installed

.PHONY: install run test lint bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt \
		--editable ".[cluster,proofs,dev]"
	touch $@

run: install
	@$(BIN)/queenslab compare -n 4..20 -o studies/default

test: install
	$(BIN)/python -m pytest -n auto --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src solvers

bench: install
	$(BIN)/python bench/speed.py
	$(BIN)/python bench/harness.py
	$(BIN)/python bench/exercises.py
