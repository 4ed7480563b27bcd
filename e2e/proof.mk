SEEDS ?= 1
RUNS ?= 1

.PHONY: chaos bench

chaos: $(CLAUDE)
	@scripts/need tmux
	go run ./e2e/chaos -runs $(RUNS) -faults 500 $(SEEDS)
	go run ./e2e/chaos -runs $(RUNS) -claude $(CLAUDE) -people 5 -faults 170 $(SEEDS)

bench: $(CLAUDE)
	@scripts/need tmux node
	CGO_ENABLED=0 go run ./e2e/bench -claude $(CLAUDE) $(ROWS)
	@echo
	CGO_ENABLED=0 go test ./e2e/bench -run xxx -bench . -benchtime 1x
	go test ./internal/convstream -run xxx -bench .
