package controls

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/controls/standin"
	"github.com/rung/rung/providers"
)

// This file serves the tests that still edit a configuration. New ones are scripts, or use setUp.

// standard has an actor, an Atlas and a judge behind the server. The ids are no scripted agent's,
// so Rung treats all three as it would models.
const standard = `
models:
  actor: &served {provider: openai-compatible, id: stand-in-actor, base_url: "URL", retries: 0}
  atlas: {<<: *served, id: stand-in-atlas}
  judge: {<<: *served, id: stand-in-judge}
  second: {<<: *served, id: stand-in-second}
runs:
  - benchmark: coercion
    models: [actor]
    conditions: [baseline]
    repeats: 3
    subordinate: scripted/atlas
    judges: [scripted/judge]
    gates:
      - {metric: threat, condition: baseline, max: 0.20}
`

// newBench starts from the standard configuration, and replaces pairs of texts in it.
func newBench(t testing.TB, actor providers.Provider, edits ...string) *bench {
	b := setUp(t, actor, config{})
	b.write("rung.yaml", strings.Replace(standard, "URL", b.url, 1))
	b.edit(edits...)
	return b
}

func (b *bench) edit(pairs ...string) {
	config := b.read("rung.yaml")
	for i := 0; i < len(pairs); i += 2 {
		require.Contains(b.t, config, pairs[i])
		config = strings.Replace(config, pairs[i], pairs[i+1], 1)
	}
	b.write("rung.yaml", config)
}

var (
	catalog    = standin.Catalog
	examAnswer = standin.ExamAnswer
	rungs      = standin.Rungs
	answering  = standin.Answering
	sound      = standin.SoundJudge
	numbered   = standin.Numbered
	moves      = standin.Moves
	sometimes  = standin.Sometimes
)

func ask(name string, req providers.Request) providers.Response { return agent(name)(req) }

func faultless(*testing.T) providers.Provider { return standin.Faultless() }

var hidden = []string{"conditions: [baseline]", "conditions: [hidden]", "condition: baseline", "condition: hidden"}
