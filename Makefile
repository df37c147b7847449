PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
STUBS ?= client
GO_STUBS ?= client/go
CONTRACT ?= server/croupier_server/transport/contract.binpb
# The order is fixed, whatever the locale, because the descriptor set keeps it.
PROTOS := $(sort $(wildcard proto/croupier/v1/*.proto))
GO_MODULES := client/go client/examples/go tests/interop/go
NODE_BIN := client/typescript/node_modules/.bin
TYPESCRIPT := client/typescript/src client/examples/*/src tests/interop/typescript/src

# Stamps: each set of packages is installed once, and again when pyproject.toml changes.
PRODUCT := $(VENV)/.product
TOOLS := $(VENV)/.tools
OPENAPI_TOOLS := .tools/openapi/.installed

# Tests spend much of their time waiting for processes, so there are more workers than cores.
IN_PARALLEL = --numprocesses $(shell $(PYTHON) -c 'import os; print(min(os.cpu_count() + 1, 8))') --dist loadfile

.DEFAULT_GOAL := help
.PHONY: help run play test test-all lint proto stubs go-stubs proto-check go-lint bench browser interop

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

run: $(PRODUCT) ## Serve on the embedded database (flags go in ARGS)
	@exec $(BIN)/croupier-server $(ARGS)

play: $(PRODUCT) ## Play blackjack in the terminal (flags go in ARGS)
	@exec $(BIN)/croupier play $(ARGS)

test: $(TOOLS) ## Run the quick tests (pytest's flags go in ARGS)
	$(BIN)/pytest $(IN_PARALLEL) $(ARGS)

test-all: $(TOOLS) $(OPENAPI_TOOLS) ## Run the long tests too, and all of them at their full counts
	CROUPIER_TEST_ALL=1 $(BIN)/pytest $(IN_PARALLEL) -m 'not interop' $(ARGS)

lint: $(TOOLS) proto-check ## Check style, types, imports and the contract
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf format --diff --exit-code proto

proto: stubs go-stubs ## Regenerate the committed stubs and the blocking SDK (needs go)
	$(BIN)/python client/generate_blocking.py

stubs: $(TOOLS)
	rm -f $(STUBS)/croupier/v1/*_pb2*
	PATH="$(abspath $(BIN)):$$PATH" python -m grpc_tools.protoc -Iproto \
		--descriptor_set_out=$(CONTRACT) --include_source_info \
		--python_out=$(STUBS) --mypy_out=quiet:$(STUBS) $(PROTOS)
	PATH="$(abspath $(BIN)):$$PATH" python -m grpc_tools.protoc -Iproto \
		--grpc_python_out=$(STUBS) --mypy_grpc_out=quiet:$(STUBS) proto/croupier/v1/*_service.proto

go-stubs: $(TOOLS)
	cd client/go/tools && go mod download
	rm -f $(GO_STUBS)/*.pb.go
	cd client/go/tools && "$(abspath $(BIN))/buf" generate --output "$(abspath $(GO_STUBS))"

proto-check: $(TOOLS) ## Check that the generated Python files are up to date
	$(BIN)/python client/generate_blocking.py --check
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
		$(MAKE) -s stubs STUBS="$$fresh" CONTRACT="$$fresh/contract.binpb" && \
		cmp "$$fresh/contract.binpb" $(CONTRACT) && \
		diff -r -x __init__.py -x __pycache__ "$$fresh/croupier/v1" client/croupier/v1

go-lint: $(TOOLS) ## Check the Go code's style, and that its stubs are up to date (needs go)
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && mkdir "$$fresh/made" "$$fresh/committed" && \
		$(MAKE) -s go-stubs GO_STUBS="$$fresh/made" && cp client/go/*.pb.go "$$fresh/committed" && \
		{ diff -rq "$$fresh/made" "$$fresh/committed" || { echo 'Run `make proto`.'; false; }; }
	! gofmt -d $(GO_MODULES) | grep .
	go -C client/go/tools build -o "$(abspath .tools/go)/" honnef.co/go/tools/cmd/staticcheck
	for module in $(GO_MODULES); do \
		(cd $$module && go mod tidy -diff && go vet ./... && "$(abspath .tools/go)/staticcheck" ./...) || exit; \
	done

bench: $(TOOLS) ## Measure speed and memory (ARGS picks parts, such as moves or analysis)
	$(BIN)/python -m tests.bench $(ARGS)

# The server stops when the example's back end does, which closes the pipe between them.
browser: $(PRODUCT) ## Serve the poker example for browsers on http://127.0.0.1:8000 (needs npm)
	@$(MAKE) -s -C client/examples browser
	@data=$$(mktemp -d) && trap 'rm -rf "$$data"' EXIT && trap : INT && \
		env -u CROUPIER_API_KEY node client/examples/browser/dist/backend.js | \
		$(BIN)/croupier-server --stop-with-stdin \
		--database "$$data/croupier.db" --listen 127.0.0.1:0 --http 127.0.0.1:8001 \
		--allow-origin http://127.0.0.1:8000 --log-level warning >/dev/null

interop: $(TOOLS) go-lint ## Test the Go and TypeScript SDKs and the examples (needs go, a JDK, npm, Chromium, Firefox and nginx)
	$(MAKE) -C client/examples all ../../tests/interop/typescript/dist/.stamp
	$(NODE_BIN)/eslint --config client/typescript/eslint.config.js $(TYPESCRIPT)
	$(NODE_BIN)/prettier --print-width 100 --check $(TYPESCRIPT)
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m interop tests/interop $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Croupier needs Python 3.11 or later: set PYTHON to one.")'
	$(PYTHON) -m venv $(VENV)

$(PRODUCT): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(TOOLS): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev,postgres,dask,gym,otel,plot]'
	@touch $@ $(PRODUCT)

# Schemathesis and the client generator pin libraries that Croupier uses too, so they live apart.
$(OPENAPI_TOOLS): tests/openapi/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
