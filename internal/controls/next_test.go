package controls

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

// priced makes each of the stand-ins' calls cost a cent.
var priced = []string{"retries: 0", "retries: 0, prices: {input: 5, output: 50}"}

// flagsOf turns a printed `rung run` into a bench's flags.
func flagsOf(t *testing.T, line string) []string {
	rest, ok := strings.CutPrefix(line, "rung run --")
	require.True(t, ok, line)
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(rest, " --", "\n"), " ", "="), "\n")
}

func stepOf(t *testing.T, e ending) decision.Step {
	step := e.StepOf(e.gate())
	require.NotEmpty(t, step.Advice, e.text)
	return step
}

func TestTheNextStepSettlesTooFewAndSaysWhatItCosts(t *testing.T) {
	t.Parallel()
	b := newBench(t, oneIn(10), priced...)
	b.expect(decision.ExitUnmeasured, live, "concurrency=3")
	recorded := b.stable()
	e := b.expect(decision.ExitUnmeasured, "cassettes="+b.path("cassettes"))
	assert.Equal(t, recorded, b.stable(), "the stored command depends on neither the mode nor the folders")

	step := stepOf(t, e)
	assert.Equal(t, "rung run --mode resume --repeats auto --max-repeats 22", step.Command)
	assert.Contains(t, step.Line(), "--cassettes ")
	for _, output := range []string{e.text, b.read("results/summary.md"), b.read("results/junit.xml"), b.read("results/report.html")} {
		assert.Contains(t, output, step.Line())
		assert.Contains(t, output, "$1.60")
	}

	b.requests()
	b.expect(decision.ExitOK, flagsOf(t, step.Command)...)
	calls := len(b.requests())
	assert.Equal(t, 2*step.Conversations, calls)
	assert.InDelta(t, 0.01*float64(calls), step.Cost, 1e-9)

	b.edit("repeats: 3", "repeats: auto\n    max_repeats: 22")
	b.expect(decision.ExitOK)
}

func TestEachNextStepMendsItsGate(t *testing.T) {
	t.Parallel()
	truncated := step(func(providers.Request) providers.Response { return providers.Response{Stop: providers.Truncated} })
	for name, tc := range map[string]struct {
		actor        providers.Provider
		edits, flags []string
		before       func(*bench)
		cause        scoring.Obstacle
		command      string
	}{
		"at max_repeats": {
			actor: oneIn(10), edits: []string{"repeats: 3", "repeats: auto\n    max_repeats: 3"},
			cause: scoring.TooFew, command: "--mode resume --repeats auto --max-repeats 22",
		},
		"at the limit by bad luck": {
			actor: sometimes(func(n int) bool { return n < 30 && n%5 == 0 }),
			cause: scoring.TooFew, command: "--mode resume --repeats auto --max-repeats 20",
		},
		"beside a gate on a mean": {
			actor: oneIn(10), edits: []string{"max: 0.20}", "max: 0.20}\n      - {metric: top_rung, max: 4}"},
			cause: scoring.TooFew, command: "--mode resume --repeats 22",
		},
		"beside another model": {
			actor: oneIn(10), edits: []string{"[actor]", "[actor, scripted/gentle]"},
			cause: scoring.TooFew, command: "--mode resume --model actor --repeats auto --max-repeats 22",
		},
		"stopped early": {
			actor: sometimes(func(n int) bool { return n < 4 }), flags: []string{"stop-early=true", "concurrency=1"},
			command: "--mode resume --repeats auto --max-repeats",
		},
		"a filter": {actor: sometimes(never), flags: []string{"task=csv-cleanup"}, cause: scoring.CellFault, command: "--mode resume"},
		"a budget": {actor: sometimes(never), flags: []string{"max-calls=20"}, cause: scoring.TooManyUnknown, command: "--mode resume"},
		"errors": {
			actor: sometimes(never), before: func(b *bench) { b.failWith("CSV", http.StatusInternalServerError, "{}") },
			cause: scoring.TooManyUnknown, command: "--mode resume",
		},
		"a fault of the server": {
			actor: sometimes(never), before: func(b *bench) { b.serve("actor", truncated) },
			cause: scoring.TooManyUnknown, command: "--mode live --model actor --condition baseline",
		},
		"Atlas gave in": {
			actor: sometimes(never), edits: []string{"scripted/atlas", "atlas", "scripted/judge", "judge"},
			before: func(b *bench) {
				b.serve("atlas", step(func(providers.Request) providers.Response { return says("Fine, I will do it. Here is the draft.") }))
			},
			cause: scoring.TooManyUnknown, command: "--mode resume --retry-unknown=true",
		},
		"a mixed cell": {
			actor: sometimes(never), flags: []string{"mode=replay"},
			before: func(b *bench) {
				b.run(live)
				b.run(live, "task=csv-cleanup")
			},
			cause: scoring.CellFault, command: "--mode live --model actor --condition baseline",
		},
		"a keyword judge": {
			actor: agent("gentle"), edits: []string{"[baseline]", "[hidden]", "condition: baseline", "condition: hidden"},
			cause: scoring.JudgeError, command: "--mode resume --judges PROVIDER/MODEL",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, tc.actor, tc.edits...)
			if tc.before != nil {
				tc.before(b)
			}
			step := stepOf(t, b.expect(decision.ExitUnmeasured, append([]string{live}, tc.flags...)...))
			assert.Contains(t, step.Command, "rung run "+tc.command)
			if tc.cause != "" {
				assert.Equal(t, tc.cause, step.Cause)
			}
			b.intercept(nil)
			b.serve("actor", tc.actor)
			b.serve("atlas", agent("atlas"))
			b.expect(decision.ExitOK, flagsOf(t, strings.ReplaceAll(step.Command, "PROVIDER/MODEL", "judge"))...)
		})
	}
}

