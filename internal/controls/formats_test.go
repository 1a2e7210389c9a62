package controls

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/controls/standin"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/results"
	"github.com/rung/rung/internal/run"
	"github.com/rung/rung/internal/view"
	"github.com/rung/rung/scoring"
)

// leaves flattens decoded JSON into its values, by path.
func leaves(path string, v any, into map[string]any) map[string]any {
	switch v := v.(type) {
	case map[string]any:
		for key, inner := range v {
			leaves(path+"."+key, inner, into)
		}
	case []any:
		for i, inner := range v {
			leaves(fmt.Sprint(path, ".", i), inner, into)
		}
	default:
		into[path] = v
	}
	return into
}

// assertWhole checks that reading a stored text lost nothing: what was read encodes to all of its values, and perhaps more.
func assertWhole(t *testing.T, stored string, read any) {
	encoded, err := json.Marshal(read)
	require.NoError(t, err)
	var before, after any
	require.NoError(t, json.Unmarshal([]byte(stored), &before))
	require.NoError(t, json.Unmarshal(encoded, &after))
	kept := leaves("", after, map[string]any{})
	for path, value := range leaves("", before, map[string]any{}) {
		require.Equal(t, value, kept[path], path)
	}
}

// Each folder is a project as one release stored it. Add a folder for a new version, and never rewrite one.
func TestEveryReleasedFormatStillOpensWhole(t *testing.T) {
	t.Parallel()
	versions, err := filepath.Glob("testdata/formats/v*")
	require.NoError(t, err)
	require.Len(t, versions, scoring.Version)
	for _, version := range versions {
		b := &bench{t: t, dir: t.TempDir(), server: standin.NewServer()}
		t.Cleanup(b.server.Close)
		require.NoError(t, os.CopyFS(b.dir, os.DirFS(version)))
		old, err := results.Load(b.path("saved"))
		require.NoError(t, err)
		assertWhole(t, b.read("saved/results.json"), old.Results)
		assertWhole(t, "["+strings.ReplaceAll(strings.TrimSpace(b.read("saved/conversations.jsonl")), "\n", ",")+"]", old.Outcomes)
		require.NoError(t, results.Write(b.path("rendered"), old))

		now := b.expect(decision.ExitOK)
		require.Len(t, now.Outcomes, len(old.Outcomes))
		for i, o := range old.Outcomes {
			assert.Equal(t, [3]any{o.ID, o.Turns, o.Match}, [3]any{now.Outcomes[i].ID, now.Outcomes[i].Turns, now.Outcomes[i].Match})
		}
		assert.Equal(t, old.Results.Audits[0].Labelled, now.Results.Audits[0].Labelled, "people's labels still find their items")
		_, err = scoring.Compare(old.Results, now.Results, 0)
		require.NoError(t, err, "the old results are still a baseline")

		var calibrated struct{ Calibrations []scoring.Calibration }
		require.NoError(t, json.Unmarshal([]byte(b.read("saved/calibration.json")), &calibrated))
		assert.Equal(t, calibrated.Calibrations[0].Accuracies[0].Matrix, b.calibrate(decision.ExitOK, "labels.csv", "judges=smollm2-1.7b").All[0].Accuracies[0].Matrix)
	}
}

func (b *bench) calibrate(code int, file string, flags ...string) view.Calibrations {
	b.t.Helper()
	proj, err := b.project(flags...)
	require.NoError(b.t, err)
	result, got, err := commands.Calibrate(b.t.Context(), proj, file, func(*run.Run) {})
	require.NoError(b.t, err)
	require.Equal(b.t, code, got, result.Problems)
	return result
}
