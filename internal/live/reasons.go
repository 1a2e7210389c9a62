package live

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/rung/rung/providers"
)

const unpricedReason = "the cost of its calls is not known, so --max-cost cannot be kept: " +
	"give the model prices and a server that counts tokens, or use --max-calls instead"

// fatalReason explains a failure that every later call would share; it is empty for any other.
func (m *Model) fatalReason(e *providers.Error) string {
	provider, said := cmp.Or(m.Provider, "the provider"), scrub(e.Error(), m.Secrets)
	switch e.Kind {
	case providers.BadKey:
		return fmt.Sprintf("%s refused the key (%s): check %s, then go on with --mode resume", provider, said, cmp.Or(m.KeyEnv, "the key"))
	case providers.UnknownModel:
		return fmt.Sprintf("%s does not know the model (%s): check its id and base_url", provider, said)
	case providers.Quota:
		return fmt.Sprintf("the quota at %s is used up (%s): add credit or wait for it to renew, then go on with --mode resume", provider, said)
	}
	return ""
}

func (m *Model) unreachableReason(why string) string {
	server := scrub(cmp.Or(m.Host, "the server"), m.Secrets)
	return fmt.Sprintf("cannot reach %s (%s): start the server or check base_url, then go on with --mode resume", server, why)
}

// echo is the length of the shortest run of a secret's characters that gives a word away.
const echo = 8

var word = regexp.MustCompile(`[\w*+/=-]+(?:(?:\.+|…)[\w*+/=-]+)*`)

// scrub removes the secrets from text, and every word that shows part of one.
func scrub(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= echo {
			text = strings.ReplaceAll(text, secret, "REDACTED")
		}
		text = word.ReplaceAllStringFunc(text, func(w string) string {
			if w == secret || sharesRun(w, secret) || isMasked(w, secret) {
				return "REDACTED"
			}
			return w
		})
	}
	return text
}

func sharesRun(w, secret string) bool {
	for i := 0; i+echo <= len(w); i++ {
		if strings.Contains(secret, w[i:i+echo]) {
			return true
		}
	}
	return false
}

// isMasked recognises the likes of "ab...wxyz", and the last four characters on their own.
func isMasked(w, secret string) bool {
	return len(secret) >= echo && strings.HasSuffix(w, secret[len(secret)-4:]) && (len(w) == 4 || strings.ContainsAny(w, "*.…"))
}
