VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
# The guest runs in the engine, whose architecture need not be this machine's.
GUEST_ARCH ?= $(or $(filter amd64 arm64,$(shell docker version --format '{{.Server.Arch}}' 2>/dev/null)),$(shell go env GOARCH))
# A guest for another architecture, once built, is kept up to date.
CROSS_ARCH ?= $(patsubst bin/turnstead-guest-linux-%,%,$(wildcard bin/turnstead-guest-linux-*))
# Only make's command line sets these, since other tools export such names.
TAG = turnstead:local
SANDBOX_TAG = turnstead-sandbox:local
PLATFORM =
PUSH =

IMAGE_FLAGS = $(if $(PLATFORM),--platform '$(PLATFORM)') $(if $(filter-out 0 no false,$(PUSH)),--push)
LDFLAGS = -X github.com/turnstead/turnstead/internal/platform/version.Version=$(VERSION)
WITH_ENGINE = eval "$$(scripts/engine.sh env)" &&

.PHONY: help console build image images demo playground test test-helm test-platforms chaos bench lint generate baseline dist clean
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' Makefile

console: ## Build the console, which a Go build then embeds
	@scripts/console.sh build

build: console ## Build bin/turnstead and bin/turnstead-guest (CROSS_ARCH=arm64 adds the guest for AgentCore)
	@echo "==> Building bin/turnstead and bin/turnstead-guest"
	@CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/turnstead ./cmd/turnstead
	@CGO_ENABLED=0 GOOS=linux GOARCH=$(GUEST_ARCH) go build -ldflags '$(LDFLAGS)' -o bin/turnstead-guest ./cmd/turnstead-guest
	@for arch in $(CROSS_ARCH); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build -ldflags '$(LDFLAGS)' -o bin/turnstead-guest-linux-$$arch ./cmd/turnstead-guest || exit; \
	done

image: ## Build the sandbox image turnstead-sandbox:local (BASE=IMAGE for your own toolchain)
	@scripts/engine.sh start
	@scripts/setup.sh image
	@$(WITH_ENGINE) $(MAKE) --no-print-directory build && bin/turnstead image build $(if $(BASE),--base '$(BASE)')

images: ## Build the service and sandbox images (TAG, SANDBOX_TAG, BASE, PLATFORM=linux/arm64, PUSH=1)
	@scripts/engine.sh start
	@scripts/setup.sh image
	@$(WITH_ENGINE) $(MAKE) --no-print-directory build && \
		bin/turnstead image service --tag '$(TAG)' $(IMAGE_FLAGS) && \
		bin/turnstead image build --tag '$(SANDBOX_TAG)' $(if $(BASE),--base '$(BASE)') $(IMAGE_FLAGS)

demo: ## Show a turn surviving the loss of its container; needs no key
	@scripts/setup.sh demo
	@$(MAKE) --no-print-directory image
	@$(WITH_ENGINE) CGO_ENABLED=0 scripts/clean-env.sh go run ./test/demo

playground: ## Try the console, with a scripted model and some sessions; needs no key
	@scripts/setup.sh demo
	@$(MAKE) --no-print-directory image
	@$(WITH_ENGINE) CGO_ENABLED=0 scripts/clean-env.sh go run ./test/playground

test: ## Run every suite, on real Postgres, Docker and harnesses
	@scripts/setup.sh test
	@$(MAKE) --no-print-directory image
	@$(WITH_ENGINE) scripts/test.sh

test-helm: ## Test the chart and the Kubernetes provider on a real one-node cluster; needs root on Linux
	@scripts/setup.sh test
	@$(MAKE) --no-print-directory images TAG=turnstead:helm-test SANDBOX_TAG=turnstead-sandbox:helm-test
	@scripts/test-helm.sh

test-platforms: ## Run the main path on a current Docker with the containerd store, Postgres 18 and MinIO; needs root on Debian
	@scripts/test-platforms.sh

RUNS ?= 500
FAULTS ?= 100
SEED ?= 1

chaos: ## Check the guarantees under random faults (RUNS, FAULTS, SEED), then that the checker can fail
	@scripts/setup.sh demo
	@$(MAKE) --no-print-directory image
	@$(WITH_ENGINE) scripts/clean-env.sh go test -v -count=1 -timeout 3h -tags integration,failpoints -run TestGuarantees ./test/chaos \
		-runs $(RUNS) -faults $(FAULTS) -seed $(SEED)
	@$(WITH_ENGINE) scripts/chaos-breaks.sh

ROWS = .
DOCS =

bench: ## Measure speed and memory beside their baselines (ROWS=REGEXP picks tests, DOCS=1 updates docs/internals/performance.md)
	@$(if $(and $(DOCS),$(filter-out .,$(ROWS))),$(error DOCS=1 replaces the whole table: leave out ROWS))
	@scripts/setup.sh bench
	@$(MAKE) --no-print-directory image
	@$(WITH_ENGINE) CGO_ENABLED=0 scripts/clean-env.sh go test -v -count=1 -timeout 90m -tags bench -run '$(ROWS)' ./test/bench \
		$(if $(DOCS),-page '$(CURDIR)/docs/internals/performance.md')

lint: ## Check formatting, and run go vet, golangci-lint, ruff, mypy, ESLint, tsc, shellcheck, buf lint and the chart's checks
	@scripts/lint.sh

generate: ## Regenerate the code from the protos and the SQL
	@scripts/generate.sh

baseline: ## At a release, record the protos that later builds must not break
	@scripts/breaking.sh --renew

dist: ## Build the release archives and the clients' packages in dist/ (VERSION)
	@scripts/dist.sh '$(VERSION)'

clean: ## Remove what was built in this checkout
	rm -rf bin dist .cache console/dist/app
