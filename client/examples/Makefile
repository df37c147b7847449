BUF ?= ../../.venv/bin/buf

# The recipes change directory, so a relative path to buf must be made absolute.
buf := $(if $(findstring /,$(BUF)),$(abspath $(BUF)),$(BUF))
PROTOS := $(wildcard ../../proto/croupier/v1/*.proto)

.PHONY: all go typescript clean
.DELETE_ON_ERROR:

all: go typescript

go: go/play

typescript: typescript/dist/play.js

go/gen/.stamp: $(PROTOS) go/buf.gen.yaml go/go.mod
	cd go && go mod download && "$(buf)" generate
	@touch $@

go/play: go/gen/.stamp $(wildcard go/*.go)
	cd go && ! gofmt -d *.go | grep .
	cd go && go vet . && go build -o play .
	@touch $@

typescript/node_modules/.stamp: typescript/package.json typescript/package-lock.json
	cd typescript && npm ci --no-audit --no-fund
	@touch $@

typescript/src/gen/.stamp: $(PROTOS) $(wildcard typescript/proto/google/rpc/*.proto) \
		typescript/buf.gen.yaml typescript/node_modules/.stamp
	cd typescript && "$(buf)" generate
	@touch $@

typescript/dist/play.js: typescript/src/gen/.stamp typescript/tsconfig.json \
		$(wildcard typescript/src/*.ts)
	cd typescript && npm run --silent build
	@touch $@

clean:
	rm -rf go/gen go/play typescript/dist typescript/node_modules typescript/src/gen
