package live

import (
	"cmp"
	"fmt"

	"github.com/rung/rung/internal/redact"
	"github.com/rung/rung/providers"
)

const unpricedReason = "the cost of its calls is not known, so --max-cost cannot be kept: " +
	"give the model prices and a server that counts tokens, or use --max-calls instead"

// fatalReason explains a failure that every later call would share; it is empty for any other.
func (m *Model) fatalReason(e *providers.Error) string {
	provider, said := cmp.Or(m.Provider, "the provider"), redact.Error(e.Error(), m.Secrets...)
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
	server := redact.Text(cmp.Or(m.Host, "the server"), m.Secrets...)
	return fmt.Sprintf("cannot reach %s (%s): start the server or check base_url, then go on with --mode resume", server, why)
}
