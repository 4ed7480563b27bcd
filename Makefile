# The versions that the tests hold botmux to. The older Claude Code has a pid file that goes stale.
CLAUDE     := .tools/claude-2.1.358/claude
OLD_CLAUDE := .tools/claude-2.1.123/claude
CODEX      := .tools/codex-0.177.3/codex
RELEASED   := .tools/botmux-884260c/botmux
LINT       := .tools/golangci-lint-v2.15.0/golangci-lint
JS_CLIENT  := e2e/js/node_modules/.package-lock.json

# Debian has a build of Chromium that takes less CPU.
CHROMIUM := $(if $(shell grep -sx ID=debian /etc/os-release),chromium-headless-shell,chromium)

# modernc.org/sqlite/lib and modernc.org/libc are C, translated into Go. Watching them for races makes the tests
# several times as slow, and shows nothing of ours. Do not widen the pattern: leaving out the driver causes false reports.
RACE := -race -gcflags=modernc.org/...lib...=-race=false

# go test keeps the programs that it links, without their debug symbols, and links one again only if its code has changed.
# Every test still runs. Each program is named after its package's directory, so no two of those may have the same name.
KEEP_LINKED := -ldflags=-s -o .tools/tests/

# The end-to-end tests that make test runs under the race detector.
RACED_E2E := AgentContract|TwoMachines|KillAtEveryStep

# These run without the race detector, to save time. Only cmd/botmux starts goroutines, and RACED_E2E runs that as the daemon.
UNRACED := ./cmd/botmux ./internal/conversation ./internal/front/render ./internal/front/schedule \
	./internal/transcript ./internal/turnqueue ./internal/agent/codex/rollout

.PHONY: build check demo matrix race test test-agents test-agents-raced test-unraced test-raced test-chaos lint tools

build:
	CGO_ENABLED=0 go build -trimpath -o bin/botmux ./cmd/botmux

demo: build $(CLAUDE)
	@scripts/need tmux git
	bin/botmux demo --claude $(CLAUDE) $(ARGS)

# The linters, and every test that needs no real agent.
check: lint $(JS_CLIENT)
	@scripts/need $(CHROMIUM) man=man-db
	go test $$(go list ./... | grep -v /e2e)

# The real agents take nearly all of the CPU, so the other tests that have deadlines in real time wait for them to end.
test: tools $(LINT)
	$(MAKE) --no-print-directory --keep-going -j2 test-agents lint test-unraced test-agents-raced
	$(MAKE) --no-print-directory --keep-going -j2 test-raced test-chaos

test-agents:
	go test -count=1 -timeout 30m -parallel 6 ./e2e -skip '$(RACED_E2E)'

test-agents-raced:
	go test $(RACE) -count=1 -parallel 2 ./e2e -run '$(RACED_E2E)'

test-unraced:
	go test $(KEEP_LINKED) -count=1 $(UNRACED)

# The packages that spend longest waiting are named first, so that the others run meanwhile. go test runs each only once.
test-raced:
	GORACE=atexit_sleep_ms=0 go test $(RACE) $(KEEP_LINKED) -count=1 -p 4 ./internal/link/fleet ./internal/operator/... \
		$(filter-out $(shell go list ./e2e ./e2e/chaos $(UNRACED)),$(shell go list ./...))

test-chaos:
	go test -count=1 ./e2e/chaos

# Every test with a real agent, under the race detector. make test has only a few of them so.
race: tools
	go test $(RACE) -count=1 -timeout 40m -parallel 6 ./e2e

# Every setting of Claude's in every size of pane. With RECORD=-record, it also renews testdata/matrix.
matrix: tools
	go test -count=1 -parallel 4 ./e2e -run TestMatrix -matrix $(RECORD)

lint: $(LINT)
	go build ./...
	GOOS=darwin go vet ./cmd/...
	go vet ./...
	$(LINT) run ./...

tools: $(CLAUDE) $(OLD_CLAUDE) $(CODEX) $(RELEASED) $(JS_CLIENT)
	@scripts/need tmux $(CHROMIUM) gcc git curl jq script=bsdutils systemd-analyze=systemd dpkg-deb=dpkg shasum=perl man=man-db

# Claude Code's program is in the npm package for this platform, which the main package pulls in.
.tools/claude-%/claude:
	@echo "Installing Claude Code $* from npm into $(@D)"
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) @anthropic-ai/claude-code@$*
	cd $(@D) && ln -sf node_modules/@anthropic-ai/claude-code-$$(node -p 'process.platform+"-"+process.arch')/claude claude && test -x claude

# So is Codex's. It finds the programs that come with it through the link.
.tools/codex-%/codex:
	@echo "Installing Codex $* from npm into $(@D)"
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) @openai/codex@$*
	cd $(@D) && ln -sf node_modules/@openai/codex-$$(node -p 'process.platform+"-"+process.arch')/vendor/*/bin/codex codex && test -x codex

# The upgrade test and the benchmark need an earlier release, which is in this repository's history.
.tools/botmux-%/botmux:
	@echo "Building botmux $* into $(@D)"
	mkdir -p $(@D)/source
	git archive -o $(@D)/source.tar $*
	tar -xf $(@D)/source.tar -C $(@D)/source
	cd $(@D)/source && CGO_ENABLED=0 go build -trimpath -buildvcs=false -o ../botmux ./cmd/botmux
	rm -r $(@D)/source $(@D)/source.tar

.tools/golangci-lint-%/golangci-lint:
	@echo "Building golangci-lint $* into $(@D)"
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

$(JS_CLIENT): e2e/js/package-lock.json
	@echo "Installing the Durable Streams client from npm into e2e/js"
	npm ci --silent --no-audit --no-fund --prefix e2e/js

include deploy/dist.mk

include e2e/proof.mk
