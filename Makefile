PYTHON ?= python3
SEED ?= 0
PORT ?= 8899
BIN := .venv/bin
export BOOK_SEED := $(SEED)
# Sphinx's own state is never reused; only the chapters' outputs are, in _build/executed.
SPHINX := rm -rf _build/.doctrees _build/jupyter_execute && $(BIN)/jupyter-book build . -W --keep-going --builder

.PHONY: book test live pdf refresh bench mutate clean

book: .venv/installed
	rm -rf _build/html
	$(SPHINX) html

test: book
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m pytest -n auto --dist loadscope -rs --nbval tests lib/credsets chapters

live: book
	@exec $(BIN)/python -m claimbook.live --port $(PORT)

pdf: .venv/installed
	rm -rf _build/singlehtml
	$(SPHINX) singlehtml
	$(BIN)/python -m claimbook.site.pdf _build/singlehtml/chapters/index.html _build/book.pdf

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

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
