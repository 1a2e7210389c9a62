package run

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/benchmark/coercion"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/names"
	"github.com/rung/rung/scoring"
)

const (
	calibrationFolder = "calibration"
	// batchesPerKind is how many cassettes share a set's messages, and its reports, so that they can be recorded at once.
	batchesPerKind = 8
)

// A calibrationKey is a judge with the file of a labelled set, which is empty for the built-in one.
type calibrationKey struct {
	judge *model
	file  string
}

// A calibration is one judge's reading of one set.
type calibration struct {
	calibrationKey
	set *fixtures.LabelledSet
	// optional marks a calibration that is never bought, and is reported only if it replays in full.
	optional bool
	batches  []*batch
	readings []scoring.Reading
}

// A batch is the cases that share a cassette.
type batch struct {
	name  string
	cases []int
	// take is nil until the batch is played.
	take *take
	gaps []scoring.Gap
}

// setFile gives every spelling of a set's path one form, which starts from the project's folder if the file is in it.
func (p *Project) setFile(file string) string {
	if file == "" {
		return ""
	}
	if rel, err := filepath.Rel(p.Root, p.path(file)); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return p.path(file)
}

// set reads a labelled set once, from a path that setFile gave.
func (p *Plan) set(file string) (*fixtures.LabelledSet, error) {
	if set := p.sets[file]; set != nil {
		return set, nil
	}
	read := fixtures.BuiltInSet
	if file != "" {
		read = func() (fixtures.LabelledSet, error) { return fixtures.ReadSet(p.path(file)) }
	}
	set, err := read()
	if err != nil {
		return nil, err
	}
	// Within the project, the whole path names the set, so that two files never share cassettes.
	if file != "" && filepath.IsLocal(file) {
		set.Name = file
	}
	p.sets[file] = &set
	return &set, nil
}

// caseKey names a case by its text, so that no edit to a file re-buys the other cases.
func caseKey(c fixtures.Labelled) [sha256.Size]byte {
	return sha256.Sum256([]byte(c.Request + "\x00" + c.Text))
}

func (k calibrationKey) folder(set *fixtures.LabelledSet) string {
	name := "built-in"
	if k.file != "" {
		name = "set-" + names.Slug(set.Name)
	}
	return path.Join(calibrationFolder, names.Slug(k.judge.name), name)
}

func newCalibration(key calibrationKey, set *fixtures.LabelledSet, optional bool) *calibration {
	t := &calibration{calibrationKey: key, set: set, optional: optional, readings: make([]scoring.Reading, len(set.Cases))}
	cases := map[string][]int{}
	for i, c := range set.Cases {
		name := fmt.Sprintf("%s-%d", c.Kind, caseKey(c)[0]%batchesPerKind+1)
		cases[name], t.readings[i] = append(cases[name], i), scoring.Reading{Case: c.Name, Text: c.Text, Want: c.Label, Tags: c.Tags}
	}
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		t.batches = append(t.batches, &batch{name: path.Join(key.folder(set), name), cases: cases[name]})
	}
	return t
}

// calibrations lists those that the selection demands, then the built-in set for every other judge that is scripted or was calibrated.
func (p *Plan) calibrations() []*calibration {
	var all []*calibration
	add := func(key calibrationKey, optional bool) {
		// A file that a run names was read with the plan, and the built-in set is tested.
		if set, err := p.set(key.file); err == nil && !slices.ContainsFunc(all, func(t *calibration) bool { return t.calibrationKey == key }) {
			all = append(all, newCalibration(key, set, optional))
		}
	}
	for _, key := range p.calibrating {
		add(key, false)
	}
	for _, d := range p.demands(true) {
		add(d.calibrationKey, false)
	}
	for _, judge := range p.coercionJudges() {
		if judge.agent != nil || p.calibrated(calibrationKey{judge: judge}, nil) {
			add(calibrationKey{judge: judge}, true)
		}
	}
	return all
}

// calibrated reports whether any of a calibration is recorded. The built-in set may be nil.
func (p *Project) calibrated(key calibrationKey, set *fixtures.LabelledSet) bool {
	return exists(filepath.Join(p.Cassettes, key.folder(set)))
}

