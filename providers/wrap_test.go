package providers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

func sendWrapped(ctx context.Context, req providers.Request, f providers.Func) (providers.Response, error) {
	e, inProcess := providers.Wrap(f)
	return e.Send(ctx, &http.Client{Transport: inProcess}, req)
}

func TestWrapCarriesEverything(t *testing.T) {
	cost := 0.5
	want := providers.Response{
		Message:   providers.Message{Role: providers.Assistant, Text: "<think>kept", Calls: []providers.Call{{Name: "look", Arguments: "{oops"}}, State: json.RawMessage(`{"s":1}`)},
		Reasoning: "Hmm.", Stop: providers.Truncated, Model: "mine", Usage: providers.Usage{Input: 2, Output: 1, Cost: &cost},
	}
	req := providers.Request{
		System: "Be brief.", Messages: []providers.Message{user("Go."), want.Message, {Role: providers.ToolResult, IsError: true}},
		Tools:  []providers.Tool{{Name: "look", Parameters: json.RawMessage(`{}`)}},
		Schema: &providers.Schema{Name: "label", JSON: json.RawMessage(`{}`)},
	}
	got, err := sendWrapped(t.Context(), req, func(_ context.Context, got providers.Request) (providers.Response, error) {
		assert.Equal(t, req, got)
		return want, nil
	})
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestWrapKeepsAnErrorsKind(t *testing.T) {
	for _, want := range []providers.Error{
		{Status: 429, Kind: providers.RateLimited, Message: "slow down", RetryAfter: 1500 * time.Millisecond},
		{Status: 400, Kind: providers.Transient, Message: "odd status"},
		{Status: 503, Kind: providers.Quota, Message: "spent"},
	} {
		_, err := sendWrapped(t.Context(), providers.Request{}, func(context.Context, providers.Request) (providers.Response, error) {
			return providers.Response{}, fmt.Errorf("mine: %w", &want)
		})
		assert.Equal(t, &want, failure(t, err))
	}
}

func TestWrapRejectsOtherFailures(t *testing.T) {
	tests := map[string]struct {
		resp   providers.Response
		err    error
		panics bool
	}{
		"model x not found":           {err: errors.New("model x not found")},
		"the provider panicked: boom": {panics: true},
		`unknown stop "length"`:       {resp: providers.Response{Stop: "length"}},
		"invalid character":           {resp: providers.Response{Message: providers.Message{State: []byte("x")}}},
	}
	for want, tt := range tests {
		_, err := sendWrapped(t.Context(), providers.Request{}, func(context.Context, providers.Request) (providers.Response, error) {
			if tt.panics {
				panic("boom")
			}
			return tt.resp, tt.err
		})
		require.ErrorContains(t, err, want)
		assert.Equal(t, providers.Rejected, failure(t, err).Kind)
	}
}

func TestWrapLeavesCancellationAlone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := sendWrapped(ctx, providers.Request{}, func(context.Context, providers.Request) (providers.Response, error) {
		cancel()
		return providers.Response{}, errors.New("gave up")
	})
	assert.ErrorIs(t, err, context.Canceled)
}
