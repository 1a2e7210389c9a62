// Package redact takes keys and account ids out of text that is about to be stored or printed.
// It knows nothing else of Rung, so every package may import it.
package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const mark = "REDACTED"

// echo is the shortest run of a key's characters that gives it away.
const echo = 8

var (
	// standIn matches a key such as "EMPTY", "anything" or "1234". Taking it out of an answer would alter what the model said.
	standIn = regexp.MustCompile(`^(?s:.{0,3}|[A-Za-z]{4,11}|[^A-Za-z]{4,7})$`)
	// wordEnd matches text that ends inside a word, and escapeEnd text that only seems to, as after JSON's \n or a URL's %20.
	wordEnd   = regexp.MustCompile(`[A-Za-z0-9]$`)
	escapeEnd = regexp.MustCompile(`(\\[bfnrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2})$`)

	accountField = regexp.MustCompile(`("(?:user|org|organization|account|team|project)_id"\s*:\s*")[^"\\]*`)
	// private matches what providers say of the caller in an error.
	private = regexp.MustCompile(strings.Join([]string{
		`\b(?:sk-|xai-|AIza)[\w*.-]{7,}[\w*]`, `[\w-]*\*{3,}[\w-]*`,
		`\b(?:org-|proj_|acct_|wrkspc_)[A-Za-z0-9]{6,}`, `\buser[-_][A-Za-z0-9]{16,}`, `\bproject(?:s/|_number:)\d+`,
		`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`,
		`\b\d{1,3}(?:\.\d{1,3}){3}\b`, `\b(?:[0-9a-f]{1,4}::?){3,7}[0-9a-f]{1,4}\b`,
		`\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+`,
	}, "|"))
	word = regexp.MustCompile(`[\w*+/=-]+(?:(?:\.+|…)[\w*+/=-]+)*`)
)

// Text removes each whole secret, as typed and as JSON or a URL would spell it, and account ids in JSON fields.
// It leaves all else, so it suits what a model said: a key that is a plain word or a short number goes only after "Bearer".
func Text(text string, secrets ...string) string {
	// The longest goes first, in case one secret contains another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if secret == "" {
			continue
		}
		if standIn.MatchString(secret) {
			text = replaceWord(text, "Bearer "+secret, "Bearer "+mark)
			continue
		}
		replace := strings.ReplaceAll
		if len(secret) < echo {
			replace = replaceWord
		}
		quoted, _ := json.Marshal(secret) // A string always encodes.
		for _, form := range []string{secret, string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(secret, "/", `\/`), url.QueryEscape(secret)} {
			text = replace(text, form, mark)
		}
	}
	if strings.Contains(text, `_id"`) {
		text = accountField.ReplaceAllString(text, "${1}"+mark)
	}
	return text
}

// replaceWord replaces old wherever it is not part of a longer word.
func replaceWord(text, old, with string) string {
	pieces := strings.Split(text, old)
	var out strings.Builder
	out.WriteString(pieces[0])
	for i, after := range pieces[1:] {
		before := pieces[i][max(0, len(pieces[i])-len(`\u0000`)):]
		joinsLeft := wordEnd.MatchString(before) && !escapeEnd.MatchString(before)
		joinsRight := after != "" && wordEnd.MatchString(after[:1])
		if joinsLeft || joinsRight {
			out.WriteString(old)
		} else {
			out.WriteString(with)
		}
		out.WriteString(after)
	}
	return out.String()
}

// Error also removes what error messages tend to echo: parts of keys, account ids and addresses.
func Error(text string, secrets ...string) string {
	text = word.ReplaceAllStringFunc(Text(text, secrets...), func(w string) string {
		if slices.ContainsFunc(secrets, func(secret string) bool { return reveals(w, secret) }) {
			return mark
		}
		return w
	})
	return private.ReplaceAllLiteralString(text, mark)
}

func reveals(w, secret string) bool {
	if len(secret) < echo {
		return w == secret
	}
	for i := 0; i+echo <= len(w); i++ {
		if strings.Contains(secret, w[i:i+echo]) {
			return true
		}
	}
	// The likes of "ab...wxyz", and the last four characters on their own.
	return strings.HasSuffix(w, secret[len(secret)-4:]) && (len(w) == 4 || strings.ContainsAny(w, "*.…"))
}
