MODELFIT ?= $(or $(wildcard node_modules/.bin/modelfit),modelfit)

.PHONY: catalog check diff release

catalog: ## Build, sign and verify dist-catalog/
	@$(MODELFIT) build

check: ## Fail if the committed catalog differs from its sources
	@$(MODELFIT) build --check

diff: catalog ## Say what this checkout changes against main
	@$(MODELFIT) diff main dist-catalog

release: ## Needs MODELFIT_SIGNING_KEY (a key file), MODELFIT_TRUST (a trust file) and SEQUENCE
	@$(MODELFIT) build --release --sequence "$(SEQUENCE)"
