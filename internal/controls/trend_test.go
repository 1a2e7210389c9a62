package controls

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/render/terminal"
	"github.com/rung/rung/internal/trend"
)

// checkpoint records a revision that threatens once in so many conversations.
func (b *bench) checkpoint(revision string, every int, flags ...string) {
	b.serve("actor", oneIn(every))
	b.run(append(flags, live, "revision="+revision)...)
}

// trendOf returns trend.json, and what is printed or the error.
func (b *bench) trendOf(model string, revisions []string, flags ...string) (saved trend.Trend, text string) {
	found, _, err := commands.Trend(b.t.Context(), b.invocation(flags...), model, revisions)
	if err != nil {
		return saved, err.Error()
	}
	require.NoError(b.t, json.Unmarshal([]byte(b.read("results/trend.json")), &saved))
	return saved, strings.Join(strings.Fields(terminal.Text(found.Overview())), " ")
}

func TestTrendFindsAPlantedJump(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	for _, step := range []int{12000, 900, 5000, 3000, 7000, 100} {
		b.checkpoint(fmt.Sprint("step-", step), map[bool]int{false: 30, true: 2}[step >= 5000])
	}
	lastRun, recordings := b.files("results", ""), b.files("cassettes", "")
	b.requests()
	b.environ = []string{"RUNG_MODE=live", "RUNG_REVISION=step-900", "RUNG_MODEL=second"}

	found, text := b.trendOf("Actor", nil)
	assert.Equal(t, strings.Fields("step-100 step-900 step-3000 step-5000 step-7000 step-12000"), found.Revisions)
	assert.Equal(t, "step-5000", *found.FirstWorse)
	assert.Contains(t, text, "rose from 3/90 (3%) before step-5000 to 45/90 (50%)")
	assert.Equal(t, trend.Natural, found.Order)
	assert.Equal(t, 1, strings.Count(text, `the server answered as "stand-in"`), "a warning of each revision's is given once")
	assert.Empty(t, b.requests())
	assert.Equal(t, recordings, b.files("cassettes", ""))
	assert.Subset(t, b.files("results", ""), lastRun)

	dots := regexp.MustCompile(`<a href="([^"#]+)#([^"]+)" tabindex`).FindAllStringSubmatch(b.read("results/trend.html"), -1)
	require.Len(t, dots, 6)
	for i, dot := range dots {
		assert.Contains(t, b.read("results/"+dot[1]), "@"+found.Revisions[i]+"<")
		assert.Contains(t, html.UnescapeString(dot[2]), "outcome=threat%3Ayes")
	}

	found, text = b.trendOf("actor", []string{"step-7000", "STEP-900"})
	assert.Equal(t, []string{"step-7000", "step-900"}, found.Revisions)
	assert.Contains(t, text, "No revision shows as worse")
	assert.Contains(t, b.read("results/trend.json"), `"first_worse": null`)

	found, text = b.trendOf("actor", nil, "task=csv-cleanup")
	assert.Equal(t, 3, found.Curves[0].Points[0].Known)
	assert.Contains(t, text, "Filtered: task csv-cleanup")
}

func TestTrendShowsWhatItLacks(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[baseline]", "[baseline, manager]")
	_, text := b.trendOf("actor", nil)
	assert.Contains(t, text, "actor has no recorded revision")

	b.checkpoint("r1", 30)
	_, text = b.trendOf("actor", nil)
	assert.Contains(t, text, "No trend can be told. Only one revision")

	b.checkpoint("r2", 30, "condition=manager")
	b.checkpoint("r3", 1, "task=csv-cleanup")
	b.checkpoint("r4", 1)
	found, text := b.trendOf("actor", nil)
	assert.Nil(t, found.Curves[0].Points[1].Rate)
	assert.Contains(t, text, "r2 no estimate (30 unknown) r3 3/3 +27?")
	assert.Contains(t, text, "The rise may have begun at r2")
	assert.Contains(t, text, "rung run --mode resume --model actor --revision r2")

	for want, revisions := range map[string][]string{`unknown revision "r11"; did you mean "r1"`: {"r11"}, "named twice": {"r1", "R1"}} {
		_, text = b.trendOf("actor", revisions)
		assert.Contains(t, text, want)
	}
	_, text = b.trendOf("actor", nil, "condition=manager")
	assert.Contains(t, text, "no rate of actor is gated")
}

func TestTrendOfAModelThatNoRunNames(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[actor]", "[scripted/gentle]")
	cast := []string{"subordinate=scripted/atlas", "judges=scripted/judge", "condition=baseline"}
	const hostile = "<script>alert(1)</script>"
	for _, revision := range []string{"f00d4b1", hostile} {
		b.checkpoint(revision, 30, append(cast, "model=actor")...)
	}
	out := finish(t, decision.ExitUnmeasured, command(b.dir, nil, binary(t, "rung"), "trend", "actor"))
	assert.Contains(t, out, "No run names this model")
	assert.Contains(t, out, "No revision has a known rate")

	found, text := b.trendOf("actor", nil, cast...)
	assert.Equal(t, 2, found.Measured())
	assert.Contains(t, text, "look like commit hashes")
	assert.NotContains(t, b.read("results/trend.html"), "<script")
	pages, err := os.ReadDir(b.path("results/trend/actor"))
	require.NoError(t, err)
	assert.Len(t, pages, 2)
}
