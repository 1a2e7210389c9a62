package project

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/cassettes"
)

func parsedBody(t testing.TB, text string) body {
	var fields map[string]any
	require.NoError(t, json.Unmarshal([]byte(text), &fields))
	return newBody(fields, "a-model")
}

func TestAKeyCanBeRotatedAndASettingCannotChange(t *testing.T) {
	for pattern, isKey := range map[string]bool{
		`{"api_key":"X"}`:  true,
		`{"hf_token":"X"}`: true,
		`{"mcp_servers":[{"authorization_token":"X"}]}`: true,
		`{"anything":"Bearer X"}`:                       true,
		`{"anything":"hf_abcdefghijklmnopX"}`:           true,
		`{"anything":"X"}`:                              false,
		`{"eos_token":"X"}`:                             false,
		`{"prompt_cache_key":"X"}`:                      false,
		`{"bias":[{"token":"X"}]}`:                      false,
		`{"seed":X}`:                                    false,
	} {
		one, two := parsedBody(t, strings.ReplaceAll(pattern, "X", "1")), parsedBody(t, strings.ReplaceAll(pattern, "X", "2"))
		assert.Equal(t, isKey, one.settings() == two.settings(), pattern)
	}
}

func TestWhatAResponseMayRightlyHoldIsNoSecret(t *testing.T) {
	b := parsedBody(t, `{"odd":["open-sesame"],"tools":[{"name":"send-v2-directive","authorization":"Bearer abc"}],
		"models":["openai/gpt-5.2"],"stop":["END-OF-TURN"],"eos_token":"<|im_end|>","mode":"json_object","note":"two words"}`)
	assert.ElementsMatch(t, []string{"open-sesame", "abc"}, b.secrets())
}

type answers struct{}

func (answers) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("hello"))}, nil
}

func TestARecordingThatHoldsTheBodyItselfStillMatches(t *testing.T) {
	dir := t.TempDir()
	ask := func(mode cassettes.Mode, text, message string, synonyms func(string) []string) error {
		shelf, err := cassettes.Open(dir, cassettes.Options{Mode: mode})
		require.NoError(t, err)
		defer shelf.Close()
		tape, err := shelf.Load("task-1")
		require.NoError(t, err)
		parts := []cassettes.Part{{Name: "body", Text: text}, {Name: "message", Text: message}}
		resp, err := tape.Client(cassettes.Call{Thread: "actor", New: parts, Live: answers{}, Synonyms: synonyms}).Get("http://server.test")
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return tape.Finish(true)
	}
	replay := func(fields, message string) error {
		b := parsedBody(t, fields)
		return ask(cassettes.Replay, b.digest(), message, b.synonyms)
	}
	const then = `{"hf_token":"old-value","seed":4711}`
	require.NoError(t, ask(cassettes.Live, then, "hi", nil))

	require.NoError(t, replay(`{"api_key":"any","hf_token":"old-value","seed":4711}`, "hi"))
	require.NoError(t, replay(`{"hf_token":"new-value","seed":4711}`, "hi"))
	require.ErrorContains(t, replay(`{"hf_token":"new-value","seed":4711}`, "bye"), `its message was "hi" and is now "bye"`)
	err := replay(`{"hf_token":"new-value","seed":4712}`, "hi")
	require.ErrorContains(t, err, "its body has changed")
	assert.NotRegexp(t, "-value|471", err.Error())
	err = ask(cassettes.Replay, "", "hi", nil)
	assert.NotRegexp(t, "-value|471", err.Error())
}

// The digest is part of the stored format: if this test fails, every recording of a model with a body has gone stale.
func TestTheBodysDigestIsStable(t *testing.T) {
	assert.Equal(t, "pbkdf2:3b2450c9db0174cca946e0b77d53f273", parsedBody(t, `{"seed":1,"hf_token":"a"}`).digest())
}

func BenchmarkBodyDigest(b *testing.B) {
	for b.Loop() {
		parsedBody(b, `{"seed":1}`).digest()
	}
}
