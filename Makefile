PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
OLDEST := build/oldest
IN_PARALLEL := -q -n 2 --dist loadfile --no-loadscope-reorder
# Where UV names uv, it installs in a fraction of pip's time.
install = $(if $(UV),"$(UV)" pip install --python $(1)/bin/python,$(1)/bin/python -m pip install) --quiet
NBVAL := --nbval --nbval-current-env --nbval-sanitize-with tests/lessons/sanitize.cfg

.PHONY: setup lab test test-all lint unit oldest earlier earlier-3.10 earlier-3.3 notebooks bench fuzz docs outputs handouts

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(call install,.venv) --constraint constraints.txt --editable '.[test]'
	touch $@

# As root in a container: make lab ARGS="--allow-root --ip=0.0.0.0"
lab: setup
	$(BIN)/tfdebugkit lab $(FOLDER) -- $(ARGS)

test: lint unit

test-all: lint
	$(MAKE) unit oldest earlier PYTEST_ARGS=--all

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Hundreds of child processes import the package, and must not each compile it.
unit: setup
	$(BIN)/python -m compileall -q tfdebugkit
	$(BIN)/pytest $(IN_PARALLEL) $(NBVAL) $(PYTEST_ARGS) tests notebooks

notebooks: setup
	$(BIN)/pytest $(IN_PARALLEL) $(NBVAL) notebooks

# The oldest host that is supported, with the kit added as docs/install.md says. No version there may change.
$(OLDEST)/.ready: pyproject.toml tools/install_beside.py
	$(PYTHON) -m venv --clear $(OLDEST)
	$(call install,$(OLDEST)) tensorflow-cpu==2.15.1 protobuf==3.20.3
	$(OLDEST)/bin/python -m pip freeze >$(OLDEST)/before.txt
	$(OLDEST)/bin/python tools/install_beside.py
	$(OLDEST)/bin/python -m pip freeze >$(OLDEST)/after.txt
	! grep --invert-match --line-regexp --fixed-strings --file $(OLDEST)/after.txt $(OLDEST)/before.txt
	$(call install,$(OLDEST)) hypothesis pytest-timeout pytest-xdist
	touch $@

oldest: $(OLDEST)/.ready
	$(OLDEST)/bin/pytest $(IN_PARALLEL) $(PYTEST_ARGS) -m "not newest" $$(grep -v '^#' tests/on_oldest_host.txt)

# An early Keras 3 in front of the installed one, as many hosted notebooks have.
build/keras-%: | setup
	$(call install,.venv) --no-deps --target $@ keras==$*

earlier: earlier-3.10 earlier-3.3

earlier-3.10: build/keras-3.10.0
	PYTHONPATH="$(CURDIR)"/build/keras-3.10.0 $(BIN)/pytest -q $(PYTEST_ARGS) tests/keras/test_keras_3_releases.py \
		$(if $(filter --all,$(PYTEST_ARGS)),tests/keras/test_plain_cpu.py) -k "not keras_2_gets"

earlier-3.3: build/keras-3.3.3
	PYTHONPATH="$(CURDIR)"/build/keras-3.3.3 $(BIN)/pytest -q tests/keras/test_keras_3_releases.py -k "not moved_arguments"

bench: setup
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/keras_files.py
	$(BIN)/python benchmarks/weights.py
	$(BIN)/python benchmarks/installations.py
	$(BIN)/python -m benchmarks.programs

fuzz: setup
	$(BIN)/python -m tests.robustness.mutations 100000
	$(BIN)/python -m tests.robustness.keras_mutations 20000
	$(BIN)/python -m tests.robustness.differential 10000
	$(BIN)/python -m tests.robustness.program_mutations 5000
	$(BIN)/python -m tests.keras.weight_routes
	$(BIN)/python -m tests.keras.verdicts
	tools/environments/old_keras.sh build/old-keras
	$(BIN)/python -m tests.robustness.training build/old-keras 2000

docs: setup
	$(BIN)/python tools/docs/write_docs.py

outputs: setup
	$(BIN)/python tools/lessons/refresh_outputs.py

handouts: setup
	mkdir -p build
	$(BIN)/tfdebugkit lab build --handouts
