package providers

import (
	"encoding/json"
	"slices"
	"strings"
)

// The reasons for stopping, in lower case. Every format is read with all of them, because gateways
// pass on their upstream's. A reason that is in no list is Unfinished.
var (
	normalReasons = []string{
		"stop", "tool_calls", "tool_call", "function_call", "end_turn", "tool_use", "stop_sequence",
		"completed", "complete", "eos", "eos_token",
	}
	// callReasons are the normal ones that promise a call. Without one, the server has lost what the model wrote.
	callReasons  = []string{"tool_calls", "tool_call", "function_call", "tool_use"}
	limitReasons = []string{"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
	// filterReasons are those of a filter, or of the model's own refusal.
	filterReasons = []string{
		"content_filter", "refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii", "language",
		"model_armor",
	}
	// failureReasons say that the server, and not the model, ended the turn.
	failureReasons = []string{
		"abort", "aborted", "error", "failed", "cancelled", "canceled", "timeout", "interrupted", "in_progress",
		"queued", "insufficient_system_resource", "network_error", "server_error", "internal_error", "engine_error",
		"unload",
	}
	// garbledReasons say that the server could not parse the model's call. They may follow a prefix.
	garbledReasons = []string{
		"malformed_function_call", "malformed_tool_call", "malformed_tool_use", "malformed_response",
		"malformed_model_output", "unexpected_tool_call",
	}
)

// noReason is the StopReason of a turn for which the server gave none.
const noReason = "no stop reason"

func among(reasons []string, reason string) bool {
	return slices.Contains(reasons, strings.ToLower(reason))
}

func isGarbled(reason string) bool { return containsAny(strings.ToLower(reason), garbledReasons...) }

func stopFor(reason string) Stop {
	switch {
	case among(normalReasons, reason):
		return Finished
	case among(limitReasons, reason), strings.EqualFold(reason, "pause_turn"):
		return Truncated
	case among(filterReasons, reason):
		return Refused
	}
	return Unfinished
}

// reasonIn reads a field that should be a string. Any other value is kept as written, and so is in no list.
func reasonIn(field json.RawMessage) string {
	if isNull(field) || field[0] == '"' {
		return textIn(field)
	}
	return string(field)
}

// HitTokenLimit reports whether a higher token limit might have let the turn finish.
func (r Response) HitTokenLimit() bool {
	return r.Stop == Truncated && (r.StopReason == "" || among(limitReasons, r.StopReason))
}

// Garbled reports whether the server could not parse the model's call. Another attempt often succeeds.
func (r Response) Garbled() bool { return r.Stop == Unfinished && isGarbled(r.StopReason) }

// stop notes one sign of how the turn ended. The first abnormal one stands, unless a later one says more.
func (d *draft) stop(stop Stop, reason string) {
	if stop != Finished && (d.Stop == "" || d.Stop == Unfinished && stop != Unfinished) {
		d.Stop, d.StopReason = stop, reason
	}
}

// stopAt reads the format's field for the reason, once the turn's content has been read.
// Without a reason, the content has to show that the turn is whole: whole calls do. So does any content
// from a server that lacks the field, whereas null is how servers mark a turn that broke off.
func (d *draft) stopAt(field json.RawMessage) {
	if reason := reasonIn(field); reason != "" {
		d.stop(stopFor(reason), reason)
		if among(callReasons, reason) && len(d.Message.Calls) == 0 {
			d.stop(Unfinished, reason+", with no call")
		}
		return
	}
	calls := d.Message.Calls
	wholeCalls := len(calls) > 0 && !slices.ContainsFunc(calls, func(c Call) bool { return !isObject(c.Arguments) })
	saysSomething := len(calls) > 0 || !isBlank(strings.Join(d.texts, ""))
	if whole := wholeCalls || field == nil && saysSomething; !whole {
		d.stop(Unfinished, noReason)
	}
}
