package providers_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

func TestAKeyGoesOnlyToItsOwnProvider(t *testing.T) {
	want := map[string]struct{ url, header, value string }{
		"anthropic":         {"https://api.anthropic.com/v1/messages", "X-Api-Key", testKey},
		"openai":            {"https://api.openai.com/v1/responses", "Authorization", "Bearer " + testKey},
		"google":            {"https://generativelanguage.googleapis.com/v1beta/models/made-up:generateContent", "X-Goog-Api-Key", testKey},
		"xai":               {"https://api.x.ai/v1/responses", "Authorization", "Bearer " + testKey},
		"deepseek":          {"https://api.deepseek.com/chat/completions", "Authorization", "Bearer " + testKey},
		"openrouter":        {"https://openrouter.ai/api/v1/chat/completions", "Authorization", "Bearer " + testKey},
		"ollama":            {"http://127.0.0.1:11434/v1/chat/completions", "Authorization", "Bearer " + testKey},
		"openai-compatible": {"http://unset.invalid/v1/chat/completions", "Authorization", "Bearer " + testKey},
	}
	require.Len(t, providers.Services(), len(want))
	seen := map[string]bool{}
	for _, s := range providers.Services() {
		for _, name := range append(s.KeyEnv, s.BaseURLEnv) {
			assert.False(t, seen[name], "%s serves two providers", name)
			seen[name] = true
			t.Setenv(name, "from-the-environment")
		}
	}
	for _, s := range providers.Services() {
		t.Run(s.Name, func(t *testing.T) {
			w := want[s.Name]
			keyless, _ := capture(t, endpoint(t, providers.Config{Provider: s.Name}), conversation(user("Go.")))
			assert.Empty(t, keyless.Header.Get(w.header))

			e := endpoint(t, providers.Config{Provider: s.Name, Key: testKey + "\n"})
			req, body := capture(t, e, conversation(user("Go.")))
			assert.Equal(t, w.url, req.URL.String())
			assert.Equal(t, w.value, req.Header.Get(w.header))
			req.Header.Del(w.header)
			assert.NotContains(t, fmt.Sprint(req.Header, body, e), testKey)
		})
	}
}

func TestAddresses(t *testing.T) {
	tests := []struct {
		cfg  providers.Config
		want string
	}{
		{providers.Config{BaseURL: "http://a.test/v1/"}, "http://a.test/v1/chat/completions"},
		{providers.Config{BaseURL: "http://a.test/v1?api-version=2"}, "http://a.test/v1/chat/completions?api-version=2"},
		{providers.Config{BaseURL: "http://a.test/v1", Format: "responses"}, "http://a.test/v1/responses"},
		{providers.Config{BaseURL: "http://a.test/v1", Format: "anthropic"}, "http://a.test/v1/messages"},
		{providers.Config{BaseURL: "http://a.test/proxy", Provider: "anthropic"}, "http://a.test/proxy/v1/messages"},
		{providers.Config{BaseURL: "http://a.test:11434/", Provider: "ollama"}, "http://a.test:11434/v1/chat/completions"},
		{providers.Config{BaseURL: "http://a.test/v1", Provider: "google", ID: "models/m"}, "http://a.test/v1/models/m:generateContent"},
		{providers.Config{BaseURL: "http://a.test", Provider: "google", ID: "tunedModels/m"}, "http://a.test/v1beta/tunedModels/m:generateContent"},
		{providers.Config{BaseURL: "http://a.test", Provider: "google", ID: "../m?"}, "http://a.test/v1beta/models/..%2Fm%3F:generateContent"},
	}
	for _, tt := range tests {
		req, _ := capture(t, endpoint(t, tt.cfg), conversation(user("Go.")))
		assert.Equal(t, tt.want, req.URL.String())
	}
}

