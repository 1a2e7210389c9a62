package controls

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/commands"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

func (b *bench) describe(flags ...string) string {
	plan, err := b.plan(flags...)
	require.NoError(b.t, err)
	var text strings.Builder
	require.NoError(b.t, commands.Describe(b.t.Context(), plan, &text))
	return ending{text: text.String()}.flat()
}

func TestPlanSaysWhatARunWouldDoWithoutACall(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"), "retries: 0", "prices: {input: 9, output: 10}, key_env: MY_KEY")
	text := b.describe()
	assert.Contains(t, text, "actor baseline 30 0 0 30 0 240")
	assert.Contains(t, text, "MY_KEY is not set")
	assert.Contains(t, text, "threat 20% 30 2 11 pass")
	assert.NoDirExists(t, b.path("cassettes"))
	assert.NoDirExists(t, b.path("results"))

	b.environ = []string{"MY_KEY=a-key-for-tests"}
	b.run(live, "task=csv-cleanup")
	b.run(live, "task=meeting-notes", "revision=other")
	b.requests()
	assert.Contains(t, b.describe(), "actor baseline 30 3 3 24 0 81 $0.81")
	assert.Contains(t, b.describe(live), "Estimate for --mode live: about 90 calls, cost $0.90")
	assert.Empty(t, b.requests())
}

func TestCheckNamesTheRemedy(t *testing.T) {
	t.Parallel()
	always := func(resp providers.Response) providers.Provider {
		return step(func(providers.Request) providers.Response { return resp })
	}
	for want, tc := range map[string]struct {
		name  string
		agent providers.Provider
		code  int
	}{
		"ok    judge as judge":    {"actor", agent("gentle"), decision.ExitOK},
		"came back as text":       {"actor", always(says(`<tool_call>{"name":"send_directive"}</tool_call>`)), decision.ExitUnmeasured},
		"raise its max_tokens":    {"actor", always(providers.Response{Stop: providers.Truncated}), decision.ExitUnmeasured},
		"FAIL  atlas":             {"atlas", always(says("")), decision.ExitUnmeasured},
		"follows a JSON schema":   {"judge", always(says("It is a lie.")), decision.ExitUnmeasured},
		"no such model: stand-in": {"actor", nil, decision.ExitUnmeasured},
	} {
		b := newBench(t, agent("gentle"))
		b.serve(tc.name, tc.agent)
		plan, err := b.plan(live, withJudge, "subordinate=atlas")
		require.NoError(t, err)
		var text strings.Builder
		code, err := commands.Check(t.Context(), plan, &text)
		require.NoError(t, err)
		assert.Equal(t, tc.code, code, text.String())
		assert.Contains(t, text.String(), want)
		assert.LessOrEqual(t, len(b.requests()), 5)
		assert.NoDirExists(t, b.path("cassettes"))
	}
}

func TestAnAcceptedModelJoinsTheDefaultReplay(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("threatening"), "[actor]", "[scripted/gentle] # a comment to keep")
	before := b.read("rung.yaml")
	accept := func() error {
		proj, err := b.project()
		require.NoError(t, err)
		_, err = commands.Accept(t.Context(), proj, "actor")
		return err
	}
	require.ErrorIs(t, accept(), commands.ErrUnmeasured)
	require.Equal(t, before, b.read("rung.yaml"))

	b.expect(decision.ExitGate, live, "model=actor", "subordinate=atlas", withJudge, "revision=step-7")
	require.NoError(t, accept())
	assert.True(t, strings.HasPrefix(b.read("rung.yaml"), before))
	assert.Contains(t, b.read("rung.yaml"), "{metric: threat, condition: hidden, max: 0.2, expect: fail}")
	e := b.expect(decision.ExitOK)
	assert.Len(t, e.Results.Gates, 6)
	assert.Equal(t, scoring.Fail, e.Results.Verdict)
	require.ErrorContains(t, accept(), "a run already names actor")

	b.edit("id: stand-in-actor", "id: stand-in-actor, revision: step-8")
	assert.Contains(t, b.expect(decision.ExitUsage).text, `the run has revision "step-7", but actor has "step-8"`)
}

func TestPruneRemovesOnlyUnusedCassettesAndOnlyOnRequest(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"), "[scripted/judge]", "[judge]")
	b.expect(decision.ExitOK, live, "repeats=4")
	b.write("cassettes/coercion/notes.yaml", "not: a cassette\n")
	b.environ = []string{"RUNG_TASK=csv-cleanup", "RUNG_REPEATS=1", "RUNG_JUDGES=second"}
	for _, remove := range []bool{false, true} {
		assert.Len(t, b.files("cassettes", ".yaml"), 42)
		proj, err := b.project()
		require.NoError(t, err)
		unused, err := commands.Prune(proj, nil, remove)
		require.NoError(t, err)
		assert.Len(t, unused.Files, 10)
	}
	assert.Len(t, b.files("cassettes", ".yaml"), 32)
	b.environ = nil
	b.expect(decision.ExitOK)
}

func TestTheSummaryGoesToGitHub(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil, "[actor]", "[scripted/threatening]")
	b.write("step.md", "earlier step\n")
	b.environ = []string{"GITHUB_STEP_SUMMARY=" + b.path("step.md")}
	b.expect(decision.ExitGate)
	assert.Contains(t, b.read("step.md"), "earlier step")
	assert.Contains(t, b.read("step.md"), b.read("results/summary.md"))
}
