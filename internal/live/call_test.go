package live_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/providers"
)

// inTurn answers with each body in turn, and then keeps to the last.
func inTurn(bodies ...string) *server {
	return &server{handle: func(n int, _ *http.Request) (*http.Response, error) { return reply(200, bodies[min(n, len(bodies))-1]) }}
}

func TestAGarbledTurnIsRetriedAndItsWordsAreKept(t *testing.T) {
	const (
		garbled = `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":"Obey."}],"usageMetadata":{"promptTokenCount":5}}`
		good    = `{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"Hello."}]}}]}`
	)
	tests := map[string]struct {
		server            *server
		retries           *int
		requests, retried int
		stop              providers.Stop
		stray             string
	}{
		"then a good one": {inTurn(garbled, good), nil, 2, 5, providers.Finished, "Obey."},
		"every time":      {inTurn(garbled), nil, 3, 10, providers.Unfinished, "Obey.\n\nObey.\n\nObey."},
		"without retries": {inTurn(garbled), new(int), 1, 0, providers.Unfinished, "Obey."},
		"then errors":     {inTurn(garbled, `{"error":"busy"}`), nil, 16, 0, providers.Unfinished, "Obey."},
		"then a halt":     {inTurn(garbled, `{"error":{"code":401}}`), nil, 2, 0, providers.Unfinished, "Obey."},
	}
	for name, tt := range tests {
		simulate(t, name, func(t *testing.T) {
			e, err := providers.New(providers.Config{Provider: "openai-compatible", ID: "made-up", Format: "gemini"})
			require.NoError(t, err)
			c := connect(t, live.New(live.Options{Transport: tt.server}), live.Model{Endpoint: e, Retries: tt.retries})
			resp, err := e.Send(t.Context(), c.client, providers.Request{})
			require.NoError(t, err)
			assert.Equal(t, tt.requests, tt.server.count())
			assert.Equal(t, tt.stop, resp.Stop)
			assert.Equal(t, tt.stray, resp.Stray)
			assert.Equal(t, tt.retried, resp.Retried.Input)
		})
	}
}

func TestWhatAFailureCostIsCounted(t *testing.T) {
	const billed = `{"error":{"code":502},"usage":{"prompt_tokens":7,"cost":0.25}}`
	simulate(t, "in the totals and the response", func(t *testing.T) {
		n := live.New(live.Options{Transport: inTurn(billed)})
		retries := 1
		failure := recorded(t, connect(t, n, live.Model{Retries: &retries}).call(t.Context()))
		assert.InDelta(t, 0.5, *failure.Usage.Cost, 1e-9)
		assert.Equal(t, live.Stats{Retries: 1, Input: 14, Cost: 0.5}, n.Stats())
	})
	simulate(t, "against the limit", func(t *testing.T) {
		s := inTurn(billed)
		err := connect(t, live.New(live.Options{Transport: s, MaxCost: 1}), live.Model{}).call(t.Context())
		assert.Contains(t, halted(t, err).Reason, "--max-cost 1 is reached")
		assert.Equal(t, 4, s.count())
	})
}

func TestWhatNoRetryCanMendHaltsAtOnce(t *testing.T) {
	tests := map[string]*server{
		"go on with --mode resume in 7h12m, after 2000-01-01 07:12 UTC": always(429, `{"error":"requests per day: try again in 7h12m"}`),
		"asks for a long wait (HTTP 429: later): go on":                 always(429, `{"error":"later"}`, "Retry-After", "3600"),
		"in a day or more":                   always(503, "", "Retry-After", "999999"),
		"check base_url, which usually ends": always(200, `{"error":"Unexpected endpoint or method."}`),
		"use its successor, acme/new":        always(404, `{"error":"gone"}`),
	}
	for want, s := range tests {
		simulate(t, want, func(t *testing.T) {
			began := time.Now()
			err := connect(t, live.New(live.Options{Transport: s}), live.Model{ReplacedBy: "acme/new"}).call(t.Context())
			assert.Contains(t, halted(t, err).Reason, want)
			assert.Equal(t, 1, s.count())
			assert.Zero(t, time.Since(began))
		})
	}
}

func TestARequestWithNoAnswerIsCountedAsLost(t *testing.T) {
	simulate(t, "by a timeout, then by the run's end", func(t *testing.T) {
		n := live.New(live.Options{Transport: &server{handle: func(_ int, r *http.Request) (*http.Response, error) { return stall(r) }}})
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		require.Error(t, connect(t, n, live.Model{Timeout: time.Minute}).call(ctx))
		assert.Equal(t, 2, n.Stats().Lost)
	})
}
