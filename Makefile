PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint scores bench pins

# A feed from the sample page, or from any page with `make run URL=...`.
run: .venv/.base
ifdef URL
	@$(BIN)/feedwright extract "$$URL" -f rss
else
	@$(BIN)/feedwright extract --file examples/harbour-news.html --base-url https://harbour.example/news/ -f rss
endif

test: .venv/.dev
	$(BIN)/pytest -q -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These need the benchmark data in ../shared. `make -j2 scores` runs two at a time.
FLOORS := $(addprefix floor-,specs articles round_trip listings native_feeds discovery)
SAMPLES := $(addprefix sample-,end_to_end preview)

scores: $(FLOORS) $(SAMPLES)

floor-%: .venv/.dev
	$(BIN)/python benchmarks/$*.py --check

sample-%: .venv/.dev
	$(BIN)/python benchmarks/$*.py --sample 5

bench: .venv/.dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/specs.py round-trip

pins: .venv/.dev
	$(INSTALL) uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml -o requirements.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml requirements.txt | $(BIN)/python
	@$(INSTALL) -c requirements.txt -e . >&2
	@touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) -r requirements.txt -e .
	@touch $@ .venv/.base
