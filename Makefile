GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

.PHONY: replay test lint install record-local

# Replays every recording, gates it, and writes results/report.html.
replay:
	go test ./suites/...

# Runs every test, with the race detector.
test:
	go test -race -timeout=30m ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	cd internal/report/page && npm ci --no-audit --no-fund && npm run lint

install:
	go install ./cmd/rung

# Records the model in the file GGUF with your own llama-server; see docs/local-models.md.
record-local:
	go build -o bin/rung ./cmd/rung
	local/record.sh
