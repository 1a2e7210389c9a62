package cassettes_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/dnaeon/go-vcr.v3/cassette"

	"github.com/rung/rung/cassettes"
)

// These are the claims of docs/reference/cassettes.md.
func TestWhatStockGoVCRCanAndCannotDo(t *testing.T) {
	dir, path, _ := record(t, "one", "two")
	stock, err := cassette.Load(filepath.Join(dir, name))
	require.NoError(t, err)

	original, err := http.NewRequest(http.MethodPost, "http://server.test/?key=a-fake-key", nil)
	require.NoError(t, err)
	_, err = stock.GetInteraction(original)
	require.ErrorIs(t, err, cassette.ErrInteractionNotFound, "no address is stored")

	stock.Matcher = func(*http.Request, cassette.Request) bool { return true }
	for _, want := range []string{"one", "two"} {
		call, err := stock.GetInteraction(original)
		require.NoError(t, err)
		assert.Equal(t, want, call.Response.Body)
	}

	require.NoError(t, stock.Save())
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(saved), "rung: ")
	_, err = converse(t, dir, cassettes.Replay, new(echo), "one", "two")
	requireFault(t, cassettes.Damaged, err)
}
