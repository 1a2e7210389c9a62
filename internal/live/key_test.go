package live_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/live"
)

// minting prints another token at each run, and counts its runs in a file.
var minting = []string{"sh", "-c", `echo >> runs; printf '%s%s\r\n' "$PREFIX" $(wc -l < runs)`}

const tokenPrefix = "Zq81mXw0Lr5Tk-"

func keyNetwork(t *testing.T, s *server) (n *live.Network, runs func() int) {
	dir := t.TempDir()
	n = live.New(live.Options{Transport: s, Dir: dir, Environ: append(os.Environ(), "PREFIX="+tokenPrefix)})
	return n, func() int {
		lines, _ := os.ReadFile(filepath.Join(dir, "runs"))
		return len(lines)
	}
}

func TestAKeyCommandRunsOnceForEachExpiry(t *testing.T) {
	var mu sync.Mutex
	answers := 0
	s := &server{handle: func(_ int, r *http.Request) (*http.Response, error) {
		mu.Lock()
		defer mu.Unlock()
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer ", tokenPrefix, 1+answers/20) {
			return reply(401, "")
		}
		answers++
		return reply(200, hello)
	}}
	n, runs := keyNetwork(t, s)
	actor := connect(t, n, live.Model{KeyCommand: minting, Retries: new(int)})
	judge := connect(t, n, live.Model{Name: "judge", KeyCommand: minting})
	assert.Zero(t, runs(), "nothing is run before a call needs it")
	assert.Equal(t, 90, actor.crowd(t.Context(), 30, 3))
	require.NoError(t, judge.call(t.Context()))
	assert.Equal(t, 5, runs())
}

func TestATokenIsInNoResponseAndNoHalt(t *testing.T) {
	for _, status := range []int{200, 400, 401} {
		n, runs := keyNetwork(t, &server{handle: func(_ int, r *http.Request) (*http.Response, error) {
			echo := r.Header.Get("Authorization")
			return reply(status, strings.Replace(hello, "Hello.", echo, 1), "Content-Type", echo)
		}})
		resp, err := connect(t, n, live.Model{KeyCommand: minting}).client.Post("http://a.test", "", nil)
		var seen string
		if status == 401 {
			seen = halted(t, err).Reason
			assert.Contains(t, seen, "refused the tokens that key_command printed")
			assert.Equal(t, 3, runs())
		} else {
			require.NoError(t, err)
			body, _ := io.ReadAll(resp.Body)
			require.NoError(t, resp.Body.Close())
			seen = fmt.Sprint(resp.Header, string(body))
		}
		assert.Contains(t, seen, "Bearer REDACTED")
		assert.NotContains(t, seen, tokenPrefix)
	}
}

func TestAKeyCommandThatFailsHaltsItsModel(t *testing.T) {
	tests := map[string][]string{
		"(sh) failed with exit status 3":         {"sh", "-c", "echo $PREFIX; echo $PREFIX >&2; exit 3"},
		"printed nothing":                        {"true"},
		"printed something other than one token": {"sh", "-c", "echo Your token: $PREFIX"},
		"printed more than the limit of 64 KiB":  {"yes"},
		"could not be started":                   {"echo token"},
	}
	for want, command := range tests {
		s := always(200, hello)
		n, _ := keyNetwork(t, s)
		reason := halted(t, connect(t, n, live.Model{KeyCommand: command}).call(t.Context())).Reason
		assert.Contains(t, reason, want)
		assert.NotContains(t, reason, tokenPrefix)
		assert.Zero(t, s.count())
	}
}
