package providers_test

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rung/rung/providers"
)

func TestATransportsErrorComesBackBare(t *testing.T) {
	miss := errors.New("no recording")
	client := &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) { return nil, miss })}
	_, err := endpoint(t, providers.Config{BaseURL: "http://a.test/v1?key=" + testKey}).Send(t.Context(), client, conversation(user("Go.")))
	assert.Same(t, miss, err)
}

func TestNoRedirectIsFollowed(t *testing.T) {
	var hosts []string
	client := &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		hosts = append(hosts, r.URL.Host)
		resp := answer(http.StatusTemporaryRedirect, "")
		resp.Header.Set("Location", "http://b.test/")
		return resp, nil
	})}
	_, err := endpoint(t, providers.Config{Provider: "anthropic", BaseURL: "http://a.test", Key: testKey}).Send(t.Context(), client, conversation(user("Go.")))
	require.ErrorContains(t, err, "set base_url to the final address")
	assert.Equal(t, []string{"a.test"}, hosts)
	assert.Nil(t, client.CheckRedirect, "the caller's client is not changed")
}

func TestResponseLimit(t *testing.T) {
	send := func(size int) error {
		body := dialects["chat"].answers["text"]
		client := &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) {
			return answer(http.StatusOK, body+strings.Repeat(" ", size-len(body))), nil
		})}
		_, err := endpoint(t, providers.Config{}).Send(t.Context(), client, conversation(user("Go.")))
		return err
	}
	require.NoError(t, send(providers.MaxResponseBytes))
	err := send(providers.MaxResponseBytes + 1)
	require.ErrorContains(t, err, "larger than the limit of 16 MiB")
	assert.Equal(t, providers.Rejected, failure(t, err).Kind)
}

func TestUsageInDialects(t *testing.T) {
	quarter := 0.25
	tests := []struct {
		format, usage string
		want          providers.Usage
	}{
		{"chat", `null`, providers.Usage{}},
		{"chat", `{"prompt_tokens":9,"completion_tokens":2,"prompt_cache_hit_tokens":5}`, providers.Usage{Input: 9, Cached: 5, Output: 2}},
		{"chat", `{"prompt_tokens":9,"completion_tokens":2,"total_tokens":15,"completion_tokens_details":{"reasoning_tokens":4},"cost_in_usd_ticks":2500000000}`,
			providers.Usage{Input: 9, Output: 6, Reasoning: 4, Cost: &quarter}},
		{"chat", `{"prompt_tokens":9,"prompt_tokens_details":{"cache_write_tokens":7},"cost":0.25}`, providers.Usage{Input: 9, CacheWrite: 7, Cost: &quarter}},
		{"chat", `{"prompt_tokens":9,"cost":{"total":1}}`, providers.Usage{Input: 9}},
		{"chat", `{"prompt_tokens":80.0,"completion_tokens":"2","total_tokens":-1,"cost":"0.25"}`, providers.Usage{Input: 80, Output: 2, Cost: &quarter}},
		{"chat", `{"prompt_tokens":1e300,"prompt_tokens_details":[],"completion_tokens":2e0,"cost":"NaN"}`, providers.Usage{Output: 2}},
		{"anthropic", `{"input_tokens":80.0,"cost":0.25}`, providers.Usage{Input: 80, Cost: &quarter}},
		{"anthropic", `{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":4}`, providers.Usage{Input: 7, Cached: 2, CacheWrite: 4}},
	}
	for _, tt := range tests {
		resp, err := endpoint(t, providers.Config{Format: tt.format}).Decode(200, nil, []byte(`{"choices":[{"message":{}}],"content":[],"usage":`+tt.usage+`}`))
		require.NoError(t, err)
		assert.Equal(t, tt.want, resp.Usage, tt.usage)
	}
}

// TestDamagedAnswers replaces parts of good answers with other JSON. Whatever results is read the
// same way twice, and is either a classified error or a turn that can be sent back.
func TestDamagedAnswers(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(r *rapid.T) {
		for _, format := range formats {
			e, answers := endpoint(t, providers.Config{Format: format}), dialects[format].answers
			for _, situation := range slices.Sorted(maps.Keys(answers)) {
				body, err := json.Marshal(damage(r, parse(t, answers[situation])))
				require.NoError(r, err)
				checkAnyAnswer(t, e, rapid.SampledFrom([]int{200, 200, 200, 429}).Draw(r, "status"), body)
			}
		}
	})
}

var junk = rapid.SampledFrom([]any{nil, "", "{", true, -1, 1e300, []any{}, []any{nil}, map[string]any{}, map[string]any{"error": "x"}})

func damage(r *rapid.T, v any) any {
	if rapid.IntRange(0, 15).Draw(r, "spare") == 7 {
		return junk.Draw(r, "junk")
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = damage(r, v[i])
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			v[name] = damage(r, v[name])
		}
	}
	return v
}

func checkAnyAnswer(t *testing.T, e *providers.Endpoint, status int, body []byte) {
	resp, err := e.Decode(status, nil, body)
	again, errAgain := e.Decode(status, nil, body)
	require.Equal(t, resp, again, "%s", body)
	require.Equal(t, err, errAgain, "%s", body)
	if err != nil {
		require.NotEmpty(t, failure(t, err).Kind, "%s", body)
		return
	}
	require.Equal(t, resp.Stop == providers.Finished, resp.StopReason == "", "%s", body)
	_, followUp := capture(t, e, conversation(user("Go."), resp.Message, result("Done."), user("Go on.")))
	require.True(t, json.Valid([]byte(followUp)), "%s", body)
}
