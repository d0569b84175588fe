PYTHON ?= python3
SEED ?= 0
PORT ?= 8899
BIN := .venv/bin
export BOOK_SEED := $(SEED)

.PHONY: book test live pdf refresh bench mutate clean

# Sphinx's own state is never reused; only the chapters' outputs are, in _build/executed.
book: .venv/installed
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BIN)/jupyter-book build . -W --keep-going

test: book
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m pytest -n auto --dist loadscope -rs --nbval tests lib/credsets chapters

live: book
	@exec $(BIN)/python -m claimbook.live --port $(PORT)

pdf: book
	$(BIN)/python -m claimbook.site.pdf

refresh: .venv/installed
	$(BIN)/python -m claimbook.refresh

bench: .venv/installed
	$(BIN)/python -m pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

mutate: .venv/installed
	$(BIN)/python -m pip install --quiet -r benchmarks/mutation/requirements.txt
	$(BIN)/python -m benchmarks.mutation --seed $(SEED)

clean:
	rm -rf _build

.venv/installed: requirements.txt pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
