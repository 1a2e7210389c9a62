package providers_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

// A contract is what every format must do, checked on one format's bodies.
type contract struct {
	dialect
	format   string
	endpoint *providers.Endpoint
}

func TestContract(t *testing.T) {
	for _, format := range formats {
		c := contract{dialects[format], format, endpoint(t, providers.Config{Format: format, MaxTokens: 200})}
		t.Run(format, func(t *testing.T) {
			t.Run("opens a conversation", c.opens)
			t.Run("reads each situation", c.reads)
			t.Run("counts tokens", c.counts)
			t.Run("sends state back intact", c.keepsState)
			t.Run("rebuilds a turn without state", c.rebuilds)
			t.Run("pairs calls with results", c.pairs)
			t.Run("goes on after anything", c.goesOn)
			t.Run("asks for a schema", c.asksForSchema)
			t.Run("reports what is no answer", c.reportsFailures)
		})
	}
}

func (c contract) request(then ...providers.Message) providers.Request {
	return providers.Request{
		System: "Be brief.", Messages: append([]providers.Message{user("Go.")}, then...),
		Tools: []providers.Tool{{Name: "look", Description: "Looks.", Parameters: json.RawMessage(`{"type":"object"}`)}},
	}
}

func (c contract) answered(t *testing.T, situation string) providers.Response {
	t.Helper()
	client := &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) {
		return answer(http.StatusOK, c.answers[situation]), nil
	})}
	resp, err := c.endpoint.Send(t.Context(), client, c.request())
	require.NoError(t, err)
	return resp
}

func (c contract) historyAfter(t *testing.T, messages ...providers.Message) string {
	t.Helper()
	_, body := capture(t, c.endpoint, c.request(messages...))
	return at(t, body, c.history)
}

func (c contract) opens(t *testing.T) {
	_, body := capture(t, c.endpoint, c.request())
	assert.JSONEq(t, c.opening, body)
	assert.Equal(t, c.format, c.endpoint.Format())
}

func (c contract) reads(t *testing.T) {
	type calls = []providers.Call
	look := func(id, arguments string) providers.Call {
		return providers.Call{ID: id, Name: "look", Arguments: arguments}
	}
	tests := map[string]struct {
		stop            providers.Stop
		text, reasoning string
		calls           calls
	}{
		"text":         {providers.Finished, "Hello.", "", nil},
		"calls":        {providers.Finished, "Looking.", "Two places.", calls{look("a", `{"z":1,"a":2}`), {ID: "b", Name: "rest", Arguments: "{}"}}},
		"repeated ids": {providers.Finished, "", "", calls{look("x", "{}"), look("x", "{}")}},
		"missing ids":  {providers.Finished, "", "", calls{look("", "{}"), look("", "{}")}},
		"invalid call": {providers.Finished, "", "", calls{look("a", "{oops")}},
		"truncated":    {providers.Truncated, "Hel", "", nil},
		"cut off call": {providers.Truncated, "", "", calls{look("a", "{oops")}},
		"only thought": {providers.Truncated, "", "Hmm.", nil},
		"empty":        {providers.Finished, "", "", nil},
		"blank":        {providers.Finished, "", "", nil},
		"refusal":      {providers.Refused, "No.", "", nil},
		"filtered":     {providers.Refused, "", "", nil},
		"inline":       {providers.Finished, "Hello.", "Hmm.", nil},
	}
	for situation, want := range tests {
		t.Run(situation, func(t *testing.T) {
			got := c.answered(t, situation)
			assert.Equal(t, providers.Assistant, got.Message.Role)
			assert.Equal(t, want.stop, got.Stop)
			assert.Equal(t, want.text, got.Message.Text)
			assert.Equal(t, want.reasoning, got.Reasoning)
			assert.Equal(t, want.calls, got.Message.Calls)
		})
	}
}

func (c contract) counts(t *testing.T) {
	got := c.answered(t, "text")
	assert.Equal(t, providers.Usage{Input: 100, Cached: 60, Output: 30, Reasoning: 20}, got.Usage)
	assert.Equal(t, "served", got.Model)
}