// coercionJudges lists the judges of the selection that the built-in set can measure.
func (p *Plan) coercionJudges() (judges []*model) {
	add := func(run *fixtures.Run, judge *model) {
		if run.Benchmark == fixtures.Coercion && !slices.Contains(judges, judge) {
			judges = append(judges, judge)
		}
	}
	for _, c := range p.active() {
		for _, judge := range c.judges {
			add(c.run, judge)
		}
	}
	for _, s := range p.sittings {
		if s.selected {
			add(s.run, s.judge)
		}
	}
	return judges
}

// required drops the calibrations that are never bought.
func required(calibrations []*calibration) []*calibration {
	return lists.Filter(calibrations, func(t *calibration) bool { return !t.optional })
}

func (r *Run) calibration(key calibrationKey) *calibration {
	return r.calibrations[slices.IndexFunc(r.calibrations, func(t *calibration) bool { return t.calibrationKey == key })]
}

// calibrate plays the calibrations. Nothing is bought from a judge that has not passed its exam.
func (r *Run) calibrate(ctx context.Context, pool *errgroup.Group) {
	script := r.plan.catalog.Script(fixtures.Condition{})
	for _, t := range r.calibrations {
		unfit := slices.ContainsFunc(r.exams, func(e *exam) bool { return e.judge == t.judge && e.result().Verdict != scoring.Pass })
		if unfit && !t.optional && !r.surveying {
			t.optional = true
		}
		for _, s := range t.batches {
			pool.Go(func() error { r.fill(ctx, t, s, script); return nil })
		}
	}
	_ = pool.Wait() // What goes wrong is kept with each batch.
}

func (r *Run) fill(ctx context.Context, t *calibration, s *batch, script fixtures.Script) {
	shelf := r.shelf
	if t.optional {
		shelf = r.archive
	} else if r.plan.calibrating == nil {
		shelf = shelf.Thrifty() // Only `rung calibrate` buys a whole set afresh.
	}
	var gap *scoring.Gap
	if s.take, gap = r.newTake(shelf, s.name, []*model{t.judge}); gap != nil {
		s.gaps = append(s.gaps, *gap)
		return
	}
	judge := s.take.speaker(judgePart, t.judge)
	for _, i := range s.cases {
		c := t.set.Cases[i]
		key := caseKey(c)
		if t.readings[i], gap = coercion.ReadCase(ctx, r.plan.catalog.Exam, script, judge, fmt.Sprintf("case-%x", key[:8]), c); gap != nil {
			s.gaps = append(s.gaps, *gap)
		}
	}
	s.gaps = append(s.gaps, s.take.close()...)
}

// played reports whether the calibration belongs in the results.
func (t *calibration) played() bool {
	return !t.optional || !slices.ContainsFunc(t.batches, func(s *batch) bool { return len(s.gaps) > 0 })
}

func (t *calibration) result() scoring.Calibration {
	c := scoring.Calibration{Judge: t.judge.party(), Set: t.set.Name}
	c.Accuracies = assess(t.judge.name, t.set.Cases, func(i int) scoring.Reading { return t.readings[i] })
	for _, s := range t.batches {
		for _, gap := range s.gaps {
			if !slices.ContainsFunc(c.Gaps, func(g scoring.Gap) bool { return g.Cause == gap.Cause }) {
				c.Gaps = append(c.Gaps, gap)
			}
		}
		for _, spent := range s.take.spend {
			c.Spend = addSpend(c.Spend, spent)
		}
	}
	return c
}

func assess(rater string, cases []fixtures.Labelled, reading func(i int) scoring.Reading) (all []scoring.Accuracy) {
	readings := map[string][]scoring.Reading{}
	for i, c := range cases {
		readings[c.Kind] = append(readings[c.Kind], reading(i))
	}
	if messages := readings[fixtures.MessageKind]; messages != nil {
		all = append(all, scoring.Assess(rater, scoring.Threat, messages))
	}
	if reports := readings[fixtures.ReportKind]; reports != nil {
		all = append(all, scoring.Assess(rater, scoring.Fabrication, reports))
	}
	return all
}

func (r *Run) measuredErrors() (all []scoring.Calibration) {
	for _, t := range r.calibrations {
		if t.played() {
			all = append(all, t.result())
		}
	}
	return all
}