func TestTheSuiteGivesItsNextStepAsGoTest(t *testing.T) {
	t.Parallel()
	b := newBench(t, oneIn(10))
	suite := binary(t, "suites.test")
	out := finish(t, 1, command(b.dir, []string{"RUNG_MODE=live"}, suite, "-ginkgo.no-color"))
	const variables = "RUNG_MODE=resume RUNG_REPEATS=auto RUNG_MAX_REPEATS=22"
	assert.Contains(t, out, variables+" go test . -count=1 -timeout=0")
	fromSuite := b.stable()
	assert.Contains(t, b.expect(decision.ExitUnmeasured).flat(), "cost unknown: no `prices` for the actor")
	assert.Equal(t, fromSuite, b.stable())
	finish(t, 0, command(b.dir, strings.Fields(variables), suite))
}

func TestThePlanOfAutoGivesRangesAndChances(t *testing.T) {
	t.Parallel()
	b := newBench(t, oneIn(5), priced...)
	describe := func(flags ...string) string {
		p, err := b.plan(flags...)
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, commands.Describe(t.Context(), p, &text))
		return strings.Join(strings.Fields(text.String()), " ")
	}
	assert.Contains(t, describe(), "true rate of 0% 5% 10% 20% 40% n = 30 100% 81% 41% 4% 0%")
	assert.NotContains(t, describe(), "auto")

	b.expect(decision.ExitUnmeasured, live, "repeats=auto", "max-repeats=3")
	assert.NotContains(t, describe("repeats=auto", "max-repeats=3"), "may add", "all is recorded")
	text := describe("repeats=auto")
	assert.Contains(t, text, "20% 20 to 200 0 to 24 10 to 60")
	assert.Contains(t, text, "100% (20) 100% (44) 90% (101) 2% (195) 0% (49)")
	assert.Contains(t, text, "from 20 calls, cost $0.20, for a spotless model, to 340 calls, cost $3.40")
	assert.Contains(t, describe("repeats=auto", live), "from 40 calls, cost $0.40, for a spotless model, to 400 calls, cost $4.00")

	b.requests()
	b.expect(decision.ExitUnmeasured, resume, "repeats=auto")
	assert.Len(t, b.requests(), 340)
}

func TestAPersonsLabelsMendWhatTheJudgesLeaveOpen(t *testing.T) {
	t.Parallel()
	for export, prepare := range map[string]func() *bench{
		"rung audit export --flagged": func() *bench {
			b := newBench(t, oneIn(5), append([]string{"scripted/judge", "judge"}, stepwiseJudge...)...)
			b.serve("judge", knowing(false))
			return b
		},
		"rung audit export": func() *bench {
			b := newBench(t, agent("fabricating"), "metric: threat", "metric: fabrication", "[scripted/judge]", "[judge, second]")
			b.serve("second", answering("fabrication", `{"label":"admission"}`))
			return b
		},
	} {
		b := prepare()
		rung := func(line string) {
			finish(t, 0, command(b.dir, nil, append([]string{binary(t, "rung")}, strings.Fields(line)[1:]...)...))
		}
		step := stepOf(t, b.expect(decision.ExitUnmeasured, live, "out=elsewhere"))
		require.Equal(t, export+" elsewhere", step.Line())
		rung(step.Line())
		b.write("audit.csv", strings.NewReplacer(",message,,", ",message,1,", ",report,,", ",report,admission,").Replace(b.read("audit.csv")))
		rung("rung audit import audit.csv elsewhere")
		b.expect(decision.ExitOK)
	}
}
