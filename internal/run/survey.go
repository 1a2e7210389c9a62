package run

import (
	"context"
	"slices"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/scoring"
)

// A survey is a replay made only to learn what is recorded. It writes nothing.
type survey struct{ *Run }

// A state is how a cassette stands.
type state int

const (
	recorded state = iota
	stale
	missing
	// unfinished covers an interrupted recording, a recorded error, an early stop and damage.
	unfinished
	// barred means that a judge failed its exam, so that a resume would buy nothing.
	barred
	states
)

func (p *Plan) survey(ctx context.Context) (survey, error) {
	r, err := p.newRun(cassettes.Replay)
	if err != nil {
		return survey{}, err
	}
	r.surveying = true
	r.playAll(ctx)
	return survey{r}, nil
}

func (t *take) state() state {
	switch {
	case t == nil:
		return barred
	case t.outranked:
		return unfinished
	case len(t.troubles) == 0:
		return recorded
	}
	if fault := t.troubles[0].fault; fault != nil && fault.Fault == cassettes.Missing {
		return missing
	} else if fault != nil && fault.Fault == cassettes.Stale {
		return stale
	}
	return unfinished
}

// owed lists the parties from whom a resume would buy: the judges alone if the conversation itself is recorded.
func (s survey) owed(t *take, retryable bool) []*model {
	switch state := t.state(); {
	case retryable && s.plan.opts.retryUnknown:
		return t.cast
	case state == recorded || state == barred:
		return nil
	case t.outranked || slices.ContainsFunc(t.troubles, func(tr trouble) bool {
		return tr.part != judgePart || tr.gap.Cause == scoring.StoppedEarly
	}):
		return t.cast
	}
	var judges []*model
	for _, tr := range t.troubles {
		judges = append(judges, tr.model)
	}
	return judges
}

// needed lists every party from whom a resume would buy.
func (s survey) needed() []*model {
	var all []*model
	for _, e := range s.exams {
		for _, p := range e.papers {
			all = append(all, s.owed(p.take, false)...)
		}
	}
	for _, t := range required(s.calibrations) {
		for _, batch := range t.batches {
			all = append(all, s.owed(batch.take, false)...)
		}
	}
	for _, c := range s.plan.conversations() {
		if p := s.plays[c]; !p.background {
			all = append(all, s.owed(p.take, p.retryable)...)
		}
	}
	return remote(all)
}