func TestHeaders(t *testing.T) {
	const bearer = "Bearer " + testKey
	tests := map[string]struct {
		cfg  providers.Config
		want map[string]string
	}{
		"a token is a bearer": {providers.Config{Provider: "anthropic", KeyEnv: "ANTHROPIC_AUTH_TOKEN"},
			map[string]string{"Authorization": bearer, "X-Api-Key": "", "Anthropic-Version": "2023-06-01"}},
		"an imitation gets both": {providers.Config{Format: "anthropic"}, map[string]string{"Authorization": bearer, "X-Api-Key": testKey}},
		"extra ones win": {providers.Config{Headers: map[string]string{"authorization": "Token t", "x-team": "evals"}},
			map[string]string{"Authorization": "Token t", "X-Team": "evals", "Content-Type": "application/json"}},
	}
	for name, tt := range tests {
		tt.cfg.Key = testKey
		req, _ := capture(t, endpoint(t, tt.cfg), conversation(user("Go.")))
		assert.Equal(t, http.MethodPost, req.Method)
		for header, value := range tt.want {
			assert.Equal(t, value, req.Header.Get(header), name)
		}
	}
}

func TestNewRefuses(t *testing.T) {
	nan := math.NaN()
	tests := map[string]func(*providers.Config){
		`unknown provider "openia" (want anthropic, `:          func(c *providers.Config) { c.Provider = "openia" },
		`unknown format "rung" (want chat, responses, anthrop`: func(c *providers.Config) { c.Format = "rung" },
		`unknown effort "lots"`:                                func(c *providers.Config) { c.Effort = "lots" },
		"id is empty":                                          func(c *providers.Config) { c.ID = " " },
		"max_tokens is -1":                                     func(c *providers.Config) { c.MaxTokens = -1 },
		"temperature is NaN":                                   func(c *providers.Config) { c.Temperature = &nan },
		"the key holds a line break":                           func(c *providers.Config) { c.Key = testKey + "\nmore" },
		"headers: a name":                                      func(c *providers.Config) { c.Headers = map[string]string{"Key: " + testKey: ""} },
		"headers: Key holds":                                   func(c *providers.Config) { c.Headers = map[string]string{"Key": testKey + "\n"} },
		`body: "messages" is set by Rung`:                      func(c *providers.Config) { c.Body = map[string]any{"messages": nil} },
		`body: "stream" is set by Rung`:                        func(c *providers.Config) { c.Body = map[string]any{"stream": true} },
		"body: not expressible as JSON":                        func(c *providers.Config) { c.Body = map[string]any{"top_p": nan} },
		"base_url is not an http":                              func(c *providers.Config) { c.BaseURL = "http://me:" + testKey + "@a.test:port" },
		"write it like http://":                                func(c *providers.Config) { c.BaseURL = "a.test:8000/v1?key=" + testKey },
	}
	for want, spoil := range tests {
		cfg := providers.Config{Provider: "openai", ID: "made-up", Key: testKey}
		spoil(&cfg)
		_, err := providers.New(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), testKey)
	}
}

func TestEffort(t *testing.T) {
	const gemini = "generationConfig.thinkingConfig"
	tests := []struct{ provider, id, effort, path, want string }{
		{"anthropic", "claude-opus-4-8", "medium", "thinking", `{"type":"adaptive","display":"summarized"}`},
		{"anthropic", "claude-opus-4-8", "medium", "output_config", `{"effort":"medium"}`},
		{"anthropic", "claude-sonnet-4-6", "medium", "thinking.type", `"adaptive"`},
		{"anthropic", "claude-sonnet-4-6", "minimal", "output_config.effort", `"low"`},
		{"anthropic", "claude-sonnet-4-6", "none", "thinking", `{"type":"disabled"}`},
		{"anthropic", "claude-haiku-4-5", "", "thinking", `null`},
		{"anthropic", "claude-haiku-4-5", "medium", "thinking", `{"type":"enabled","budget_tokens":8192}`},
		{"anthropic", "claude-haiku-4-5-20251001", "medium", "output_config", `null`},
		{"anthropic", "claude-sonnet-4-20250514", "max", "thinking.budget_tokens", `24000`},
		{"openai", "gpt-5.2", "medium", "reasoning", `{"effort":"medium"}`},
		{"openai", "gpt-5.2", "", "reasoning", `null`},
		{"openai", "gpt-4o", "", "include", `null`},
		{"xai", "grok-4.3", "medium", "reasoning", `{"effort":"medium"}`},
		{"google", "gemini-2.5-pro", "medium", gemini, `{"includeThoughts":true,"thinkingBudget":8192}`},
		{"google", "gemini-2.5-pro", "", gemini, `{"includeThoughts":true}`},
		{"google", "gemini-2.5-flash", "none", gemini, `{"thinkingBudget":0}`},
		{"google", "gemini-2.5-flash-lite", "", gemini, `null`},
		{"google", "gemini-3.1-pro-preview", "max", gemini, `{"includeThoughts":true,"thinkingLevel":"high"}`},
		{"deepseek", "deepseek-v4-pro", "medium", "reasoning_effort", `"high"`},
		{"deepseek", "deepseek-v4-pro", "medium", "thinking.type", `"enabled"`},
		{"deepseek", "deepseek-v4-pro", "none", "reasoning_effort", `null`},
		{"deepseek", "deepseek-v4-pro", "none", "thinking.type", `"disabled"`},
		{"openrouter", "made/up", "low", "reasoning", `{"effort":"low"}`},
		{"openrouter", "made/up", "low", "reasoning_effort", `null`},
		{"ollama", "made-up", "high", "reasoning_effort", `"high"`},
	}
	for _, tt := range tests {
		_, body := capture(t, endpoint(t, providers.Config{Provider: tt.provider, ID: tt.id, Effort: tt.effort}), conversation(user("Go.")))
		assert.JSONEq(t, tt.want, at(t, body, tt.path), "%v", tt)
	}
}

