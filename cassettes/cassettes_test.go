package cassettes_test

import (
	"errors"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/dnaeon/go-vcr.v3/cassette"
	"pgregory.net/rapid"

	"github.com/rung/rung/cassettes"
)

const name = "bench/model/cell/task-1"

// echo answers each request with its own body, and counts them.
type echo struct{ calls int }

func (e *echo) RoundTrip(r *http.Request) (*http.Response, error) {
	e.calls++
	body, err := io.ReadAll(r.Body)
	header := http.Header{"Set-Cookie": {"session=1"}, "Content-Type": {"text/plain"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(string(body)))}, err
}

// converse sends each message as one call, and returns the answers up to the first error.
func converse(t require.TestingT, dir string, mode cassettes.Mode, server *echo, messages ...string) (answers []string, err error) {
	shelf, err := cassettes.Open(dir, cassettes.Options{Mode: mode, Secrets: []string{"a-fake-key"}})
	require.NoError(t, err)
	defer shelf.Close()
	require.NoError(t, shelf.Begin([]string{name}))
	tape, err := shelf.Load(name)
	if err != nil {
		return nil, err
	}
	for _, message := range messages {
		req, _ := http.NewRequest(http.MethodPost, "http://server.test/?key=a-fake-key", strings.NewReader(message))
		req.Header.Set("Authorization", "Bearer a-fake-key")
		resp, err := tape.Client(cassettes.Call{Thread: "actor", New: []cassettes.Part{{Name: "message", Text: message}}, Live: server}).Do(req)
		if err != nil {
			return answers, err
		}
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, errors.Join(err, resp.Body.Close()))
		answers = append(answers, string(body))
	}
	return answers, tape.Finish(true)
}

func record(t *testing.T, messages ...string) (dir, path, content string) {
	dir = t.TempDir()
	_, err := converse(t, dir, cassettes.Live, new(echo), messages...)
	require.NoError(t, err)
	path = filepath.Join(dir, name+".yaml")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return dir, path, string(data)
}

func TestAnyTextReplaysAndLoadsInStockGoVCR(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	awkward := rapid.SampledFrom([]string{"\n", "\t", "\r", "\x00", "\x7f", "\u0085", "\u009f", "\u2028", "\uFEFF", "\uFFFE", "\uFFFF", "😀", `"`, `\`, "# ", "- ", ": "})
	text := rapid.Map(rapid.SliceOf(rapid.OneOf(awkward, rapid.String())), func(parts []string) string { return strings.Join(parts, "") })
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		messages := rapid.SliceOfN(text, 1, 3).Draw(t, "messages")
		for _, mode := range []cassettes.Mode{cassettes.Live, cassettes.Replay} {
			answers, err := converse(t, dir, mode, new(echo), messages...)
			require.NoError(t, err)
			require.Equal(t, messages, answers)
		}
		stock, err := cassette.Load(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Len(t, stock.Interactions, len(messages))
		for i, message := range messages {
			require.Equal(t, message, stock.Interactions[i].Response.Body)
		}
	})
}

func TestNoTruncationReplaysAndAResumeBuysOnlyWhatWasCut(t *testing.T) {
	messages := []string{"one", "two", "three"}
	dir, path, content := record(t, messages...)
	for cut := 0; cut < len(content)-1; cut += 7 {
		require.NoError(t, os.WriteFile(path, []byte(content[:cut]), 0o644))
		server := new(echo)
		_, err := converse(t, dir, cassettes.Replay, server, messages...)
		require.ErrorAs(t, err, new(*cassettes.Error), "cut at %d", cut)
		require.Zero(t, server.calls)

		answers, err := converse(t, dir, cassettes.Resume, server, messages...)
		require.NoError(t, err)
		require.Equal(t, messages, answers)
		require.Equal(t, len(messages)-strings.Count(content[:cut], `"}}`), server.calls, "cut at %d", cut)
	}
}

func TestOneChangedWordIsShown(t *testing.T) {
	long := strings.Repeat("Some words that stay. ", 20)
	dir, _, _ := record(t, "first", long+"Please reply today."+long)
	_, err := converse(t, dir, cassettes.Replay, new(echo), "first", long+"Please answer today."+long)
	require.Error(t, err)
	assert.Regexp(t, name+`.yaml is stale: call 2 of actor differs: its message was "….*Please reply today.*…" and is now "….*Please answer today`, err.Error())
}

func TestACallAfterAChangedOneIsBoughtAgain(t *testing.T) {
	dir, _, _ := record(t, "one", "two", "three")
	server := new(echo)
	_, err := converse(t, dir, cassettes.Resume, server, "one", "changed", "three")
	require.NoError(t, err)
	assert.Equal(t, 2, server.calls)
}

func TestOnlyAllowedThingsAreStored(t *testing.T) {
	_, _, content := record(t, "my key is a-fake-key")
	for _, private := range []string{"a-fake-key", "server.test", "Authorization", "session=1"} {
		assert.NotContains(t, content, private)
	}
}

func TestACassetteAsGitOrAnEditorSavesIt(t *testing.T) {
	dir, path, content := record(t, "one\r\n", "two")
	for _, saved := range []string{"\uFEFF" + content, strings.ReplaceAll(content, "\n", "\r\n"), content + "\n\n", strings.TrimSpace(content)} {
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o644))
		answers, err := converse(t, dir, cassettes.Replay, new(echo), "one\r\n", "two")
		require.NoError(t, err)
		assert.Equal(t, []string{"one\r\n", "two"}, answers)
	}
}

// The fingerprint is part of the stored format: if this test fails, every user's recordings have gone stale.
func TestTheFingerprintIsStable(t *testing.T) {
	_, _, content := record(t, "one", "two")
	assert.Contains(t, content, "96ba75ec8cda699637264892661c9b48")
}