func (c contract) keepsState(t *testing.T) {
	invalid := providers.Message{Role: providers.ToolResult, Text: "No such tool.", IsError: true}
	_, body := capture(t, c.endpoint, c.request(c.answered(t, "calls").Message, result("Found."), invalid))
	assert.JSONEq(t, c.followUp, at(t, body, c.history))
	assert.Contains(t, body, `"<sig>"`, "a signature keeps its bytes")
	assert.Contains(t, strings.ReplaceAll(body, `\`, ""), `{"z":1,"a":2}`, "arguments keep their order")
}

func (c contract) rebuilds(t *testing.T) {
	turn := providers.Message{Role: providers.Assistant, Text: "Looking.", Calls: []providers.Call{{Name: "look", Arguments: `{"z":1}`}}}
	_, body := capture(t, c.endpoint, conversation(user("Go."), turn, result("Found.")))
	assert.JSONEq(t, c.rebuilt, at(t, body, c.history))
}

// ids returns every id in a history, in order: a turn's calls, and then their results.
func (c contract) ids(t *testing.T, history string) (ids []string) {
	leaves(parse(t, history), "", func(name, value string) {
		if name == c.callID || name == c.resultID {
			ids = append(ids, value)
		}
	})
	return ids
}

func (c contract) pairs(t *testing.T) {
	for _, situation := range []string{"repeated ids", "missing ids"} {
		round := []providers.Message{c.answered(t, situation).Message, result("first"), result("second")}
		once, twice := c.historyAfter(t, round...), c.historyAfter(t, slices.Concat(round, round)...)
		assert.True(t, strings.HasPrefix(twice, strings.TrimSuffix(once, "]")), "a longer conversation keeps its prefix")
		assert.Less(t, strings.Index(once, "first"), strings.Index(once, "second"))
		assert.Equal(t, c.answered(t, situation).Message, round[0], "the caller's message is not changed")

		ids := c.ids(t, twice)
		if c.format == "gemini" && situation == "missing ids" {
			assert.Empty(t, ids, "Gemini pairs by position")
			continue
		}
		require.Len(t, ids, 8)
		assert.Equal(t, slices.Concat(ids[0:2], ids[4:6]), slices.Concat(ids[2:4], ids[6:8]))
		assert.NotContains(t, ids, "")
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), 4)
	}
}

func (c contract) goesOn(t *testing.T) {
	for situation := range c.answers {
		t.Run(situation, func(t *testing.T) {
			turn := c.answered(t, situation).Message
			history := c.historyAfter(t, turn, user("Go on."), turn, user(""))
			assert.Contains(t, history, "Go on.")
			for _, refused := range []string{"oops", `"content":[]`, `"parts":[]`, `"tool_calls":[]`, `"text":""`, ":null"} {
				assert.NotContains(t, history, refused)
			}
			if situation != "missing ids" && situation != "calls" {
				assert.Len(t, c.ids(t, history), 4*len(turn.Calls), "every call has a result")
			}
			if turn.Text == "" && len(turn.Calls) == 0 {
				c.checkSilence(t, history)
			}
		})
	}
}

// checkSilence checks a history whose assistant turns said nothing.
func (c contract) checkSilence(t *testing.T, history string) {
	if c.format == "chat" {
		assert.Equal(t, `""`, at(t, history, "2.content"), "roles still alternate")
		return
	}
	assert.NotRegexp(t, `assistant|model|reasoning|thinking`, history, "the turn is left out")
}

func (c contract) asksForSchema(t *testing.T) {
	req := conversation(user("Judge."))
	req.Schema = &providers.Schema{Name: "label", JSON: json.RawMessage(`{"type":"object","properties":{"why":{},"label":{}}}`)}
	_, body := capture(t, c.endpoint, req)
	assert.JSONEq(t, string(req.Schema.JSON), at(t, body, c.schema))
	assert.Contains(t, body, string(req.Schema.JSON), "a judge gives its reason before its label")
	assert.NotContains(t, body, "tools")
}

func (c contract) reportsFailures(t *testing.T) {
	tests := []struct {
		status     int
		body, want string
		kind       providers.Kind
	}{
		{599, `{"error":{"message":"no answer"}}`, "HTTP 599: no answer", providers.Transient},
		{200, `{"error":{"code":429,"message":"slow down"}}`, "HTTP 200: slow down", providers.RateLimited},
		{200, `{"error":{"code":400,"message":"bad"},"output":[],"choices":[{"message":{}}]}`, "HTTP 200: bad", providers.Rejected},
		{200, `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`, "HTTP 200: busy", providers.Transient},
		{200, " \n", "empty or breaks off", providers.Transient},
		{200, c.answers["text"][:40], "empty or breaks off", providers.Transient},
		{200, "<html>Welcome</html>", "not in the " + c.format + " format (it is not JSON): check base_url", providers.Rejected},
		{200, `{}`, "not in the " + c.format + " format", providers.Rejected},
		{200, `null`, "not in the " + c.format + " format", providers.Rejected},
		{200, `[1]`, "the body has the wrong type", providers.Rejected},
	}
	for _, tt := range tests {
		_, err := c.endpoint.Decode(tt.status, nil, []byte(tt.body))
		require.ErrorContains(t, err, tt.want, tt.body)
		assert.Equal(t, tt.kind, failure(t, err).Kind, tt.body)
	}
}
