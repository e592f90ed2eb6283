# Searching the built-in rules for every source file takes longer than an unchanged build.
MAKEFLAGS += --no-builtin-rules

MODELFIT := node dist/cli/modelfit.mjs
BIN := node_modules/.bin
TOOLS := $(CURDIR)/.cache/tools/bin
TOOL_SOURCES := $(shell find generator runtime schemas -path runtime/contract/generated -prune -o -type f -print)

.PHONY: catalog tool release diff check test test-slow test-live test-fix goldens matrix qualify qualify-local bench clean

catalog: tool ## Build, sign and verify dist-catalog/
	@$(MODELFIT) build

tool: dist/cli/modelfit.mjs ## Generate types and validators, and bundle the CLI and the runtime

dist/cli/modelfit.mjs: $(TOOL_SOURCES) node_modules/.package-lock.json
	@npm run --silent prepare

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

release: tool ## Needs MODELFIT_SIGNING_KEY (a key file), MODELFIT_TRUST (a trust file) and SEQUENCE
	@$(MODELFIT) build --release --sequence "$(SEQUENCE)"

diff: catalog ## Say what this checkout changes against main
	@$(MODELFIT) diff main dist-catalog

check: catalog ## Lint, type-check and find unused code
	$(BIN)/biome ci
	$(BIN)/tsc
	$(BIN)/knip

test: catalog ## Unit and property tests
	$(BIN)/vitest run --project unit

test-slow: catalog ## Conformance, kill matrices, long fuzzing, installation, the browser
	$(BIN)/vitest run --project slow

test-live: catalog ## The pinned agents against the replay endpoint and a real LiteLLM
	$(MODELFIT) install-agents
	$(MODELFIT) install-servers litellm
	$(BIN)/vitest run --project live
	$(MODELFIT) qualify --check $(if $(EXTENDED_CASES),,--newest)

test-fix: catalog ## fix against seeded faulty endpoints and three real servers
	$(MODELFIT) install-agents
	$(MODELFIT) install-servers
	$(BIN)/vitest run --project fix

goldens: catalog ## Rewrite docs/errors.md
	$(BIN)/vitest run test/docs --project unit --update

matrix: tool ## Run every agent on every defined server, and support what can be fixed. ARGS selects a slice
	$(MODELFIT) install-agents
	$(MODELFIT) install-servers
	$(MODELFIT) matrix $(ARGS)

qualify: tool ## Earn every shipped receipt again
	$(MODELFIT) install-agents
	$(MODELFIT) install-servers
	$(MODELFIT) qualify --shipped
	$(MODELFIT) qualify --servers all

qualify-local: tool ## Qualify Pi against a small real model on llama.cpp
	$(MODELFIT) install-agents pi
	test/local-model/run

bench: catalog .cache/tools ## Time modelfit beside OPA, opa-wasm, flagd-core and the previous release
	$(MODELFIT) install-agents
	PATH="$(TOOLS):$$PATH" node test/bench/main.ts

.cache/tools:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --override-channels -c conda-forge opa=1.17 time actionlint python=$(file <.python-version) pip
	$(TOOLS)/pip install --quiet --root-user-action ignore ruff mypy

clean:
	rm -rf dist dist-catalog/lib dist-catalog/seal.json runtime/contract/generated .modelfit/cache
