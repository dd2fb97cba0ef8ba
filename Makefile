# Every target installs what it needs: in .venv, or in .venv-full if that includes TensorFlow.
PYTHON ?= python3
LIGHT := .venv
FULL := .venv-full
# The ops that `make ops`, `make crosscheck` and `make mutants` work on; all by default.
OPS ?=

.PHONY: check test lint docs test-site test-browser test-install test-tensorflow test-backends \
	test-sanitized crosscheck mutants bench ops clean

check: $(LIGHT)/.core
	$(LIGHT)/bin/opcanon check --strict

test: $(LIGHT)/.dev
	$(LIGHT)/bin/pytest -n auto

lint: $(LIGHT)/.docs
	$(LIGHT)/bin/ruff check .
	$(LIGHT)/bin/ruff format --check .
	$(LIGHT)/bin/mypy
	$(LIGHT)/bin/opcanon translations check

docs: $(LIGHT)/.docs
	$(LIGHT)/bin/opcanon docs --out build/site

test-site: $(LIGHT)/.docs
	$(LIGHT)/bin/pytest -m site

test-browser: $(LIGHT)/.browser
	$(LIGHT)/bin/pytest -m browser

test-install: $(LIGHT)/.dev
	$(LIGHT)/bin/pytest -m install

test-tensorflow: $(FULL)/.tensorflow
	$(FULL)/bin/pytest -m tensorflow

test-backends: $(FULL)/.backends conformance/adapters/tfjs/node_modules
	$(FULL)/bin/pytest -m backends

mutants: $(LIGHT)/.dev
	$(LIGHT)/bin/python -m opcanon_conformance.mutation $(OPS)

crosscheck: $(FULL)/.tensorflow
	$(FULL)/bin/opcanon crosscheck $(OPS)

ops: $(FULL)/.tensorflow $(LIGHT)/.docs
	$(FULL)/bin/opcanon record $(OPS)
	$(LIGHT)/bin/python -m opcanon_conformance.recording.stubs
	$(LIGHT)/bin/opcanon translations update

clean:
	rm -rf $(LIGHT) $(FULL) build dist conformance/adapters/tfjs/node_modules

$(LIGHT)/pyvenv.cfg $(FULL)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit("opcanon needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(@D)

$(LIGHT)/.core: WHAT = .
$(LIGHT)/.dev: WHAT = .[dev]
$(LIGHT)/.docs: WHAT = .[dev,docs]
$(LIGHT)/.browser: WHAT = .[dev,docs,browser]
$(FULL)/.tensorflow: WHAT = .[dev,tensorflow]
$(FULL)/.backends: WHAT = .[dev,xla,litert,onnxruntime,openvino]
INSTALL = $(@D)/bin/pip install --quiet --disable-pip-version-check --editable '$(WHAT)' && touch $@

$(addprefix $(LIGHT)/,.core .dev .docs .browser): pyproject.toml | $(LIGHT)/pyvenv.cfg
	$(INSTALL)

$(addprefix $(FULL)/,.tensorflow .backends): pyproject.toml | $(FULL)/pyvenv.cfg
	$(INSTALL)

conformance/adapters/tfjs/node_modules: conformance/adapters/tfjs/package.json
	npm install --prefix $(@D) --no-audit --no-fund && touch $@
