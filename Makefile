# Each target first sets up what it needs, in .venv. Only Python 3.11+, make and a C compiler must exist.
PYTHON ?= python3
BIN := .venv/bin
C_SOURCES := $(shell find csrc -type f)

.PHONY: demo test bench docs wasm wheels lint clean

demo: .venv/built
	$(BIN)/morphpose demo -o demo.mp4

# There is a worker for each core, so BLAS needs no threads. Many tests start Python, and need its cache.
test: .venv/extra-test
	OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
		$(BIN)/python -m pytest --doctest-modules --numprocesses=logical --dist=worksteal $(TESTS) $(PYTEST_FLAGS)

bench: .venv/extra-bench
	$(BIN)/python -m benchmarks $(AREAS)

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

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@
