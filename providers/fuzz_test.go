package providers_test

import (
	"testing"

	"github.com/rung/rung/providers"
)

func FuzzChat(f *testing.F)      { fuzzDecoder(f, "chat") }
func FuzzResponses(f *testing.F) { fuzzDecoder(f, "responses") }
func FuzzAnthropic(f *testing.F) { fuzzDecoder(f, "anthropic") }
func FuzzGemini(f *testing.F)    { fuzzDecoder(f, "gemini") }

func fuzzDecoder(f *testing.F, format string) {
	for _, body := range dialects[format].answers {
		f.Add(200, []byte(body))
	}
	for _, body := range hidingPlaces[format] {
		f.Add(200, []byte(body))
	}
	f.Add(200, turnIn(format, "a</think>b", `"\u0001"`))
	f.Add(200, providers.WithRetried(turnIn(format, "a", "null"), []providers.Response{{Stray: "b"}}))
	f.Add(429, []byte(`{"error":{"message":"per day: try again in 7h12m"},"usage":{"cost":1}}`))
	f.Add(500, []byte("\xff\x00"))
	e := endpoint(f, providers.Config{Format: format})
	f.Fuzz(func(t *testing.T, status int, body []byte) { checkAnyAnswer(t, e, status, body) })
}
