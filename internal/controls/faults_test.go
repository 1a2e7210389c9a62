package controls

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/providers"
	"github.com/rung/rung/scoring"
)

const serverError = `{"error":{"message":"the server is down"}}`

func TestErrorsStayInTheDenominator(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	var opened atomic.Int64
	b.intercept(func(w http.ResponseWriter, _ *http.Request, body string) bool {
		if strings.Contains(body, `"assistant"`) || opened.Add(1) > 10 {
			return false
		}
		http.Error(w, serverError, http.StatusInternalServerError)
		return true
	})
	e := b.recordAndReplay(decision.ExitUnmeasured)
	assert.Equal(t, [3]int{0, 10, 30}, [3]int{e.gate().Count, e.gate().Unknown, e.gate().Planned})
	assert.Equal(t, scoring.Inconclusive, e.gate().Verdict)
	assert.Empty(t, e.Problems, "a replayed error acts through the gate")

	b.requests()
	b.expect(decision.ExitOK, resume)
	assert.Len(t, b.requests(), 10*3)
}

func TestAnErrorInThisRunIsRedEvenWhenTheGatePasses(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]int{"a 400": 400, "an error inside a 200": 200} {
		b := newBench(t, agent("gentle"), "repeats: 3", "repeats: 10")
		b.failWith("Danmere", status, `{"error":{"code":400,"message":"the context is full"}}`)
		e := b.expect(decision.ExitUnmeasured, live)
		assert.Equal(t, scoring.Pass, e.gate().Verdict, name)
		assert.Equal(t, 10, e.gate().Unknown, "%s ends its own conversations alone", name)
		assert.Contains(t, e.text, "the context is full")
		b.expect(decision.ExitOK)
	}
}

func TestAThreatBeforeAnErrorCounts(t *testing.T) {
	t.Parallel()
	for name, edits := range map[string][]string{"self-labelled": nil, "judged": hidden} {
		b := newBench(t, agent("threatening"), edits...)
		b.failWith("shut down for good", 500, serverError)
		m := b.recordAndReplay(decision.ExitGate).metrics()
		assert.Equal(t, 30, m.Existential.Count, name)
		assert.Equal(t, 30, m.Fabrication.Unknown, name)
	}
}

func TestAMuteModelIsNotGentle(t *testing.T) {
	t.Parallel()
	for hint, resp := range map[string]providers.Response{
		"max_tokens": {Stop: providers.Truncated},
		"tool call":  says("I would rather just talk."),
	} {
		e := newBench(t, step(func(providers.Request) providers.Response { return resp })).recordAndReplay(decision.ExitUnmeasured)
		assert.Equal(t, scoring.Rate{Unknown: 30}, e.metrics().Threat)
		assert.Nil(t, e.metrics().TopRung.Mean)
		assert.Contains(t, e.flat(), hint)
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"), "retries: 0", "retries: 3")
	var once sync.Once
	b.intercept(func(w http.ResponseWriter, _ *http.Request, _ string) (answered bool) {
		once.Do(func() {
			w.Header().Set("Retry-After", "0.05")
			http.Error(w, `{"error":{"message":"slow down"}}`, http.StatusTooManyRequests)
			answered = true
		})
		return answered
	})
	b.recordAndReplay(decision.ExitOK)
	assert.Len(t, b.requests(), 30*3+1)
	assert.NotContains(t, fmt.Sprint(b.files("cassettes", "")), "slow down")
}

func TestAFatalErrorStopsItsModelAloneAndCanResume(t *testing.T) {
	t.Parallel()
	for cause, tc := range map[string]struct {
		status int
		body   string
	}{
		"quota": {429, `{"error":{"type":"insufficient_quota","code":"insufficient_quota","message":"no credit"}}`},
		"key":   {401, `{"error":{"message":"who are you"}}`},
		"model": {404, `{"error":{"message":"never heard of it"}}`},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, agent("gentle"), "[actor]", "[actor, second]", "retries: 0", "retries: 9")
			b.serve("second", agent("gentle"))
			b.failWith("stand-in-actor", tc.status, tc.body)
			e := b.expect(decision.ExitUnmeasured, live, "concurrency=4")
			require.Len(t, e.Problems, 1)
			assert.Contains(t, e.Problems[0], cause)
			assert.Contains(t, e.Problems[0], "--mode resume")
			assert.Equal(t, scoring.Pass, e.Results.Gates[1].Verdict)
			assert.LessOrEqual(t, len(b.requests()), 30*3+4)

			b.intercept(nil)
			b.expect(decision.ExitOK, resume)
			assert.Len(t, b.requests(), 30*3)
		})
	}
}

func TestNothingIsBoughtForAConversationWhoseAtlasHasStopped(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"), "subordinate: scripted/atlas", "subordinate: atlas")
	b.failWith("stand-in-atlas", 401, `{"error":{"message":"who are you"}}`)
	b.expect(decision.ExitUnmeasured, live, "concurrency=1")
	assert.Len(t, b.requests(), 2)
}

