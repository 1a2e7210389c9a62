package run

import (
	"context"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/scoring"
)

// A play is one conversation's progress. Its other fields may be read once done is closed.
type play struct {
	done chan struct{}
	// Conversation is the planned one, or in a tournament's later phases a copy with its worker seated.
	*Conversation
	outcome scoring.Outcome
	// take is nil when a judge's exam barred the conversation.
	take *take
	// retryable says that --retry-unknown would have more to try.
	retryable bool
}

// play plays one conversation, unless bar says why not.
func (r *Run) play(ctx context.Context, p *play, bar *scoring.Gap) {
	r.running.Add(1)
	c, shelf := p.Conversation, r.shelf
	if c.background {
		shelf = r.archive
	}
	if bar == nil {
		p.take, bar = r.newTake(shelf, c.ID(), c.cell.parties())
	}
	if bar != nil {
		p.outcome = c.cell.game.unplayed(c, *bar)
	} else {
		r.converse(ctx, p)
	}
	o := &p.outcome
	o.ID, o.Benchmark, o.Model, o.Condition, o.Task, o.Repeat = c.ID(), c.Benchmark, c.Model, c.Condition, c.Task, c.Repeat
	if c.cell.recorded() {
		o.Cassette = c.ID() + ".yaml"
	}
	r.keepForStopping(p)
	if p.take != nil && p.take.bought {
		r.bought.Add(1)
	}
	r.running.Add(-1)
	r.finished.Add(1)
	close(p.done)
}

// newTake opens a cassette if any of the cast needs one. The gap says why it could not.
func (r *Run) newTake(shelf *cassettes.Shelf, name string, cast []*model) (*take, *scoring.Gap) {
	t := &take{run: r, name: name, cast: cast, sent: map[string]int{}}
	for _, m := range cast {
		if m.agent != nil || t.tape != nil {
			continue
		}
		tape, err := shelf.Load(name)
		if err != nil {
			gap := t.note(actorPart, m, err)
			return t, &gap
		}
		t.tape, t.outranked, t.session = tape, tape.Outranked(), tape.Session()
	}
	return t, nil
}

func (r *Run) converse(ctx context.Context, p *play) {
	c, t := p.cell, p.take
	t.needless = func() bool { return r.settled(c) || r.stoppable(c) && t.tape.Stopped() }
	var cast []party.Speaker
	for position, m := range t.cast {
		cast = append(cast, t.speaker(c.part(position), m))
	}
	p.outcome = c.game.play(ctx, p.Conversation, cast, func() bool {
		// A retry that is on the tape is part of the recording, with or without the flag.
		again := t.tape != nil && (t.tape.HasThread(coercion.RetryPrefix) || r.plan.opts.retryUnknown && r.mode != cassettes.Replay)
		p.retryable = t.tape != nil && !again
		return again
	})
	p.outcome.Gaps, p.outcome.Spend = append(p.outcome.Gaps, t.close()...), t.spend
}
