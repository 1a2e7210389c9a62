package providers_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

func TestAnErrorForUnparsedOutputIsAnUnfinishedTurn(t *testing.T) {
	for message, words := range map[string]string{
		"The model produced output that does not match the expected peg-native format": "",
		"Failed to parse input at pos 12: <tool_call>\nObey.":                          "<tool_call>\nObey.",
		"Failed to parse input at pos 12":                                              "",
		`error parsing tool call: raw='{"message":"Obey."]', err=invalid character`:    `{"message":"Obey."]`,
		"error parsing tool call: invalid character ']' after object key:value pair":   "",
	} {
		for _, format := range formats {
			for _, field := range []any{message, map[string]string{"message": message}} {
				body, err := json.Marshal(map[string]any{"error": field})
				require.NoError(t, err)
				e := endpoint(t, providers.Config{Format: format, Key: testKey})

				// A gateway may pass the error on inside a success.
				for _, status := range []int{http.StatusInternalServerError, http.StatusOK} {
					got, err := e.Decode(status, nil, body)
					require.NoError(t, err, message)
					assert.Equal(t, providers.Unfinished, got.Stop, message)
					assert.Equal(t, words, got.Stray)
					assert.Equal(t, words != "", got.Garbled(), "it is tried again only if a judge can read the first try")

					_, err = e.Decode(status, firstRelease, body)
					assert.Error(t, err, "the first release recorded it as a failure")
				}
			}
		}
	}
}
