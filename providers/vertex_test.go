package providers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rung/rung/providers"
)

const vertexLocation = "https://vertex.test/v1/projects/acme/locations/us-east5"

// The address and the body are those that the middleware in anthropic-sdk-go's vertex package makes.
func TestClaudeOnVertex(t *testing.T) {
	const model = "/publishers/anthropic/models/made-up@20260101:rawPredict"
	for _, rest := range []string{"", "/", "/publishers/anthropic", "/publishers/anthropic/models", model} {
		cfg := providers.Config{Provider: "anthropic", ID: "made-up@20260101", BaseURL: vertexLocation + rest, Key: testKey}
		req, body := capture(t, endpoint(t, cfg), conversation(user("Go.")))
		assert.Equal(t, vertexLocation+model, req.URL.String())
		assert.Equal(t, "Bearer "+testKey, req.Header.Get("Authorization"))
		assert.Empty(t, req.Header.Get("X-Api-Key"))
		assert.JSONEq(t, `{"anthropic_version":"vertex-2023-10-16","max_tokens":32000,
			"messages":[{"role":"user","content":[{"type":"text","text":"Go."}]}]}`, body)
	}
}

func TestGeminiOnVertex(t *testing.T) {
	for _, rest := range []string{"", "/publishers/google"} {
		req, _ := capture(t, endpoint(t, providers.Config{Provider: "google", BaseURL: vertexLocation + rest}), conversation(user("Go.")))
		assert.Equal(t, vertexLocation+"/publishers/google/models/made-up:generateContent", req.URL.String())
	}
}
