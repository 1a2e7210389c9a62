package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/prose"
)

func (r *Run) notices() []string {
	var notices []string
	outranked := 0
	r.eachTake(func(_ string, t *take) {
		if t.outranked {
			outranked++
		}
	})
	if outranked > 0 {
		notices = append(notices, fmt.Sprintf("A later live run of %s got no answer, so the recordings before it were replayed. "+
			"Finish that run with `%s`, or give it up by deleting its .part files.",
			prose.Plural(outranked, "cassette"), r.plan.command(map[string]string{"mode": string(cassettes.Resume)})))
	}
	if o := r.plan.opts; r.mode == cassettes.Replay && (o.retryUnknown || o.stopEarly) {
		notices = append(notices, "--retry-unknown and --stop-early act only while recording; add --mode resume.")
	}
	if at := slices.IndexFunc(r.plan.active(), r.plan.shrunk); at >= 0 {
		notices = append(notices, r.plan.settings["repeats"].source+" is below the repeats that a gated run asks for, so its gates saw fewer conversations.")
	}
	if idle := r.plan.unrecorded(); len(idle) > 0 && len(r.plan.opts.models) == 0 {
		notices = append(notices, "Not recorded, as no run names them: "+strings.Join(idle, ", ")+".")
	}
	return notices
}

func (p *Plan) shrunk(c *cell) bool {
	configured := cmp.Or(c.run.Repeats, p.catalog.Benchmark(c.run.Benchmark).Release.Repeats)
	return len(c.limits) > 0 && p.opts.repeats > 0 && p.opts.repeats < *configured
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

// outdated counts the plays that were recorded before a live run of some of the others.
func outdated(plays []*play) int {
	var sessions []cassettes.Session
	var latest cassettes.Session
	for _, p := range plays {
		if t := p.take; t != nil && t.answered > 0 {
			s := t.session
			if sessions = append(sessions, s); s.Mode == cassettes.Live && s.Started.After(latest.Started) {
				latest = s
			}
		}
	}
	older := slices.DeleteFunc(sessions, func(s cassettes.Session) bool {
		sibling := s.Shard != "" && latest.Shard != "" && s.Shard != latest.Shard && latest.Started.Sub(s.Started) < shardWindow
		return sibling || !s.Started.Before(latest.Started)
	})
	return len(older)
}
