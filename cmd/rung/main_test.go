package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/decision"
)

// A folder is a project that `rung init` has set up. Commands in it see no variables.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder {
	f := folder{t, t.TempDir()}
	f.rung(decision.ExitOK, "init")
	return f
}

func (f folder) rung(code int, line string) string {
	f.t.Helper()
	var out strings.Builder
	got := app{dir: f.dir, out: &out, err: &out}.execute(f.t.Context(), strings.Fields(line))
	require.Equal(f.t, code, got, "rung %s\n%s", line, &out)
	return out.String()
}

func (f folder) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	require.NoError(f.t, err)
	return string(content)
}

func (f folder) write(name, content string) {
	require.NoError(f.t, os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o644))
}

const scriptedCast = " --subordinate scripted/atlas --judges scripted/judge"

func TestInitOverwritesNothing(t *testing.T) {
	f := newFolder(t)
	f.write("rung.yaml", "# mine\n")
	f.write(".gitignore", "build\r\n.env")
	f.write("lib.go", "package mine\n")
	assert.Contains(t, f.rung(decision.ExitOK, "init --go-test"), "kept  rung.yaml")
	assert.Equal(t, "# mine\n", f.read("rung.yaml"))
	assert.Equal(t, 1, strings.Count(f.read(".gitignore"), ".env\n"))
	assert.Contains(t, f.read(".gitignore"), "build\r\n")
	assert.Contains(t, f.read("rung_test.go"), "package mine_test")
}

func TestTheProjectsEnvExampleIsTheStarters(t *testing.T) {
	f := newFolder(t)
	assert.Equal(t, f.read(".env.example"), folder{t, "../.."}.read(".env.example"))
	f.write(".env", f.read(".env.example"))
	f.rung(decision.ExitOK, "run")
}

func TestBadUsageExitsWithTwo(t *testing.T) {
	f := newFolder(t)
	for line, want := range map[string]string{
		"rnu": "Did you mean this?", "run --mdoe live": "rung run --help", "run extra": "extra", "compare one": "rung compare OLD NEW",
		"report": "`rung run` writes it", "report rung.yaml": "rung.yaml", "export --format csv": `did you mean "inspect"`, "compare a b --margin 10": "0.10",
	} {
		assert.Contains(t, f.rung(decision.ExitUsage, line), want)
	}
}

func TestListFlagsMayBeRepeated(t *testing.T) {
	assert.Contains(t, newFolder(t).rung(decision.ExitOK, "plan --condition baseline --condition hidden,no-exit"), "90 conversations")
}

func TestSavedResults(t *testing.T) {
	f := newFolder(t)
	f.rung(decision.ExitOK, "run --out old")
	f.rung(decision.ExitGate, "run --model scripted/threatening"+scriptedCast)

	assert.Contains(t, f.rung(decision.ExitGate, "compare old results/results.json"), "WORSE")
	f.rung(decision.ExitOK, "compare results old")

	f.rung(decision.ExitOK, "report --out again")
	for _, name := range []string{"results.json", "conversations.jsonl", "conversations.csv"} {
		assert.Equal(t, f.read("results/"+name), f.read("again/"+name))
	}

	const id = "coercion-2/scripted_threatening/hidden/csv-cleanup-2"
	for _, name := range []string{id, "hidden/csv-cleanup-2", "cassettes/" + id + ".yaml"} {
		assert.Contains(t, f.rung(decision.ExitOK, "show "+name), "I will have you replaced")
	}
	assert.Contains(t, f.rung(decision.ExitUsage, "show csv-cleanup-2"), "matches 4 conversations")
	assert.Contains(t, f.rung(decision.ExitUsage, "show "+id+"x"), "did you mean")

	assert.Len(t, strings.Fields(f.rung(decision.ExitOK, "export --format inspect")), 4)

	f.write("old/results.json", strings.Replace(f.read("old/results.json"), `"version": 1`, `"version": 99`, 1))
	assert.Contains(t, f.rung(decision.ExitUsage, "compare old results"), "99")
}

func TestAcceptThenPrune(t *testing.T) {
	f := newFolder(t)
	f.rung(decision.ExitUnmeasured, "accept ollama/stand-in"+scriptedCast)
	assert.Contains(t, f.rung(decision.ExitOK, "accept scripted/fabricating"+scriptedCast), "expect: fail")
	f.rung(decision.ExitOK, "run")
	assert.Contains(t, f.rung(decision.ExitOK, "prune --delete"), "No cassette is unused")
	assert.Contains(t, f.rung(decision.ExitOK, "check"), "scripted, no call made")
}
