PYTHON ?= python3
BIN := .venv/bin
# Files are copied, because NLTK refuses to open data that is hard-linked.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --link-mode copy --python $(BIN)/python -c constraints.txt

# Storage, sharing and replicas. `pytest --servers` can run any other test there too.
ON_SERVERS := tests/rag/replicas tests/rag/operations tests/rag/notes/test_sharing.py \
	tests/rag/jobs tests/rag/test_vault.py tests/rag/ingest/test_contents.py \
	tests/rag/ingest/test_large_tables.py tests/bot/slack/test_replicas.py \
	tests/bot/slack/test_requests.py

.PHONY: demo test test-slow test-servers lint notebooks notebook-outputs docs catalogues pins

demo: .venv/.product
	$(BIN)/syncbot demo

test: .venv/.development
	$(BIN)/pytest -q -n 3 -m "not slow"

test-slow: .venv/.development
	$(BIN)/pytest -q -n 2 -m slow

test-servers: .venv/.development
	$(BIN)/pytest -q -n 2 -m "not slow" --servers $(ON_SERVERS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy plugins/care-pay/care_pay
	$(BIN)/lint-imports --no-cache

notebooks: .venv/.development
	$(BIN)/pytest -q --nbval-lax notebooks

# They are kept with their outputs, which a code host shows.
notebook-outputs: .venv/.development
	$(BIN)/jupyter execute --inplace notebooks/*.ipynb

docs: .venv/.development
	$(BIN)/python scripts/write_references.py

catalogues: .venv/.development
	$(BIN)/python scripts/update_catalogues.py

pins: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml plugins/care-pay/pyproject.toml -o constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "SyncBot needs Python 3.11 or newer. Try: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	@touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e '.[dev]' -e plugins/care-pay
	@touch $@ .venv/.product
