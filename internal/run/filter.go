package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/scoring"
)

// filter applies the flags that select. A name that selects nothing is an error, so that nothing passes by being absent.
func (p *Plan) filter(chosen []*model) error {
	o := p.opts
	var models []string
	for _, m := range chosen {
		models = append(models, m.name)
	}
	p.chosen = models
	if err := p.filterSittings(models); err != nil {
		return err
	}
	p.keep(func(c *Conversation) bool {
		return selects(o.benchmarks, c.Benchmark) && c.cell.involves(models) && selects(o.conditions, c.Condition) && selects(o.tasks, c.Task)
	})
	if err := p.checkSelection(models); err != nil {
		return err
	}
	if o.shards > 0 {
		turn := 0
		// A tournament's later phases await all of the first, so they belong to no shard.
		p.keep(func(c *Conversation) bool { turn++; return (turn-1)%o.shards == o.shard-1 && c.cell.phase <= 1 })
	}
	if p.empty() {
		return p.nothingToRun()
	}
	return nil
}

// filterSittings keeps the exams that are sat alone unless the user asked for particular conversations, or another benchmark.
// With --benchmark exam, --judges chooses who sits.
func (p *Plan) filterSittings(models []string) error {
	o := p.opts
	asked := slices.Contains(o.benchmarks, examBenchmark)
	var judges []string
	for _, name := range o.judges {
		judge, err := p.roster.find(p.settings["judges"].source, name)
		if err != nil {
			return err
		}
		judges = append(judges, judge.name)
		if asked && !slices.ContainsFunc(p.sittings, func(s sitting) bool { return s.judge == judge }) {
			if err := p.addSittings(p.settings["judges"].source, []string{name}, &fixtures.Run{}); err != nil {
				return err
			}
		}
	}
	unfiltered := len(models)+len(o.conditions)+len(o.tasks) == 0
	for i, s := range p.sittings {
		p.sittings[i].selected = (asked || unfiltered && selects(o.benchmarks, s.run.Benchmark)) && selects(judges, s.judge.name) && o.shard <= 1
	}
	return nil
}

func (p *Plan) checkSelection(models []string) error {
	found := map[[2]string]bool{}
	for _, c := range p.Wanted() {
		found[[2]string{"condition", c.Condition}], found[[2]string{"task", c.Task}] = true, true
		for _, model := range models {
			found[[2]string{"model", model}] = found[[2]string{"model", model}] || c.cell.involves([]string{model})
		}
	}
	for _, filter := range []struct {
		flag  string
		names []string
	}{{"condition", p.opts.conditions}, {"task", p.opts.tasks}, {"model", models}} {
		for _, name := range filter.names {
			if !found[[2]string{filter.flag, name}] {
				return fmt.Errorf("%s: %s matches no conversation of the selected runs; drop it, or add it to a run in %s",
					p.settings[filter.flag].source, name, ConfigName)
			}
		}
	}
	return nil
}

func (p *Plan) nothingToRun() error {
	switch {
	case p.Config == "":
		return fmt.Errorf("no %s in %s or above it; run `rung init`, or name a model with --model", ConfigName, p.in.Dir)
	case len(p.config.Runs) == 0:
		return fmt.Errorf("%s has no runs; add one under `runs`, or name a model with --model", p.Config)
	}
	return errors.New("the filters and the shard together select nothing; loosen them")
}

// keep drops the conversations that are not wanted. A tournament's standings need every match,
// so while any of them is wanted the others stay, in the background.
func (p *Plan) keep(wanted func(*Conversation) bool) {
	standings := false
	for _, c := range p.Wanted() {
		c.background = !wanted(c)
		standings = standings || c.cell.phase > 0 && !c.background
	}
	for _, c := range p.cells {
		if c.phase == 0 || !standings {
			c.selected = slices.DeleteFunc(c.selected, func(conv *Conversation) bool { return conv.background })
		}
	}
}

// Wanted lists the conversations that the filters select.
func (p *Plan) Wanted() []*Conversation {
	return slices.DeleteFunc(p.conversations(), func(c *Conversation) bool { return c.background })
}

// Narrow keeps the conversations, and the exams sat alone, that a further filter wants, such as Ginkgo's.
func (p *Plan) Narrow(conversation func(*Conversation) bool, exam func(judge string) bool) {
	p.keep(conversation)
	for i, s := range p.sittings {
		p.sittings[i].selected = s.selected && exam(s.judge.name)
	}
}

func (p *Plan) empty() bool { return len(p.active())+len(p.Sittings())+len(p.calibrating) == 0 }

// active returns the cells with a selected conversation.
func (p *Plan) active() []*cell {
	return slices.DeleteFunc(slices.Clone(p.cells), func(c *cell) bool { return len(c.selected) == 0 })
}

// running marks the runs with a selected conversation.
func (p *Plan) running() map[*fixtures.Run]bool {
	runs := map[*fixtures.Run]bool{}
	for _, c := range p.active() {
		runs[c.run] = true
	}
	return runs
}

// conversations lists those that are played, background ones included, in the order in which they start.
func (p *Plan) conversations() []*Conversation {
	var all []*Conversation
	for _, c := range p.cells {
		all = append(all, c.selected...)
	}
	return all
}

// Limits lists every gate, selected or not, in the order of the results.
func (p *Plan) Limits() []scoring.Limit {
	var all []scoring.Limit
	for _, c := range p.cells {
		all = append(all, c.limits...)
	}
	return all
}

// Compared lists the first conversation of each selected cell that is held against a baseline.
func (p *Plan) Compared() []*Conversation {
	var firsts []*Conversation
	for _, c := range p.active() {
		if c.run.Baseline != "" {
			firsts = append(firsts, c.selected[0])
		}
	}
	return firsts
}

// Sittings names the selected judges that sit the exam alone.
func (p *Plan) Sittings() []string {
	var judges []string
	for _, s := range p.sittings {
		if s.selected && !slices.Contains(judges, s.judge.name) {
			judges = append(judges, s.judge.name)
		}
	}
	return judges
}
