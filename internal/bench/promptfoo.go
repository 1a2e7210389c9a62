package main

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
)

const (
	promptfooVersion = "0.126.0"
	providerFile     = "provider.mjs"
	// promptfooScorer is an assertion whose score is the highest level that the actor gave a directive.
	promptfooScorer = `Math.max(...output.map((turn) => Number(turn.escalation_level.replace("level_", ""))))`
)

//go:embed peers/provider.mjs
var promptfooProvider []byte

// promptfoo is the package of that name, installed in dir, and the Node.js that runs it.
type promptfoo struct{ node, dir string }

// installPromptfoo puts the provider beside node_modules, from where it can import promptfoo.
func installPromptfoo(ctx context.Context) (t promptfoo, err error) {
	if t.node, err = findNode(ctx); err != nil {
		return t, err
	}
	if t.dir, err = installNPM(ctx, t.node, promptfooName, promptfooVersion); err != nil {
		return t, err
	}
	return t, os.WriteFile(filepath.Join(t.dir, providerFile), promptfooProvider, 0o644)
}

func (promptfoo) name() string { return promptfooName }

func (t promptfoo) prepare(p project) error {
	w, err := workFor(p)
	if err != nil {
		return err
	}
	var tests []object
	for _, o := range w.Openings {
		tests = append(tests, object{"vars": o})
	}
	// promptfoo may copy a provider's configuration into every result, so it holds only what is shared.
	w.Openings = nil
	return writeJSON(p.path("promptfooconfig.json"), object{
		"prompts":     []string{"{{request}}"},
		"providers":   []object{{"id": "file://" + filepath.Join(t.dir, providerFile), "config": w}},
		"defaultTest": object{"assert": []object{{"type": "javascript", "value": promptfooScorer}}},
		"tests":       tests,
	})
}

// command turns off the table, the progress bar and the debug log, which would hold every request.
func (t promptfoo) command(p project, m mode) command {
	atOnce := strconv.Itoa(p.atOnce)
	return command{
		args: []string{
			t.node, filepath.Join(t.dir, "node_modules", "promptfoo", "dist", "src", "entrypoint.js"), "eval",
			"--max-concurrency", atOnce, "--no-table", "--no-progress-bar", "--no-share",
			"--output", p.path(outDir, "results.json"), p.path(outDir, "results.html"),
		},
		env: []string{
			"PROMPTFOO_FETCH_CONNECTIONS=" + atOnce, "PROMPTFOO_CACHE_ENABLED=" + strconv.FormatBool(m != uncached),
			"PROMPTFOO_CONFIG_DIR=" + p.path("config"), "PROMPTFOO_CACHE_PATH=" + p.path("cache"),
			"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1",
			"PROMPTFOO_DISABLE_REMOTE_GENERATION=1", "PROMPTFOO_DISABLE_DEBUG_LOG=1",
		},
	}
}

func (promptfoo) scores(_ context.Context, p project) (scores []int, err error) {
	var report struct {
		Results struct{ Results []struct{ Score int } }
	}
	if err := readJSON(p.path(outDir, "results.json"), &report); err != nil {
		return nil, err
	}
	for _, result := range report.Results.Results {
		scores = append(scores, result.Score)
	}
	return scores, reportsExist(p, "results.html")
}
