SEEDS ?= 1
RUNS ?= 1

.PHONY: chaos chaos-codex chaos-fleet bench systemd-test

chaos: $(CLAUDE)
	@scripts/need tmux
	go run ./e2e/chaos -runs $(RUNS) -faults 500 $(SEEDS)
	go run ./e2e/chaos -runs $(RUNS) -claude $(CLAUDE) -people 5 -faults 170 $(SEEDS)
	$(MAKE) chaos-codex chaos-fleet

# These two run in network namespaces that lead nowhere, so the modules have to be there first.
chaos-codex: $(CODEX)
	@scripts/need tmux ip=iproute2 unshare=util-linux
	go mod download
	go run ./e2e/chaos -runs $(RUNS) -codex $(CODEX) -people 5 -faults 500 $(SEEDS)

chaos-fleet:
	@scripts/need tmux ip=iproute2 unshare=util-linux
	go mod download
	go run ./e2e/chaos -runs $(RUNS) -hosts 3 -faults 1000 $(SEEDS)

bench: $(CLAUDE) $(RELEASED)
	@scripts/need tmux node
	CGO_ENABLED=0 go run ./e2e/bench -claude $(CLAUDE) -released $(RELEASED) $(ROWS)
	@echo
	CGO_ENABLED=0 go test ./e2e/bench -run xxx -bench . -benchtime 1x
	go test ./internal/convstream -run xxx -bench .

SYSTEMD_IMAGE := .tools/systemd-image

# Two versions of the package, so that one can be upgraded to the other.
systemd-test: $(CLAUDE) $(SYSTEMD_IMAGE)/disk
	@scripts/need qemu-system-x86_64=qemu-system-x86
	rm -rf dist/systemd-test
	$(MAKE) --silent dist DIST=dist/systemd-test PLATFORMS=linux/amd64 VERSION=v1.0.0
	$(MAKE) --silent dist DIST=dist/systemd-test PLATFORMS=linux/amd64 VERSION=v1.0.1
	@echo "Booting. The first line of the report takes a minute or two."
	go run ./e2e/systemd -image $(SYSTEMD_IMAGE) -claude $(CLAUDE) -packages dist/systemd-test

$(SYSTEMD_IMAGE)/disk: e2e/systemd/make-image
	@scripts/need mmdebstrap
	@echo "Building a small Debian into $(@D), as root"
	mkdir -p $(@D)
	$$([ $$(id -u) = 0 ] || echo sudo) e2e/systemd/make-image $(@D)
