package cassettes

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const redacted = "[redacted]"

// A key shorter than this is a stand-in such as "EMPTY". Taking it out of an answer would alter what
// the model said, so it is taken out of errors alone.
const shortestSecret = 8

var keptHeaders = []string{"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry"}

var (
	accountField = regexp.MustCompile(`("(?:user|org|organization|account|team|project)_id"\s*:\s*")[^"\\]*`)
	// inErrors matches what providers say of the caller in error messages.
	inErrors = regexp.MustCompile(strings.Join([]string{
		`\b(?:org|proj|acct|team|wrkspc)[-_][A-Za-z0-9]{8,}`,
		`\buser[-_][A-Za-z0-9]{16,}`,
		`\bproject(?:s/|_number:)\d+`,
		`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`,
		`\b(?:sk|xai)-[A-Za-z0-9_*-]{6,}|\bAIza[A-Za-z0-9_-]{20,}`,
		`\b[A-Za-z0-9_-]{2,}\*{3,}[A-Za-z0-9_-]*|\*{3,}[A-Za-z0-9_-]{2,}`,
		`\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[0-9a-f]{1,4}::?){3,7}[0-9a-f]{1,4}\b`,
		`\b[A-Za-z0-9._+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+`,
	}, "|"))
)

// A scrubber takes keys and account ids out of what is stored.
type scrubber struct{ long, all *strings.Replacer }

func newScrubber(secrets []string) scrubber {
	var long, all []string
	// The longest goes first, in case one secret starts with another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		quoted, _ := json.Marshal(secret) // A string always encodes.
		for _, form := range []string{secret, string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(secret, "/", `\/`), url.QueryEscape(secret)} {
			if len(secret) >= shortestSecret {
				long = append(long, form, redacted)
			}
			if len(secret) >= shortestSecret/2 {
				all = append(all, form, redacted)
			}
		}
	}
	return scrubber{strings.NewReplacer(long...), strings.NewReplacer(all...)}
}

func (s scrubber) text(text string) string {
	return s.long.Replace(strings.ToValidUTF8(text, "\uFFFD"))
}

func (s scrubber) body(body string, failed bool) string {
	body = accountField.ReplaceAllString(s.text(body), "${1}"+redacted)
	if failed {
		body = inErrors.ReplaceAllLiteralString(s.all.Replace(body), redacted)
	}
	return body
}

func (s scrubber) headers(h http.Header) http.Header {
	kept := http.Header{}
	for _, name := range keptHeaders {
		if value := h.Get(name); value != "" {
			kept.Set(name, s.text(value))
		}
	}
	return kept
}
