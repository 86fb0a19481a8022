PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup llamacpp demo quick test lint loop bench reference constraints

setup: .venv/installed-all,dev

llamacpp: .venv/llamacpp/llama-server

demo: .venv/installed-local
	$(BIN)/folkways demo --overwrite

loop: .venv/installed-train
	PATH="$(CURDIR)/$(BIN):$$PATH" bash examples/loop.sh

# For use while working. Two workers fill two cores, so each gets one thread.
quick: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1 $(BIN)/pytest -m "not slow" --numprocesses 2 --dist worksteal

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Inspect AI is timed in an environment of its own. WORDS names a folder of rated words.
bench: setup llamacpp .venv/peers/bin/inspect
	$(BIN)/python perf/local_speed.py
	$(BIN)/python perf/server_speed.py .venv/peers/bin/inspect
	$(BIN)/python perf/values_scale.py
	$(BIN)/python perf/training_set.py
	$(BIN)/python perf/growth.py
	$(BIN)/python perf/rating_load.py
	$(if $(WORDS),$(BIN)/python perf/words.py $(WORDS))
	$(BIN)/python perf/intervals.py
	$(BIN)/python perf/verdicts.py
	$(BIN)/python perf/gates.py
	$(BIN)/python perf/frames.py
	$(BIN)/python perf/reading.py
	$(BIN)/python perf/entailment.py
	$(BIN)/python perf/fuzz.py

reference: setup
	$(BIN)/python docs/reference.py > docs/commands.md

# Pin what is installed now. PyTorch chooses its own GPU libraries, which differ by platform.
constraints: setup
	$(BIN)/pip list --format freeze --exclude-editable \
		| grep -v -i -E '^(nvidia|cuda|triton|pip=|setuptools=)' > constraints.txt

.venv/llamacpp/llama-server: .ci/llamacpp | setup
	.ci/llamacpp

.venv/peers/bin/inspect:
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet -c constraints.txt inspect-ai openai pillow

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[$*]'
	touch '$@'
