package providers_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

const testKey = "test-key-0123456789"

var formats = []string{"chat", "responses", "anthropic", "gemini"}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answer(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

// endpoint defaults to a made-up model on a compatible server.
func endpoint(t testing.TB, cfg providers.Config) *providers.Endpoint {
	t.Helper()
	if cfg.Provider == "" {
		cfg.Provider = "openai-compatible"
	}
	if cfg.ID == "" {
		cfg.ID = "made-up"
	}
	e, err := providers.New(cfg)
	require.NoError(t, err)
	return e
}

func user(text string) providers.Message { return providers.Message{Role: providers.User, Text: text} }

func result(text string) providers.Message {
	return providers.Message{Role: providers.ToolResult, Text: text}
}

func conversation(messages ...providers.Message) providers.Request {
	return providers.Request{Messages: messages}
}

// capture returns the one request that e makes for req, and its body. No connection is opened.
func capture(t *testing.T, e *providers.Endpoint, req providers.Request) (*http.Request, string) {
	t.Helper()
	var sent []*http.Request
	var body []byte
	client := &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		var err error
		body, err = io.ReadAll(r.Body)
		sent = append(sent, r)
		return answer(http.StatusTeapot, ""), err
	})}
	_, err := e.Send(t.Context(), client, req)
	require.Equal(t, http.StatusTeapot, failure(t, err).Status)
	require.Len(t, sent, 1)
	return sent[0], string(body)
}

func failure(t testing.TB, err error) *providers.Error {
	t.Helper()
	var e *providers.Error
	require.ErrorAs(t, err, &e)
	return e
}

func parse(t *testing.T, text string) any {
	t.Helper()
	var v any
	require.NoError(t, json.Unmarshal([]byte(text), &v))
	return v
}

// at returns the JSON at a dotted path such as "messages.1.content"; null where there is none.
func at(t *testing.T, document, path string) string {
	t.Helper()
	v := parse(t, document)
	for step := range strings.SplitSeq(path, ".") {
		fields, _ := v.(map[string]any)
		list, _ := v.([]any)
		v = fields[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			v = list[i]
		}
	}
	data, err := json.Marshal(v)
	require.NoError(t, err)
	return string(data)
}

// leaves calls visit for every string in v, with the name of the field that holds it.
func leaves(v any, name string, visit func(name, value string)) {
	switch v := v.(type) {
	case string:
		visit(name, v)
	case []any:
		for _, item := range v {
			leaves(item, name, visit)
		}
	case map[string]any:
		for name, item := range v {
			leaves(item, name, visit)
		}
	}
}
