package providers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A turn is a user's message, or an assistant's together with the results of its calls.
// Each call has an id that is unique in the conversation, and exactly one result.
type turn struct {
	Message
	results []Message
}

// turns groups a conversation, pairing calls with results by position. The ids it invents
// depend only on what came before, so that a growing conversation keeps its prefix.
func turns(messages []Message) []turn {
	var all []turn
	used := map[string]bool{"": true}
	for _, m := range messages {
		if last := len(all) - 1; m.Role == ToolResult && last >= 0 && len(all[last].results) < len(all[last].Calls) {
			all[last].results = append(all[last].results, m)
			continue
		}
		if m.Role != Assistant {
			m = Message{Role: User, Text: m.Text}
		}
		m.Calls = withUniqueIDs(m.Calls, used)
		all = append(all, turn{Message: m})
	}
	for i := range all {
		// Every format refuses a call without a result, as after a truncated turn.
		for t := &all[i]; len(t.results) < len(t.Calls); {
			t.results = append(t.results, Message{Role: ToolResult, Text: "The call was not run.", IsError: true})
		}
	}
	return all
}

func withUniqueIDs(calls []Call, used map[string]bool) []Call {
	calls = slices.Clone(calls)
	for i := range calls {
		for n := len(used); used[calls[i].ID]; n++ {
			calls[i].ID = fmt.Sprintf("call%05d", n) // nine letters and digits, as Mistral's templates demand
		}
		used[calls[i].ID] = true
	}
	return calls
}

// sendable returns a call's arguments in a form that every server takes back: local servers
// parse the history, and refuse all of it over arguments that are not an object.
func (c Call) sendable() string {
	if isObject(c.Arguments) {
		return c.Arguments
	}
	return "{}"
}

// arguments reads a call's arguments, which may be JSON, JSON inside a string, or missing.
func arguments(raw json.RawMessage) string {
	text := textIn(raw)
	if !isNull(raw) && raw[0] != '"' {
		var compact bytes.Buffer
		_ = json.Compact(&compact, raw) // raw is part of a valid document
		text = compact.String()
	}
	if isBlank(text) {
		return "{}"
	}
	return text
}

// parts returns the turn's items, blocks or parts as they came, or else as rebuild makes them.
func (t turn) parts(rebuild func(turn) []object) []received {
	parts := as[[]received](t.State)
	if len(parts) == 0 {
		rebuilt, _ := marshal(rebuild(t)) // made of strings, which always encode
		parts = as[[]received](rebuilt)
	}
	return slices.DeleteFunc(parts, func(p received) bool { return len(p) == 0 })
}

// trimEnd removes the last parts for as long as they are unwanted.
func trimEnd(parts []received, unwanted func(received) bool) []received {
	for len(parts) > 0 && unwanted(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	return parts
}

// notBlank stands in for a blank message, such as another model's empty turn, in formats that refuse one.
func notBlank(text string) string {
	if isBlank(text) {
		return "(empty)"
	}
	return text
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}
