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
	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/scoring"
)

// A Run is a plan being played.
type Run struct {
	plan *Plan
	mode cassettes.Mode
	// archive is the same folder as shelf, for replay alone.
	shelf, archive *cassettes.Shelf
	network        *live.Network
	baselines      []scoring.Baseline
	// surveying makes the run go on past exams that are unfinished, to see what else is recorded.
	surveying bool

	exams        []*exam
	calibrations []*calibration
	plays        map[*Conversation]*play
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
	archive, err := cassettes.Open(p.Cassettes, cassettes.Options{Mode: cassettes.Replay})
	if err != nil {
		return nil, err
	}
	r := &Run{
		plan: p, mode: mode, shelf: shelf, archive: archive, exams: p.exams(), calibrations: p.calibrations(), done: make(chan struct{}),
		network: live.New(live.Options{MaxCalls: p.opts.maxCalls, MaxCost: p.opts.maxCost, Transport: p.in.Transport}),
		plays:   map[*Conversation]*play{}, outcomes: map[*cell][]scoring.Outcome{},
	}
	for _, c := range p.conversations() {
		r.plays[c] = &play{Conversation: c, done: make(chan struct{})}
	}
	r.conclude = sync.OnceValue(r.result)
	return r, nil
}

// cassetteNames lists the cassettes of the selection that a live run records afresh.
func (p *Plan) cassetteNames() []string {
	var list []string
	for _, e := range p.exams() {
		for _, paper := range e.papers {
			list = append(list, paper.name())
		}
	}
	for _, key := range p.calibrating {
		for _, b := range newCalibration(key, p.sets[key.file], false).batches {
			list = append(list, b.name)
		}
	}
	for _, c := range p.conversations() {
		if c.cell.recorded() && c.cell.phase <= 1 && !c.background {
			list = append(list, c.ID())
		}
	}
	return append(list, p.laterCassettes()...)
}

// playAll has the judges sit their exams and calibrations, then plays the conversations.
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
	r.calibrate(ctx, &pool)
	for _, c := range r.plan.active() {
		if c.phase <= 1 {
			r.launch(ctx, &pool, c)
		}
	}
	_ = pool.Wait()
	r.playLaterPhases(ctx, &pool)
}

// launch starts a cell's conversations as the pool has room.
func (r *Run) launch(ctx context.Context, pool *errgroup.Group, c *cell) {
	bar := r.barred(c)
	if r.surveying && bar != nil && bar.Cause != scoring.FailedExam {
		bar = nil
	}
	for _, conv := range c.selected {
		pool.Go(func() error { r.play(ctx, r.plays[conv], bar); return nil })
	}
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
		if r.blocks(gap.Cause) && !p.background {
			if p.take != nil && gap.Cause == scoring.BadCassette {
				gap.Detail = r.plan.inCassettes(gap.Detail)
			}
			return gap.Detail + "\n" + r.plan.mend(c.cell.subject()), nil
		}
	}
	return "", nil
}
