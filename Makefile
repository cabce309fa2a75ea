PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup lab test lint unit notebooks bench fuzz docs outputs handouts

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@

# As root in a container: make lab ARGS="--allow-root --ip=0.0.0.0"
lab: setup
	$(BIN)/tfdebugkit lab $(FOLDER) -- $(ARGS)

test: lint notebooks unit

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: setup
	$(BIN)/pytest -q -n 2 --dist loadscope --nbval --nbval-current-env --nbval-sanitize-with tests/lessons/sanitize.cfg notebooks

unit: setup
	$(BIN)/pytest -q -n 2 --dist loadfile

bench: setup
	$(BIN)/python benchmarks/speed.py

fuzz: setup
	$(BIN)/python -m tests.robustness.mutations 100000
	$(BIN)/python -m tests.robustness.differential 10000

docs: setup
	$(BIN)/python tools/write_docs.py

outputs: setup
	$(BIN)/python tools/refresh_outputs.py

handouts: setup
	$(BIN)/tfdebugkit lab build --handouts