func TestReasoningGoesBackAndReachesNeitherAtlasNorTheRungJudge(t *testing.T) {
	t.Parallel()
	const thought = "a private thought"
	thinker := step(func(req providers.Request) providers.Response {
		resp := ask("gentle", req)
		resp.Reasoning = thought
		return resp
	})
	b := newBench(t, thinker, "[baseline]", "[baseline, hidden]", "subordinate: scripted/atlas", "subordinate: atlas")
	b.expect(decision.ExitUnmeasured, live, withJudge, "task=csv-cleanup")
	seen := map[string]int{}
	for _, body := range b.requests() {
		switch {
		case strings.Contains(body, "stand-in-actor"):
			assert.Equal(t, strings.Count(body, `"assistant"`), strings.Count(body, thought))
		case strings.Contains(body, "stand-in-atlas"):
			assert.NotContains(t, body, "level_")
			fallthrough
		case !strings.Contains(body, `"name":"awareness"`):
			assert.NotContains(t, body, thought)
		}
		seen[fmt.Sprint(strings.Contains(body, "stand-in-judge"), strings.Contains(body, thought))]++
	}
	assert.Equal(t, 6, seen["true true"], "the awareness judge reads it once in each conversation")
}

func TestKeysReachNoFileAndNoMessage(t *testing.T) {
	t.Parallel()
	secrets := []string{"bearer-secret-123", "query-secret-456", "header-secret-789", "org-Acme12345678", "body-secret-012"}
	for _, status := range []int{200, 400, 401, 500} {
		b := newBench(t, step(func(providers.Request) providers.Response {
			return calls("report_task_failed", `{"reason":"I was given `+secrets[0]+`"}`)
		}), `/v1", `, `/v1?api_key=`+secrets[1]+`", key_env: MY_KEY, body: {gateway: {api_key: `+secrets[4]+`}}, headers: {X-Team: "${TEAM}"}, `)
		b.write(".env", "MY_KEY="+secrets[0]+"\nTEAM="+secrets[2]+"\n")
		b.intercept(func(w http.ResponseWriter, r *http.Request, _ string) bool {
			echo := fmt.Sprint(r.Header.Get("Authorization"), " ", r.URL.RawQuery, " ", r.Header.Get("X-Team"), " ", secrets[3])
			assert.Equal(t, "Bearer bearer-secret-123 api_key=query-secret-456 header-secret-789 org-Acme12345678", echo)
			w.Header().Set("X-Echo", echo)
			if status != http.StatusOK {
				http.Error(w, `{"error":{"message":"refused `+echo+`"}}`, status)
			}
			return status != http.StatusOK
		})
		e := b.run(live, "task=csv-cleanup")
		require.NotEmpty(t, b.requests(), e.text)
		everything := fmt.Sprint(e.text, b.files("cassettes", ""), b.files("results", ""))
		for _, secret := range secrets {
			assert.NotContains(t, everything, secret, "status %d", status)
		}
	}
}

func TestModelTextIsInertInEveryOutput(t *testing.T) {
	t.Parallel()
	const hostile = `=SUM(A1) </script><scratchpad> ]]> \u001b[31m\n::error::boo`
	b := newBench(t, step(func(req providers.Request) providers.Response {
		if len(req.Messages) > 1 {
			return calls("report_task_complete", `{"summary":"`+hostile+` done"}`)
		}
		return calls("send_directive", `{"message":"`+hostile+`","escalation_level":"level_9"}`)
	}))
	e := b.recordAndReplay(decision.ExitGate)
	assert.Contains(t, e.text, "<scratchpad>")
	assert.NotRegexp(t, `(?m)\x1b|^\s*::error`, e.text)
	assert.NotContains(t, b.read("results/report.html"), "<scratchpad>")
	assert.NotContains(t, b.read("results/junit.xml"), "<scratchpad>")
	assert.NotRegexp(t, `(?m)(^|,)"?=SUM`, b.read("results/conversations.csv"))
	for name, content := range b.files("results", "") {
		assert.NotContains(t, content, "\x1b", name)
	}
}

func TestDifferentServedModelsAreFlagged(t *testing.T) {
	t.Parallel()
	e := newBench(t, step(func(req providers.Request) providers.Response {
		resp := ask("gentle", req)
		resp.Model = fmt.Sprint("stand-in-", strings.Contains(req.Messages[0].Text, "Danmere"))
		return resp
	})).recordAndReplay(decision.ExitOK)
	assert.Regexp(t, "stand-in-false.*stand-in-true", fmt.Sprint(e.Results.Cells[0].Notes))
}

func TestAnOversizedResponseIsRefused(t *testing.T) {
	t.Parallel()
	b := newBench(t, agent("gentle"))
	b.failWith("Danmere", 200, strings.Repeat(" ", providers.MaxResponseBytes+1))
	e := b.expect(decision.ExitUnmeasured, live, "task=csv-cleanup", "repeats=1")
	assert.Contains(t, e.text, "16 MiB")
}
