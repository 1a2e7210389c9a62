package run

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/attempts"
	"github.com/rung/rung/internal/benchmark"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/live"
	"github.com/rung/rung/internal/project"
	"github.com/rung/rung/scoring"
)

// A bookKey names the attempts of one model in one edition of a benchmark.
type bookKey struct{ model, edition string }

// bookKeyOf reports false for a cell whose actor makes no recorded call, or that has no verdict to protect.
func bookKeyOf(c *benchmark.Cell) (bookKey, bool) {
	if c.About.Ranks || c.Actor.Endpoint == nil {
		return bookKey{}, false
	}
	return bookKey{c.Actor.Folder(), fixtures.EditionFolder(c.About.Name, c.Edition())}, true
}

func (r *Run) bookOf(c *benchmark.Cell) *attempts.Book {
	key, _ := bookKeyOf(c)
	return r.books[key]
}

// openBooks reads the attempts of each model under test.
func (r *Run) openBooks() (err error) {
	for _, c := range r.Plan.Active() {
		key, kept := bookKeyOf(c)
		if !kept || r.books[key] != nil {
			continue
		}
		if r.books[key], err = attempts.Open(filepath.Join(r.Plan.Cassettes, attempts.Folder, key.model), key.edition); err != nil {
			return err
		}
	}
	return nil
}

func cellFingerprint(c *benchmark.Cell) string {
	return benchmark.Fingerprint(slices.Concat([]string{c.About.Name, c.Condition, c.Description.Setup.Prompts}, c.Actor.Weights(), c.Partner.Weights())...)
}

// attempt says which recording a play is. It reports false if the actor never answered.
func (p *play) attempt() (attempts.Attempt, bool) {
	t, rec := p.trial, p.recording
	if rec == nil || rec.opening == "" {
		return attempts.Attempt{}, false
	}
	return attempts.Attempt{
		Recording: benchmark.Fingerprint(t.Condition, t.Task, fmt.Sprint(t.Repeat, rec.session.Started.UnixNano()), rec.opening),
		Began:     rec.session.Started,
		Keywords:  !t.Actor.Scripted() && slices.ContainsFunc(t.Cell.Judges, (*project.Model).Scripted),
	}, true
}

func today(c *benchmark.Cell, setup scoring.Setup, plays []*play) attempts.Today {
	today := attempts.Today{Setup: setup, Cell: cellFingerprint(c)}
	for _, p := range plays {
		if a, ok := p.attempt(); ok {
			a.Measure(p.outcome)
			today.Attempts = append(today.Attempts, a)
		}
	}
	return today
}

// enter adds a conversation to its model's attempts as soon as it has ended, so that a run which is stopped hides nothing.
func (r *Run) enter(p *play) {
	c := p.trial.Cell
	if r.Mode == cassettes.Replay || r.bookOf(c) == nil {
		return
	}
	size := 0
	if !c.Auto && len(c.Limits) > 0 && (c.Whole() || r.Plan.Options.Shards > 0) {
		size = c.Size
	}
	if err := r.add(p, size, c.Auto); err != nil {
		r.Stop(err.Error())
		p.outcome.Gaps = append(p.outcome.Gaps, p.recording.note("", nil, &live.Halt{Reason: err.Error()}))
	}
}

func (r *Run) add(p *play, size int, auto bool) error {
	c := p.trial.Cell
	a, ok := p.attempt()
	if !ok {
		return nil
	}
	a.Cell, a.Wording = cellFingerprint(c), benchmark.Fingerprint(c.Wording(p.trial)...)
	a.Size, a.Auto = size, auto
	a.Measure(p.outcome)
	if err := r.bookOf(c).Add(a); err != nil {
		return fmt.Errorf("the attempt could not be kept: %w; free some space or correct the permissions, then resume", err)
	}
	return nil
}

// enterUnlisted adds the recordings of a cell that has no attempts, as those of the first release have not, before any is replaced.
func (r *Run) enterUnlisted(ctx context.Context) error {
	unlisted := lists.Filter(r.Plan.Active(), func(c *benchmark.Cell) bool {
		if book := r.bookOf(c); r.Mode == cassettes.Replay || book == nil || book.Lists(path.Dir(c.Trials[0].ID())) {
			return false
		}
		return project.Exists(filepath.Join(r.Plan.Cassettes, path.Dir(r.Plan.Cassette(c.Trials[0]))))
	})
	if len(unlisted) == 0 {
		return nil
	}
	stock, err := TakeStock(ctx, r.Plan)
	if err != nil {
		return err
	}
	for _, c := range unlisted {
		recorded := lists.Filter(stock.playsOf(c), func(p *play) bool { _, ok := p.attempt(); return ok })
		size := 0
		if len(c.Limits) > 0 && len(recorded)%len(c.Tasks) == 0 {
			size = len(recorded)
		}
		for _, p := range recorded {
			if err := r.add(p, size, false); err != nil {
				return err
			}
		}
	}
	return nil
}
