package main

import (
	"context"
	_ "embed"
	"os"
	"strconv"
)

const (
	inspectVersion = "0.3.298"
	// openAIVersion is that of the client which Inspect calls a compatible server with.
	openAIVersion = "3.76.1"
)

//go:embed peers/inspect_task.py
var inspectTask []byte

// inspect is Inspect AI, in a virtual environment of its own.
type inspect struct{ python string }

func installInspect(ctx context.Context) (inspect, error) {
	python, err := installPython(ctx, "inspect-"+inspectVersion, "inspect-ai=="+inspectVersion, "openai=="+openAIVersion)
	return inspect{python}, err
}

func (inspect) name() string { return inspectName }

func (inspect) prepare(p project) error {
	w, err := workFor(p)
	if err != nil {
		return err
	}
	if err := writeJSON(p.path("work.json"), w); err != nil {
		return err
	}
	return os.WriteFile(p.path("inspect_task.py"), inspectTask, 0o644)
}

// command turns off all that serves only to watch a run, which Rung's figures do not include either.
func (i inspect) command(p project, _ mode) command {
	atOnce := strconv.Itoa(p.atOnce)
	return command{
		args: []string{
			i.python, "-m", "inspect_ai", "eval", "inspect_task.py", "--log-dir", outDir,
			"--model", "openai-api/bench/" + actorID, "--model-base-url", p.server.baseURL(),
			"--max-samples", atOnce, "--max-connections", atOnce,
			"--display", "none", "--no-log-realtime", "--no-score-display", "--ctl-server", "false",
		},
		env: []string{"INSPECT_CACHE_DIR=" + p.path("cache"), "BENCH_API_KEY=none"},
	}
}

// scores has Inspect read its own log, whose compression the standard library lacks.
func (i inspect) scores(ctx context.Context, p project) (scores []int, err error) {
	read := command{args: []string{i.python, "inspect_task.py", outDir, "scores.json"}}
	if err := execute(read.in(ctx, p)); err != nil {
		return nil, err
	}
	err = readJSON(p.path("scores.json"), &scores)
	return scores, err
}
