package providers

import "strings"

// stopFor reads any format's reason for stopping, because gateways pass on their upstream's.
// It returns "" for a reason that marks neither a truncation nor a refusal.
func stopFor(reason string) Stop {
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "pause_turn":
		return Truncated
	case "content_filter", "refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii", "language", "model_armor":
		return Refused
	}
	return ""
}
