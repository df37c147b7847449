PROTOS := $(wildcard ../../proto/croupier/v1/*.proto)
SDK := ../typescript

.PHONY: all go typescript browser clean
.PRECIOUS: %/node_modules/.stamp
.DELETE_ON_ERROR:

all: go typescript browser

go:
	cd go && go build -o play . && go build -o holdem/holdem ./holdem

typescript: typescript/dist/.stamp

browser: browser/dist/.stamp

%/node_modules/.stamp: %/package.json %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --loglevel=error
	@touch $@

$(SDK)/dist/.stamp: $(SDK)/node_modules/.stamp $(PROTOS) $(SDK)/tsconfig.json \
		$(wildcard $(SDK)/src/*.ts $(SDK)/src/*/*.ts)
	cd $(SDK) && npm run --silent build
	@touch $@

# Any package that is built on the SDK.
.SECONDEXPANSION:
%/dist/.stamp: %/node_modules/.stamp %/tsconfig.json $$(wildcard $$*/src/*) $(SDK)/dist/.stamp
	cd $* && npm run --silent build
	@touch $@

clean:
	rm -rf go/play go/holdem/holdem */dist */node_modules