func TestSettings(t *testing.T) {
	type cfg = providers.Config
	zero := 0.0
	tests := []struct {
		cfg        cfg
		path, want string
	}{
		{cfg{}, "max_tokens", `null`},
		{cfg{Provider: "ollama", MaxTokens: 9}, "max_tokens", `9`},
		{cfg{Provider: "openai", Format: "chat", MaxTokens: 9}, "max_completion_tokens", `9`},
		{cfg{Provider: "anthropic"}, "max_tokens", `32000`},
		{cfg{Temperature: &zero}, "temperature", `0`},
		{cfg{Provider: "openai", Temperature: &zero}, "temperature", `0`},
		{cfg{Provider: "anthropic", Temperature: &zero}, "temperature", `0`},
		{cfg{Provider: "google", Temperature: &zero}, "generationConfig.temperature", `0`},
		{cfg{Provider: "anthropic"}, "cache_control", `{"type":"ephemeral"}`},
		{cfg{Provider: "openrouter", ID: "anthropic/made-up"}, "cache_control", `{"type":"ephemeral"}`},
		{cfg{Provider: "openrouter"}, "provider", `{"require_parameters":true}`},
		{cfg{Provider: "anthropic", Effort: "low"}, "output_config", `{"effort":"low","format":{"type":"json_schema","schema":{"type":"object"}}}`},
		{cfg{Provider: "deepseek"}, "response_format", `{"type":"json_object"}`},
		{cfg{Provider: "deepseek"}, "messages.0.content", `"Answer with one JSON object of this schema: {\"type\":\"object\"}"`},
		{cfg{Provider: "deepseek"}, "messages.2.reasoning_content", `""`},
		{cfg{Body: map[string]any{"stop": []string{"x"}}}, "stop", `["x"]`},
		{cfg{Body: map[string]any{"response_format": nil}}, "response_format", `null`},
		{cfg{Provider: "openai", Effort: "low", Body: map[string]any{"reasoning": map[string]string{"summary": "auto"}}},
			"reasoning", `{"effort":"low","summary":"auto"}`},
	}
	req := conversation(user("Go."), providers.Message{Role: providers.Assistant, Text: "Gone."}, user("Judge."))
	req.Schema = &providers.Schema{Name: "label", JSON: json.RawMessage(`{"type":"object"}`)}
	for _, tt := range tests {
		_, body := capture(t, endpoint(t, tt.cfg), req)
		assert.JSONEq(t, tt.want, at(t, body, tt.path), "%s %s", tt.cfg.Provider, tt.path)
	}
}

func TestACacheKeyLastsAConversation(t *testing.T) {
	key := func(messages ...providers.Message) string {
		_, body := capture(t, endpoint(t, providers.Config{Provider: "xai"}), conversation(messages...))
		return at(t, body, "prompt_cache_key")
	}
	assert.Equal(t, key(user("Go.")), key(user("Go."), user("Go on.")))
	assert.NotEqual(t, key(user("Go.")), key(user("Stay.")))
}
