package providers

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// A reading is what a codec needs to know besides the body.
type reading struct {
	*Config
	// first is set for a response that Rung's first release recorded. The calls after it on its cassette
	// depend on its text, its calls and whether it was Truncated, so those are read as they were then.
	first bool
}

// isFirstReading looks for the headers that package cassettes stores with a response.
func isFirstReading(h http.Header) bool {
	return h.Get("Rung-Recorded") != "" && h.Get("Rung-Reading") == ""
}

// A draft is a response whose parts are still being read.
type draft struct {
	Response
	texts, thoughts, strays []string
	// oddity names the first part that could not be read.
	oddity string
}

// say adds text. A part that gave none is checked for words in some other field.
func (d *draft) say(text string, part json.RawMessage) {
	d.texts = append(d.texts, text)
	if text == "" {
		d.unread("part", part)
	}
}

// call adds a call. One without arguments is checked for them in some other field.
func (d *draft) call(id, name loose, args, part json.RawMessage) {
	call := Call{string(id), string(name), arguments(args)}
	d.Message.Calls = append(d.Message.Calls, call)
	if call.Arguments == "{}" && partHoldsWords(part) {
		d.strays = append(d.strays, string(part))
	}
}

// unread keeps a part that the format does not define, if it holds any words.
func (d *draft) unread(what string, part json.RawMessage) {
	if !partHoldsWords(part) {
		return
	}
	d.strays = append(d.strays, cmp.Or(as[string](part), string(part)))
	d.oddity = cmp.Or(d.oddity, "unreadable "+strings.TrimSpace(what+" "+open(part).text("type")))
}

// bookkeeping lists the fields of a part whose values a server writes, and not the model.
var bookkeeping = []string{
	"type", "id", "call_id", "name", "role", "status", "phase", "signature", "thoughtSignature", "extra_content", "caller",
}

// partHoldsWords reports whether a part, or the call that it wraps, has text outside its bookkeeping.
func partHoldsWords(part json.RawMessage) bool {
	if isNull(part) {
		return false
	}
	value := as[any](part)
	fields, _ := value.(object)
	for _, level := range []any{fields["function"], fields["functionCall"], value} {
		if o, ok := level.(object); ok {
			maps.DeleteFunc(o, func(name string, v any) bool { return slices.Contains(bookkeeping, name) || v == "{}" })
		}
	}
	return holdsWords(value)
}

func holdsWords(value any) bool {
	switch v := value.(type) {
	case string:
		return !isBlank(v)
	case []any:
		return slices.ContainsFunc(v, holdsWords)
	case object:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), holdsWords)
	}
	return false
}

// response puts separator between the texts.
func (d *draft) response(separator string) Response {
	if d.oddity != "" && (d.Stop == "" || d.StopReason == noReason) {
		d.Stop, d.StopReason = Unfinished, d.oddity
	}
	d.Message.Text = strings.Join(slices.DeleteFunc(d.texts, func(s string) bool { return s == "" }), separator)
	d.Reasoning, d.Stray = paragraphs(d.thoughts...), paragraphs(d.strays...)
	return d.Response
}
