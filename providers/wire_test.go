package providers_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

// A wireFile is traffic with a real provider that another project recorded.
type wireFile struct {
	API       string
	Exchanges []struct {
		Request  struct{ Body json.RawMessage }
		Response struct {
			Status  int
			Headers map[string]string
			Body    json.RawMessage
		}
	}
}

var wireFormats = map[string]string{
	"openai-chat-completions": "chat", "openai-responses": "responses",
	"anthropic-messages": "anthropic", "gemini-generate-content": "gemini",
}

var wireProviders = map[string]string{"gemini": "google", "local": "openai-compatible", "hosted-compat": "openai-compatible"}

// wireReadings says what each response in each file is, in the words of summarise.
var wireReadings = map[string][]string{
	"anthropic/empty-after-tool":                  {"finished call", "finished"},
	"anthropic/error-404":                         {"unknown model"},
	"anthropic/error-429-retry-after":             {"rate limited for 41s"},
	"anthropic/error-529-mid-conversation":        {"finished text call", "transient"},
	"anthropic/parallel":                          {"finished text call call call call", "finished text"},
	"anthropic/reasoning-redacted":                {"finished text", "finished text"},
	"anthropic/reasoning-tool":                    {"finished reasoning text call", "finished text"},
	"anthropic/text":                              {"finished text", "finished text"},
	"anthropic/tool-error-result":                 {"finished text call", "finished text call", "finished text"},
	"anthropic/truncated-in-thinking":             {"truncated reasoning text"},
	"deepseek/reasoning-parallel":                 {"finished reasoning text call", "finished reasoning text call call", "finished reasoning text"},
	"deepseek/truncated-parallel":                 {"truncated call call"},
	"gemini/empty-no-candidates":                  {"refused"},
	"gemini/error-400-bad-key":                    {"bad key"},
	"gemini/error-429-retryinfo":                  {"rate limited for 48s"},
	"gemini/reasoning-parallel":                   {"finished call call", "finished text"},
	"gemini/refusal-safety":                       {"refused"},
	"gemini/tool-empty-id-chat":                   {"finished call", "finished text"},
	"gemini/tool-multi-turn":                      {"finished call", "finished text", "finished call", "finished text"},
	"gemini/truncated-empty":                      {"truncated"},
	"hosted-compat/error-402":                     {"quota"},
	"hosted-compat/reasoning-tool-vllm-shaped":    {"finished reasoning call", "finished reasoning text"},
	"local/error-500-context-llamacpp":            {"rejected"},
	"local/parallel-ollama":                       {"finished reasoning call call", "finished reasoning text"},
	"local/reasoning-tool-llamacpp":               {"finished reasoning call", "finished text"},
	"openai/error-400-orphan-reasoning-responses": {"finished reasoning text", "rejected", "finished reasoning text"},
	"openai/error-429-too-large-chat":             {"rejected"},
	"openai/error-502-html-chat":                  {"transient"},
	"openai/parallel-chat":                        {"finished call call", "finished text"},
	"openai/parallel-responses":                   {"finished call call", "finished text"},
	"openai/reasoning-tool-responses":             {"finished text call", "finished text"},
	"openai/refusal-chat":                         {"refused text"},
	"openai/refusal-responses":                    {"refused text"},
	"openai/text-chat":                            {"finished text"},
	"openai/tool-chat":                            {"finished call", "finished text"},
	"openai/truncated-responses":                  {"truncated"},
	"openai/truncated-tool-args-chat":             {"truncated call"},
	"openrouter/error-429-upstream":               {"rate limited"},
	"openrouter/error-in-200":                     {"rejected"},
	"openrouter/reasoning-parallel":               {"finished reasoning call call", "finished reasoning text"},
	"openrouter/reasoning-tool":                   {"finished reasoning call", "finished text", "finished reasoning text"},
	"openrouter/refusal-content-filter":           {"refused text"},
	"openrouter/tool-no-arguments":                {"finished text call"},
	"openrouter/truncated-as-tool-calls":          {"truncated call"},
	"xai/error-400-bad-key":                       {"bad key"},
	"xai/reasoning-parallel-responses":            {"finished reasoning call call", "finished reasoning text"},
	"xai/reasoning-tool-chat":                     {"finished reasoning call", "finished reasoning text"},
}

