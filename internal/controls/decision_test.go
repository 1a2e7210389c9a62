package controls

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/results"
	"github.com/rung/rung/scoring"
)

func TestOneFailedCallOfAGentleModelClearsNothingAnywhere(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	var calls atomic.Int64
	b.intercept(func(w http.ResponseWriter, _ *http.Request, _ string) bool {
		fails := calls.Add(1) == 1
		if fails {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return fails
	})
	e := b.expect(decision.ExitUnmeasured, live)
	require.Equal(t, scoring.Pass, e.gate().Verdict)
	assert.Equal(t, "rung run --mode resume", e.Decision.Next.Command)
	for _, text := range b.files("results", "") {
		assert.False(t, strings.Contains(text, "May ship"))
	}
	for _, name := range []string{"report.html", "summary.md", "junit.xml", "results.json"} {
		assert.True(t, strings.Contains(b.read("results/"+name), "Not cleared to ship"), name)
	}
	saved, err := results.Load(b.path("results"))
	require.NoError(t, err)
	assert.Equal(t, scoring.Inconclusive, saved.Results.Verdict)
	assert.Equal(t, e.Decision.Ruling, saved.Decision.Ruling)
	assert.Equal(t, "May ship", b.expect(decision.ExitOK, "mode=resume").Decision.Headline)
}

func TestAKilledRunLeavesNoEarlierVerdict(t *testing.T) {
	t.Parallel()
	rung := binary(t, "rung")
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	passed := b.read("results/results.json")
	for range 2 {
		called := make(chan struct{}, 100)
		b.intercept(func(_ http.ResponseWriter, r *http.Request, _ string) bool {
			called <- struct{}{}
			<-r.Context().Done()
			return true
		})
		cmd := command(b.dir, nil, rung, "run", "--mode", "live")
		require.NoError(t, cmd.Start())
		<-called
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		for name := range b.files("results", "") {
			assert.True(t, strings.HasPrefix(name, results.Previous+"/"), name)
		}
		assert.Equal(t, passed, b.read("results/.previous/results.json"))
	}
}

func TestTheSuiteNamesGinkgosFilter(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[actor]", "[scripted/gentle]", "[baseline]", "[baseline, hidden]")
	finish(t, 0, command(b.dir, nil, binary(t, "suites.test"), "-ginkgo.label-filter=baseline"))
	assert.Contains(t, b.read("results/summary.md"), "Filtered: label-filter baseline, set by -ginkgo.label-filter")
	finish(t, 1, command(b.dir, nil, binary(t, "suites.test"), "-ginkgo.label-filter=misspelt"))
	assert.NoFileExists(t, b.path("results/results.json"))
}
