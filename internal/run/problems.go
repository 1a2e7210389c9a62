package run

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/scoring"
)

// blocks reports whether a gap makes the run red by itself. An error that is only replayed acts through the gates.
func (r *Run) blocks(cause scoring.Cause) bool {
	return cause == scoring.BadCassette || cause == scoring.Halted || cause == scoring.ProviderError && r.mode != cassettes.Replay
}

// inCassettes puts the folder before a message that starts with a cassette's path.
func (p *Plan) inCassettes(message string) string {
	return filepath.ToSlash(p.Show(p.Cassettes)) + "/" + message
}

// mend gives the command that buys what a model lacks, or with no model what the whole selection lacks.
func (p *Plan) mend(model string) string {
	changes := map[string]string{"mode": string(cassettes.Resume)}
	if model != "" && p.opts.shards == 0 {
		changes["model"] = model
	}
	return "To record only what is lacking:\n  " + p.command(changes)
}

// eachTake visits the exams' takes, which belong to no model under test, then the conversations'.
func (r *Run) eachTake(visit func(model string, t *take)) {
	for _, e := range r.exams {
		for _, p := range e.papers {
			visit("", p.take)
		}
	}
	for _, c := range r.plan.Conversations() {
		if t := r.plays[c].take; t != nil {
			visit(c.Model, t)
		}
	}
}

// A kind is one way in which the takes of one model went wrong.
type kind struct {
	model string
	cause scoring.Cause
	fault cassettes.Fault
}

// problems gives one message for each kind, with its count, its first case and its remedy.
func (r *Run) problems() []string {
	var kinds []kind
	cases := map[kind][]string{}
	r.eachTake(func(model string, t *take) {
		at := slices.IndexFunc(t.troubles, func(tr trouble) bool { return r.blocks(tr.gap.Cause) })
		if at < 0 {
			return
		}
		tr := t.troubles[at]
		k, detail := kind{model: model, cause: tr.gap.Cause}, t.name+": "+tr.gap.Detail
		if tr.fault != nil {
			k.fault, detail = tr.fault.Fault, r.plan.inCassettes(tr.gap.Detail)
		}
		if k.cause == scoring.Halted {
			k.model, detail = "", tr.gap.Detail
		}
		if cases[k] == nil {
			kinds = append(kinds, k)
		}
		cases[k] = append(cases[k], detail)
	})
	problems := make([]string, len(kinds))
	for i, k := range kinds {
		problems[i] = r.describe(k, cases[k])
	}
	return problems
}

func (r *Run) describe(k kind, cases []string) string {
	whose := "the judges' exams"
	if k.model != "" {
		whose = k.model
	}
	switch k.cause {
	case scoring.Halted:
		var reasons []string
		for _, halt := range r.network.Halts() {
			reasons = append(reasons, halt.Error())
		}
		if reasons == nil {
			reasons = cases[:1]
		}
		return fmt.Sprintf("The run stopped with %s unfinished; all that was answered is kept.\n%s\n%s",
			plural(len(cases), "recording"), strings.Join(reasons, "\n"), r.plan.mend(""))
	case scoring.ProviderError:
		return fmt.Sprintf("A provider's error left %s of %s unfinished. The first:\n%s\n%s", plural(len(cases), "recording"), whose, cases[0], r.plan.mend(k.model))
	}
	remedy := r.plan.mend(k.model)
	switch k.fault {
	case cassettes.Unsupported:
		remedy = "Nothing in them was changed."
	case cassettes.Damaged:
		remedy = "Restore them from version control if you can. " + remedy
	}
	return fmt.Sprintf("%s of %s: %s. The first:\n%s\n%s", plural(len(cases), "cassette"), whose, k.fault, cases[0], remedy)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (r *Run) notices() []string {
	var notices []string
	outranked := 0
	r.eachTake(func(_ string, t *take) {
		if t.tape != nil && t.tape.Outranked() {
			outranked++
		}
	})
	if outranked > 0 {
		notices = append(notices, fmt.Sprintf("A later live run of %s finished nothing, so the recordings before it were replayed. "+
			"Finish that run with `%s`, or give it up by deleting its .part files.",
			plural(outranked, "cassette"), r.plan.command(map[string]string{"mode": string(cassettes.Resume)})))
	}
	if o := r.plan.opts; r.mode == cassettes.Replay && (o.retryUnknown || o.stopEarly) {
		notices = append(notices, "--retry-unknown and --stop-early act only while recording; add --mode resume.")
	}
	if idle := r.plan.unrecorded(); len(idle) > 0 && len(r.plan.opts.models) == 0 {
		notices = append(notices, "Not recorded, as no run names them: "+strings.Join(idle, ", ")+".")
	}
	return notices
}

// unrecorded lists the models that have an entry and take no part in any run.
func (p *Plan) unrecorded() []string {
	idle := maps.Clone(p.roster.entries)
	for _, c := range p.cells {
		for _, m := range c.parties() {
			delete(idle, m.name)
		}
	}
	for _, s := range p.sittings {
		delete(idle, s.judge.name)
	}
	return slices.Sorted(maps.Keys(idle))
}

// shardWindow is how far apart the shards of one run may start.
const shardWindow = 12 * time.Hour

// mixture warns of a cell of which a live run recorded only a part afresh.
func (r *Run) mixture(c *cell) string {
	var sessions []cassettes.Session
	var latest cassettes.Session
	for _, conv := range c.selected {
		if t := r.plays[conv].take; t != nil && t.tape != nil && t.answered > 0 {
			s := t.tape.Session()
			if sessions = append(sessions, s); s.Mode == cassettes.Live && s.Started.After(latest.Started) {
				latest = s
			}
		}
	}
	older := slices.DeleteFunc(sessions, func(s cassettes.Session) bool {
		sibling := s.Shard != "" && latest.Shard != "" && s.Shard != latest.Shard && latest.Started.Sub(s.Started) < shardWindow
		return sibling || !s.Started.Before(latest.Started)
	})
	if len(older) == 0 {
		return ""
	}
	return fmt.Sprintf("This cell mixes runs: %d of its conversations were recorded before the live run of %s. Record the whole cell live to mend it.",
		len(older), latest.Started.Format(time.RFC3339))
}
