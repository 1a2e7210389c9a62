package cassettes

import (
	"slices"
	"strings"

	"gopkg.in/dnaeon/go-vcr.v3/cassette"
)

// PrivatePart names the part that stands for a request's extra fields. No error quotes it,
// since the first release stored the fields themselves there, and they can hold keys.
const PrivatePart = "body"

// findSynonym returns the call as an earlier release would have recorded it, or nil.
func (t *Tape) findSynonym(c Call, th thread) *cassette.Interaction {
	for _, recorded := range t.source.Interactions {
		if party(recorded) != c.Thread {
			continue
		}
		for _, parts := range c.respelt(recorded) {
			if fingerprint(th.checksum, parts) == recorded.Request.Headers.Get(fingerprintHeader) {
				return recorded
			}
		}
	}
	return nil
}

// respelt returns the call's new parts once with each synonym of the private one.
func (c Call) respelt(recorded *cassette.Interaction) [][]Part {
	at := slices.IndexFunc(c.New, func(p Part) bool { return p.Name == PrivatePart })
	_, rest, found := strings.Cut(recorded.Request.Body, heading+PrivatePart+"\n")
	if c.Synonyms == nil || at < 0 || !found {
		return nil
	}
	shown, _, _ := strings.Cut(rest, "\n")
	var all [][]Part
	for _, text := range c.Synonyms(shown) {
		parts := slices.Clone(c.New)
		parts[at].Text = text
		all = append(all, parts)
	}
	return all
}

// explain says how a call differs from the one that was recorded in its place. A synonym is no difference.
func (t *Tape) explain(c Call, recorded *cassette.Interaction) string {
	for _, parts := range c.respelt(recorded) {
		cleaned := t.clean(parts)
		if slices.ContainsFunc(cleaned, func(p Part) bool {
			return p.Name == PrivatePart && strings.Contains(recorded.Request.Body, render([]Part{p}))
		}) {
			return difference(recorded.Request.Body, cleaned)
		}
	}
	return difference(recorded.Request.Body, t.clean(c.New))
}