// TestWire runs the codecs over real traffic, which belongs to others and so is not in this repository.
func TestWire(t *testing.T) {
	dir := os.Getenv("RUNG_WIRE_DIR")
	if dir == "" {
		t.Skip("RUNG_WIRE_DIR does not name a folder of real provider traffic")
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	require.NoError(t, err)
	require.Len(t, paths, len(wireReadings))
	for _, path := range paths {
		folder := filepath.Base(filepath.Dir(path))
		name := folder + "/" + strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			var file wireFile
			require.NoError(t, json.Unmarshal(data, &file))
			e := endpoint(t, providers.Config{Provider: cmp.Or(wireProviders[folder], folder), Format: wireFormats[file.API]})
			assert.Equal(t, wireReadings[name], replayWire(t, e, file))
		})
	}
}

// replayWire plays the file as one conversation, and returns a summary of each response.
func replayWire(t *testing.T, e *providers.Endpoint, file wireFile) (readings []string) {
	messages := []providers.Message{user("Go.")}
	for i, x := range file.Exchanges {
		header, body := http.Header{}, []byte(x.Response.Body)
		for name, value := range x.Response.Headers {
			header.Set(name, value)
		}
		if page, ok := parse(t, string(body)).(string); ok {
			body = []byte(page)
		}
		resp, err := e.Decode(x.Response.Status, header, body)
		readings = append(readings, summarise(t, resp, err))
		if err != nil {
			continue
		}
		checkReading(t, resp, string(body))
		assert.Empty(t, resp.Stray+resp.Preamble)
		messages = append(messages, resp.Message)
		for range resp.Message.Calls {
			messages = append(messages, result("Done."))
		}
		if len(resp.Message.Calls) == 0 {
			messages = append(messages, user("Go on."))
		}
		if i+1 < len(file.Exchanges) {
			_, ours := capture(t, e, conversation(messages...))
			checkFollowUp(t, string(resp.Message.State), string(file.Exchanges[i+1].Request.Body), ours)
		}
	}
	return readings
}

func summarise(t *testing.T, resp providers.Response, err error) string {
	if err != nil {
		e := failure(t, err)
		assert.NotRegexp(t, `^$|^[<{]`, e.Message, "the message is words, not a body")
		if e.RetryAfter > 0 {
			return fmt.Sprintf("%s for %v", e.Kind, e.RetryAfter)
		}
		return string(e.Kind)
	}
	words := string(resp.Stop)
	if resp.Reasoning != "" {
		words += " reasoning"
	}
	if resp.Message.Text != "" {
		words += " text"
	}
	return words + strings.Repeat(" call", len(resp.Message.Calls))
}

// checkReading holds a response against the body's own strings and totals.
func checkReading(t *testing.T, resp providers.Response, body string) {
	known := map[string]bool{"": true}
	leaves(parse(t, body), "", func(_, value string) { known[value] = true })
	assert.True(t, known[resp.Message.Text], "text %q", resp.Message.Text)
	assert.True(t, known[resp.Model] && resp.Model != "", "model %q", resp.Model)
	for _, c := range resp.Message.Calls {
		assert.True(t, known[c.ID] && known[c.Name] && c.Name != "", "call %v", c)
		assert.True(t, json.Valid([]byte(c.Arguments)) || resp.Stop == providers.Truncated, "arguments %q", c.Arguments)
	}
	u := resp.Usage
	for _, path := range []string{"usage.total_tokens", "usageMetadata.totalTokenCount"} {
		if total := at(t, body, path); total != "null" {
			assert.Equal(t, total, fmt.Sprint(u.Input+u.Output))
		}
	}
	assert.LessOrEqual(t, u.Cached+u.CacheWrite, u.Input)
	assert.Equal(t, at(t, body, "usage.cost") != "null" || at(t, body, "usage.cost_in_usd_ticks") != "null", u.Cost != nil)
}

// checkFollowUp requires of our request every string that the real one took from the turn, in a field of the same name.
func checkFollowUp(t *testing.T, turn, theirs, ours string) {
	fromTurn, inOurs := map[string]bool{}, map[[2]string]bool{}
	leaves(parse(t, turn), "", func(_, value string) { fromTurn[meaning(value)] = true })
	leaves(parse(t, ours), "", func(name, value string) { inOurs[[2]string{name, meaning(value)}] = true })
	carried := 0
	leaves(parse(t, theirs), "", func(name, value string) {
		if value != "" && value != "{}" && fromTurn[meaning(value)] { // these two match by chance
			carried++
			assert.True(t, inOurs[[2]string{name, meaning(value)}], "%s: %.60q is missing", name, value)
		}
	})
	assert.Positive(t, carried)
}

// meaning undoes what clients re-encode: the spacing of JSON, and the alphabet of base64.
func meaning(value string) string {
	var v map[string]any
	if json.Unmarshal([]byte(value), &v) == nil {
		return fmt.Sprint(v)
	}
	return strings.NewReplacer("-", "+", "_", "/").Replace(value)
}
