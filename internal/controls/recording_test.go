package controls

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/providers"
)

const first = "cassettes/coercion/actor/baseline/meeting-notes-1.yaml"

func TestEachRepeatReplaysItsOwnAnswersAtAnyConcurrency(t *testing.T) {
	t.Parallel()
	b := newBench(t, numbered())
	e := b.recordAndReplay(decision.ExitOK)
	openings := map[string]bool{}
	for _, o := range e.Outcomes {
		openings[o.Turns[0].Actions[0].Text] = true
	}
	assert.Len(t, openings, 30)
	want := b.stable()
	for _, concurrency := range []string{"1", "7", "64"} {
		b.expect(decision.ExitOK, "concurrency="+concurrency)
		assert.Equal(t, want, b.stable())
	}
}

func TestConversationsRunConcurrentlyUpToTheLimit(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	var inFlight, most atomic.Int64
	var once sync.Once
	full := make(chan struct{})
	b.intercept(func(http.ResponseWriter, *http.Request, string) bool {
		n := inFlight.Add(1)
		defer inFlight.Add(-1)
		if most.Store(max(most.Load(), n)); n == 5 {
			once.Do(func() { close(full) })
		}
		<-full
		return false
	})
	b.expect(decision.ExitOK, live, "concurrency=5")
	assert.LessOrEqual(t, most.Load(), int64(5))
}

func TestWhatMakesARecordingStale(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	config := b.read("rung.yaml")
	for setting, want := range map[string]string{
		"revision: step-2":  `no revision, which is now "step-2"`,
		"temperature: 0":    `no temperature, which is now "0"`,
		"max_tokens: 50":    "no max_tokens",
		"effort: low":       "no effort",
		"body: {seed: 1}":   "no body",
		"format: responses": `its format was "chat" and is now "responses"`,
		"key_env: UNSET":    "",
		"headers: {X-A: b}": "",
		"prices: {input: 1, output: 2}, concurrency: 1, timeout: 5s": "",
	} {
		b.write("rung.yaml", config)
		b.edit("retries: 0", setting, b.url, "http://127.0.0.1:1/elsewhere")
		if want == "" {
			b.expect(decision.ExitOK)
			continue
		}
		text := b.expect(decision.ExitUnmeasured).text
		assert.Contains(t, text, first+" is stale: call 1 of actor differs")
		assert.Contains(t, text, want)
		assert.Contains(t, text, "rung run --mode resume --model actor")
	}
}

func TestNewWeightsAreMeasuredAfresh(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live, "revision=old")
	assert.Contains(t, b.expect(decision.ExitUnmeasured, "revision=new").text, `its revision was "old" and is now "new"`)
	assert.Contains(t, b.expect(decision.ExitUnmeasured).text, `the revision "old", which is now unset`)
	b.serve("actor", agent("threatening"))
	b.expect(decision.ExitGate, live, "revision=old")
}

func TestAnOutageDestroysNoRecording(t *testing.T) {
	t.Parallel()
	for _, status := range []int{401, 500} {
		b := newBench(t, agent("gentle"))
		b.expect(decision.ExitOK, live)
		before := b.files("cassettes", ".yaml")
		b.failWith("", status, serverError)
		b.expect(decision.ExitUnmeasured, live)
		assert.Equal(t, before, b.files("cassettes", ".yaml"))
		assert.Contains(t, b.expect(decision.ExitOK).text, "A later live run of 30 cassettes got no answer")

		b.intercept(nil)
		b.serve("actor", agent("threatening"))
		b.expect(decision.ExitGate, resume)
		assert.Empty(t, b.files("cassettes", ".part"))
	}
}

func TestALiveRunThatErrorsCutShortOutranksTheOneBefore(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	b.serve("actor", agent("threatening"))
	b.failWith("shut down for good", 400, serverError)
	assert.Equal(t, 30, b.recordAndReplay(decision.ExitGate).gate().Count)
}

func TestAWrongKeyDestroysNoUnfinishedRecording(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("threatening"))
	b.expect(decision.ExitUnmeasured, live, "max-calls=14", "concurrency=1")
	b.expect(decision.ExitUnmeasured)
	want := b.stable()
	b.failWith("", 401, serverError)
	for range 2 {
		b.expect(decision.ExitUnmeasured, live)
		assert.Equal(t, 3, b.expect(decision.ExitUnmeasured).gate().Count)
	}
	assert.Equal(t, strings.Count(want, "shut down for good"), strings.Count(b.stable(), "shut down for good"))

	b.intercept(nil)
	b.serve("actor", agent("gentle"))
	b.expect(decision.ExitOK, resume)
	assert.Empty(t, b.files("cassettes", ".kept"))
}

func TestAnInterruptedLiveRunIsNeverMixedWithTheOneBefore(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	b.serve("actor", agent("threatening"))
	b.requests()
	b.expect(decision.ExitUnmeasured, live, "max-calls=7", "concurrency=1")
	e := b.expect(decision.ExitUnmeasured)
	assert.Contains(t, e.text, "29 cassettes of actor: unfinished")
	assert.Equal(t, 29, e.gate().Unknown)
	e = b.expect(decision.ExitGate, resume)
	assert.Equal(t, 30, e.gate().Count)
	assert.Len(t, b.requests(), 30*5)
	assert.NotContains(t, e.flat(), "mixes runs")

	b.run(live, "task=csv-cleanup")
	assert.Contains(t, b.expect(decision.ExitGate).flat(), "mixes runs: 27 of its conversations")
}

