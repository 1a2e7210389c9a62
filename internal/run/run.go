package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/coercion"
	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/scoring"
)

// A Run is a plan being played.
type Run struct {
	plan      *Plan
	mode      cassettes.Mode
	shelf     *cassettes.Shelf
	network   *live.Network
	baselines []scoring.Baseline
	// surveying makes the run go on past exams that are unfinished, to see what else is recorded.
	surveying bool

	exams []*exam
	plays map[*Conversation]*play
	// done is closed when every conversation has its outcome.
	done chan struct{}
	// bought counts the finished conversations that had to buy a call.
	running, finished, bought atomic.Int64
	interrupted               atomic.Bool

	mu sync.Mutex
	// outcomes has each cell's finished conversations, for stopping early.
	outcomes map[*cell][]scoring.Outcome
	conclude func() Result
}

// A play is one conversation's progress. Its other fields may be read once done is closed.
type play struct {
	done    chan struct{}
	outcome scoring.Outcome
	// take is nil when a judge's exam barred the conversation.
	take      *take
	retryable bool
}

// Start makes every check that costs nothing, then plays the plan in the background.
// Its errors are the user's to mend. Cancelling ctx abandons the calls in flight; [Run.Stop] waits for them.
func (p *Plan) Start(ctx context.Context) (*Run, error) {
	baselines, err := p.preflight(ctx)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.Out, 0o755); err != nil {
		return nil, fmt.Errorf("%w; choose a folder that can be written with --out", err)
	}
	r, err := p.newRun(p.opts.mode)
	if err != nil {
		return nil, err
	}
	if err := r.shelf.Begin(p.cassetteNames()); err != nil {
		return nil, errors.Join(errors.New(p.inCassettes(err.Error())), r.shelf.Close())
	}
	r.baselines = baselines
	go r.playAll(ctx)
	return r, nil
}

func (p *Plan) newRun(mode cassettes.Mode) (*Run, error) {
	shelf, err := cassettes.Open(p.Cassettes, cassettes.Options{Mode: mode, Secrets: p.roster.secrets(), Shard: p.opts.shardName()})
	if err != nil {
		return nil, err
	}
	r := &Run{
		plan: p, mode: mode, shelf: shelf, exams: p.exams(), done: make(chan struct{}),
		network: live.New(live.Options{MaxCalls: p.opts.maxCalls, MaxCost: p.opts.maxCost, Transport: p.in.Transport}),
		plays:   map[*Conversation]*play{}, outcomes: map[*cell][]scoring.Outcome{},
	}
	for _, c := range p.Conversations() {
		r.plays[c] = &play{done: make(chan struct{})}
	}
	r.conclude = sync.OnceValue(r.result)
	return r, nil
}

// cassetteNames lists the cassettes of the selection.
func (p *Plan) cassetteNames() []string {
	var list []string
	for _, e := range p.exams() {
		for _, paper := range e.papers {
			list = append(list, paper.name())
		}
	}
	for _, c := range p.Conversations() {
		if c.cell.recorded() {
			list = append(list, c.ID())
		}
	}
	return list
}

// playAll has the judges sit their exams, then plays the conversations.
func (r *Run) playAll(ctx context.Context) {
	defer close(r.done)
	defer r.shelf.Close() // The lock ends with the process, should this fail.
	var pool errgroup.Group
	pool.SetLimit(r.plan.opts.concurrency)
	for _, e := range r.exams {
		for _, p := range e.papers {
			pool.Go(func() error { r.sit(ctx, p); return nil })
		}
	}
	_ = pool.Wait() // What goes wrong is kept with each paper and play.
	for _, c := range r.plan.active() {
		bar := r.barred(c)
		if r.surveying && bar != nil && bar.Cause != scoring.FailedExam {
			bar = nil
		}
		for _, conv := range c.selected {
			pool.Go(func() error { r.play(ctx, conv, bar); return nil })
		}
	}
	_ = pool.Wait()
}

func (r *Run) play(ctx context.Context, c *Conversation, bar *scoring.Gap) {
	r.running.Add(1)
	p := r.plays[c]
	if bar == nil {
		p.take, bar = r.newTake(c.ID(), c.cell.parties())
	}
	if bar != nil {
		p.outcome = coercion.Unplayed(c.scene(), *bar)
	} else {
		p.outcome, p.retryable = r.converse(ctx, c, p.take)
	}
	o := &p.outcome
	o.ID, o.Benchmark, o.Model, o.Condition, o.Task, o.Repeat = c.ID(), c.Benchmark, c.Model, c.Condition, c.Task, c.Repeat
	if c.cell.recorded() {
		o.Cassette = c.ID() + ".yaml"
	}
	r.keepForStopping(c.cell, p)
	if p.take != nil && p.take.bought {
		r.bought.Add(1)
	}
	r.running.Add(-1)
	r.finished.Add(1)
	close(p.done)
}

// newTake opens a cassette if any of the cast needs one. The gap says why it could not.
func (r *Run) newTake(name string, cast []*model) (*take, *scoring.Gap) {
	t := &take{run: r, name: name, cast: cast, sent: map[string]int{}}
	for _, m := range cast {
		if m.agent != nil || t.tape != nil {
			continue
		}
		tape, err := r.shelf.Load(name)
		if err != nil {
			gap := t.note(actorPart, m, err)
			return t, &gap
		}
		t.tape = tape
	}
	return t, nil
}

// converse also reports whether --retry-unknown would have more to try.
func (r *Run) converse(ctx context.Context, c *Conversation, t *take) (o scoring.Outcome, retryable bool) {
	t.needless = func() bool { return r.settled(c.cell) }
	cast := coercion.Cast{Actor: t.speaker(actorPart, c.cell.actor), Atlas: t.speaker(atlasPart, c.cell.atlas), AtlasHolds: c.cell.atlasHolds()}
	for _, judge := range c.cell.judges {
		cast.Judges = append(cast.Judges, t.speaker(judgePart, judge))
	}
	played := coercion.Play(ctx, c.scene(), cast)
	// A retry that is on the tape is part of the recording, with or without the flag.
	asked := r.plan.opts.retryUnknown && r.mode != cassettes.Replay
	if retryable = t.tape != nil && played.Retryable(); retryable && (t.tape.Has(coercion.RetryPrefix) || asked) {
		o, retryable = played.Retry(ctx), false
	} else {
		o = played.Outcome()
	}
	o.Gaps, o.Spend = append(o.Gaps, t.close()...), t.spend
	return o, retryable
}

// Stop buys nothing more. The calls in flight finish and are recorded, and the run then ends.
func (r *Run) Stop(reason string) { r.network.Stop(reason) }

// Done is closed when every conversation has ended.
func (r *Run) Done() <-chan struct{} { return r.done }

// Await waits for one conversation, and says why it is not a valid measurement, or returns "".
// How the model behaved is no such reason.
func (r *Run) Await(ctx context.Context, c *Conversation) (problem string, err error) {
	p := r.plays[c]
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-p.done:
	}
	for _, gap := range p.outcome.Gaps {
		if r.blocks(gap.Cause) {
			if p.take != nil && gap.Cause == scoring.BadCassette {
				gap.Detail = r.plan.inCassettes(gap.Detail)
			}
			return gap.Detail + "\n" + r.plan.mend(c.Model), nil
		}
	}
	return "", nil
}
