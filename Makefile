# Each target first sets up what it needs, in .venv. Only Python 3.11+, make and a C compiler must exist.
PYTHON ?= python3
BIN := .venv/bin
C_SOURCES := $(shell find csrc -type f)

.PHONY: demo test test-slow bench docs wasm wheels lint clean

demo: .venv/built
	$(BIN)/morphpose demo -o demo.mp4

# There is a worker for each core, so BLAS needs no threads. Many tests start Python, and need its cache.
PYTEST := OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	$(BIN)/python -m pytest --doctest-modules --numprocesses=logical --dist=worksteal

test: .venv/extra-test
	$(PYTEST) -m "not slow" $(TESTS) $(PYTEST_FLAGS)

# The rest of the tests, most of which drive other programs, such as real browsers.
test-slow: .venv/extra-test .venv/extra-docs
	$(PYTEST) -m slow $(TESTS) $(PYTEST_FLAGS)

bench: .venv/extra-bench .venv/momentum
	MOMENTUM_PYTHON=.venv/momentum/bin/python $(BIN)/python -m benchmarks $(AREAS)

# Any warning is an error, and that includes a broken link. The site is build/docs/index.html.
docs: .venv/extra-docs
	PATH="$(CURDIR)/$(BIN):$$PATH" sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs

# Builds the runtime that an exported page runs. Commit the result.
wasm: .venv/extra-wheels
	$(BIN)/python tools/wasm.py

# Also needs micromamba. PLATFORMS chooses among the wheels, which go to dist/.
wheels: .venv/extra-wheels
	$(BIN)/python tools/wheels.py $(PLATFORMS)

# Also needs clang-format, clang-tidy and npm.
lint: .venv/extra-test .venv/extra-bench .venv/extra-docs .venv/extra-lint node_modules
	PATH="$(CURDIR)/$(BIN):$$PATH" bash .ci/lint

clean:
	rm -rf .venv build dist demo.mp4 node_modules *.egg-info morphpose/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml setup.py $(C_SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Installing the project again for an extra would compile it again, so only the extra's packages are named.
.PRECIOUS: .venv/extra-%
.venv/extra-%: .venv/built
	$(BIN)/python -c 'import tomllib; extras = tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]; print(*extras["$*"], sep="\n")' > $@.txt
	$(BIN)/python -m pip install --quiet --requirement $@.txt
	touch $@

# A peer of the benchmarks. It needs Python 3.12, and asks for PyTorch, which its NumPy interface doesn't use.
.venv/momentum: | $(BIN)/python
	micromamba create --quiet --yes --prefix $(CURDIR)/$@.new --channel conda-forge python=3.12 pip
	$@.new/bin/python -m pip install --quiet --root-user-action=ignore --no-deps pymomentum-core numpy scipy
	mv $@.new $@

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@