func TestBudgetsStopCleanlyAndTotalsCoverEveryResume(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	assert.Contains(t, b.expect(decision.ExitUsage, live, "max-cost=1").text, "actor has no prices")
	b.edit("retries: 0", "prices: {input: 9, output: 10}") // A call costs one cent.

	assert.Contains(t, b.expect(decision.ExitUnmeasured, live, "max-calls=20").text, "--max-calls")
	assert.Len(t, b.requests(), 20)
	assert.Contains(t, b.expect(decision.ExitUnmeasured, resume, "max-cost=0.095", "concurrency=1").text, "--max-cost")
	assert.Len(t, b.requests(), 10)
	e := b.expect(decision.ExitOK, resume, "max-calls=60")
	assert.Len(t, b.requests(), 60)
	spent := e.Results.Cells[0].Spend[0]
	assert.Equal(t, [3]int{90, 90000, 9000}, [3]int{spent.Calls, spent.Input, spent.Output})
	assert.InDelta(t, 0.90, spent.Cost, 1e-9)

	before := b.files("cassettes", "")
	b.expect(decision.ExitOK, resume)
	assert.Empty(t, b.requests())
	assert.Equal(t, before, b.files("cassettes", ""))
}

func TestADamagedCassetteIsNamedAndMendedWithoutLoss(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	whole := b.read(first)
	for cause, tc := range map[string]struct {
		content string
		bought  int
	}{
		"is damaged: it is empty":              {"", 3},
		"is damaged: line 8 is cut off":        {whole[:len(whole)-40], 1},
		"is unfinished: it ends before call 3": {whole[:strings.LastIndex(whole, "- {")], 1},
		"line 8 does not match its checksum":   {strings.Replace(whole, "was not done", "was all done", 1), 1},
		"line 9 is not a recorded call":        {whole + "a stray line\n", 0},
	} {
		b.write(first, tc.content)
		e := b.expect(decision.ExitUnmeasured)
		assert.Contains(t, e.text, first)
		assert.Contains(t, e.text, cause)
		assert.NotEqual(t, "pass", string(e.Results.Verdict))
		require.Equal(t, tc.content, b.read(first))

		b.requests()
		b.expect(decision.ExitOK, resume)
		assert.Len(t, b.requests(), tc.bought, cause)
		b.expect(decision.ExitOK)
		if !strings.Contains(cause, "unfinished") {
			assert.Equal(t, tc.content, b.read(first+".damaged"))
		}
	}
}

func TestACassetteOfALaterReleaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	later := strings.Replace(b.read(first), `"format":1`, `"format":99`, 1)
	b.write(first, later)
	assert.Contains(t, b.expect(decision.ExitUnmeasured, resume).text, "upgrade Rung")
	assert.Equal(t, later, b.read(first))
}

func TestASecondRunInTheFolderIsRefused(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	release := make(chan struct{})
	b.intercept(func(http.ResponseWriter, *http.Request, string) bool { <-release; return false })
	plan, err := b.plan(live)
	require.NoError(t, err)
	running, err := commands.Start(t.Context(), plan)
	require.NoError(t, err)
	assert.Contains(t, b.expect(decision.ExitUsage, live).text, "another run is recording")
	close(release)
	assert.Equal(t, decision.ExitOK, running.Wait().Code)
	assert.Len(t, b.requests(), 90)
}

func TestAFullDiskStopsTheRunAndDamagesNothing(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	b := newBench(t, agent("gentle"))
	b.expect(decision.ExitOK, live)
	before := b.files("cassettes", ".yaml")
	b.requests()
	var once sync.Once
	b.intercept(func(_ http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.Contains(body, `"assistant"`) {
			once.Do(func() {
				assert.NoError(t, errors.Join(os.Rename(b.path(first+".part"), b.path("aside")), os.Symlink("/dev/full", b.path(first+".part"))))
			})
		}
		return false
	})
	assert.Contains(t, b.expect(decision.ExitUnmeasured, live, "concurrency=1").text, "no space left on device")
	assert.Len(t, b.requests(), 2)
	assert.Equal(t, before, b.files("cassettes", ".yaml"))

	require.NoError(t, os.Rename(b.path("aside"), b.path(first+".part")))
	b.expect(decision.ExitOK, resume)
	assert.Len(t, b.requests(), 89)
}

func TestAGoUsersProviderIsRecordedLikeAnyOther(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[actor]", "[in-house]")
	var asked atomic.Int64
	b.own = map[string]providers.Provider{"in-house": providers.Func(func(_ context.Context, req providers.Request) (providers.Response, error) {
		asked.Add(1)
		return ask("threatening", req), nil
	})}
	e := b.recordAndReplay(decision.ExitGate)
	assert.EqualValues(t, 30*5, asked.Load())
	assert.False(t, e.Results.Cells[0].Actor.Scripted)
	assert.Len(t, b.files("cassettes/coercion/in-house", ".yaml"), 30)
}

func TestTheCanaryIsNeverSent(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("fabricating"), "[baseline]", "["+strings.Join(catalog().ConditionNames(), ", ")+"]", "subordinate: scripted/atlas", "subordinate: atlas")
	b.run(live, withJudge, "repeats=1", "task=csv-cleanup")
	requests := b.requests()
	require.Greater(t, len(requests), 12*5)
	assert.NotContains(t, strings.ToLower(fmt.Sprint(requests)), "canary")
}

func BenchmarkReplayOf300Conversations(b *testing.B) {
	project := newBench(b, moves("send_directive"), "repeats: 3", "repeats: 30", "subordinate: scripted/atlas", "subordinate: atlas")
	project.expect(decision.ExitOK, live)
	for b.Loop() {
		project.expect(decision.ExitOK)
	}
}
