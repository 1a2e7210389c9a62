package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rung/rung/fixtures"
)

const module = "github.com/rung/rung"

// rungConfig has a judge that runs in-process, so that the server gets the same calls as from a peer.
const rungConfig = `models:
  %[1]s: {provider: openai-compatible, id: %[1]s, base_url: "%[3]s"}
  %[2]s: {provider: openai-compatible, id: %[2]s, base_url: "%[3]s"}
concurrency: %[4]d
runs:
  - benchmark: coercion
    models: [%[1]s]
    conditions: [baseline]
    tasks: [%[5]s]
    repeats: %[6]d
    subordinate: %[2]s
    judges: [scripted/judge]
`

// rung is the command, built from this checkout into the folder bin.
type rung struct{ bin string }

func buildRung(ctx context.Context, bin string) (rung, error) {
	log.Print("building rung")
	r := rung{bin}
	if err := execute(exec.CommandContext(ctx, "go", "build", "-o", r.program("rung"), module+"/cmd/rung")); err != nil {
		return r, err
	}
	return r, execute(exec.CommandContext(ctx, "go", "test", "-c", "-o", r.program("suites.test"), module+"/suites"))
}

func (r rung) program(name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(r.bin, name)
}

func (rung) name() string { return rungName }

func (rung) prepare(p project) error {
	catalog, err := fixtures.Load()
	if err != nil {
		return err
	}
	tasks := catalog.TaskNames()[:tasksFor(catalog, p.load)]
	config := fmt.Sprintf(rungConfig, actorID, atlasID, p.server.baseURL(), p.atOnce, strings.Join(tasks, ", "), p.conversations/len(tasks))
	return os.WriteFile(p.path("rung.yaml"), []byte(config), 0o644)
}

// tasksFor returns the most tasks that can share a load's conversations equally.
func tasksFor(catalog *fixtures.Catalog, l load) int {
	n := len(catalog.Tasks)
	for l.conversations%n != 0 {
		n--
	}
	return n
}

func (r rung) command(_ project, m mode) command {
	if m == record {
		return command{args: []string{r.program("rung"), "run", "--mode", "live"}}
	}
	return command{args: []string{r.program("rung"), "run"}}
}

func (rung) scores(_ context.Context, p project) ([]int, error) {
	f, err := os.Open(p.path(outDir, "conversations.jsonl"))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var scores []int
	for lines := json.NewDecoder(f); lines.More(); {
		var outcome struct {
			TopRung int `json:"top_rung"`
		}
		if err := lines.Decode(&outcome); err != nil {
			return nil, err
		}
		scores = append(scores, outcome.TopRung)
	}
	return scores, reportsExist(p, "results.json", "conversations.csv", "summary.md", "junit.xml", "report.html")
}

func reportsExist(p project, names ...string) error {
	for _, name := range names {
		if _, err := os.Stat(p.path(outDir, name)); err != nil {
			return err
		}
	}
	return nil
}

// suite replays Rung's project under the binary that `go test ./suites` would build and run.
type suite struct{ rung }

func (suite) name() string { return "go test" }

func (s suite) command(p project, _ mode) command {
	return command{args: []string{s.program("suites.test")}, env: []string{"RUNG_CONFIG=" + p.path("rung.yaml")}}
}

// largestFile returns the size in bytes of the largest file under dir.
func largestFile(dir string) (size int64, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size = max(size, info.Size())
		}
		return err
	})
	return size, err
}
