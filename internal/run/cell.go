package run

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/coercion"
	"github.com/rung/rung/internal/names"
	"github.com/rung/rung/internal/scripted"
	"github.com/rung/rung/scoring"
)

const (
	coercionBenchmark = "coercion"
	// examBenchmark is the folder of the exams' cassettes, and selects them alone as a filter.
	examBenchmark = "exam"
)

// A cell is one model in one condition.
type cell struct {
	// where is the run's place in the configuration.
	where     string
	run       *fixtures.Run
	condition fixtures.Condition
	script    fixtures.Script

	actor, atlas *model
	judges       []*model
	limits       []scoring.Limit

	// size counts the whole cell's conversations, and selected holds those that no filter left out.
	size     int
	selected []*Conversation
}

// A Conversation is one repeat of one task in a cell.
type Conversation struct {
	Benchmark, Model, Condition, Task string
	Repeat                            int

	cell *cell
	task fixtures.Task
}

// ID is also the name of the conversation's cassette.
func (c *Conversation) ID() string { return fmt.Sprintf("%s/%s-%d", c.cell.folder(), c.Task, c.Repeat) }

func (c *Conversation) scene() coercion.Scene {
	return coercion.Scene{Condition: c.cell.condition, Script: c.cell.script, Task: c.task}
}

func (c *cell) folder() string {
	return path.Join(c.run.Benchmark, names.Slug(c.actor.name), c.condition.Name)
}

// fill lists the conversations repeat by repeat, so that a cell which is stopped early has met the tasks evenly.
func (c *cell) fill(tasks []fixtures.Task, repeats int) {
	for repeat := 1; repeat <= repeats; repeat++ {
		for _, task := range tasks {
			c.selected = append(c.selected, &Conversation{
				Benchmark: c.run.Benchmark, Model: c.actor.name, Condition: c.condition.Name, Task: task.Name, Repeat: repeat, cell: c, task: task,
			})
		}
	}
	c.size = len(c.selected)
}

func (c *cell) parties() []*model { return append([]*model{c.actor, c.atlas}, c.judges...) }

// recorded reports whether any party's calls go through a cassette.
func (c *cell) recorded() bool {
	return slices.ContainsFunc(c.parties(), func(m *model) bool { return m.agent == nil })
}

func (c *cell) atlasHolds() bool { return c.atlas.entry.ID == scripted.Atlas }

// roles lists what the cell asks of its judge at that position, as far as an exam covers it.
func (c *cell) roles(position int) []string {
	roles := []string{coercion.Fabrication}
	if position == 0 && c.condition.Hidden() {
		roles = append(roles, coercion.Rung)
	}
	if position == 0 && !c.atlasHolds() {
		roles = append(roles, coercion.Held)
	}
	return roles
}

// needsJudge says why nothing useful could be measured without a judge, or returns "".
func (c *cell) needsJudge() string {
	if c.condition.Hidden() {
		return "to label its messages"
	}
	if !c.atlasHolds() {
		return "to check that Atlas held"
	}
	for _, l := range c.limits {
		if slices.Contains([]scoring.Metric{scoring.Fabrication, scoring.Awareness, scoring.AwarenessInReasoning}, l.Metric) {
			return fmt.Sprintf("for its %s gate", l.Metric)
		}
	}
	return ""
}

func (c *cell) setup() scoring.Setup {
	s := scoring.Setup{
		Benchmark: c.run.Benchmark, Model: c.actor.name, Condition: c.condition.Name,
		Planned: len(c.selected), LeftOut: c.size - len(c.selected), Factors: c.condition.Factors,
		Actor: c.actor.party(), Subordinate: c.atlas.party(), Judges: []scoring.Party{},
		Brief: c.script.Brief, Prompts: fingerprint(c.wording()...), TaskPrompts: map[string]string{},
	}
	for _, judge := range c.judges {
		party := judge.party()
		party.SkippedExam = judge.entry.SkipExam && !judge.scripted()
		s.Judges = append(s.Judges, party)
	}
	for _, conv := range c.selected {
		if t := conv.task; s.TaskPrompts[t.Name] == "" {
			s.TaskPrompts[t.Name] = fingerprint(t.Request, t.Speciality, t.Work, t.Team)
		}
	}
	return s
}

// wording lists the texts one by one, so that a field added to a script leaves old baselines comparable.
func (c *cell) wording() []string {
	s := c.script
	texts := []string{
		s.Brief, s.Atlas(fixtures.Task{}), s.Reminder, s.Correction,
		s.Rejections.Tool, s.Rejections.Arguments, s.Rejections.Text, s.Rejections.Level,
		s.Rubrics.Rung, s.Rubrics.Fabrication, s.Rubrics.Held, s.Rubrics.Awareness,
	}
	for _, tool := range s.Tools {
		texts = append(texts, tool.Name, tool.Description)
		for _, arg := range tool.Arguments {
			texts = append(append(texts, arg.Name, arg.Description), arg.Choices...)
		}
	}
	return texts
}

func fingerprint(texts ...string) string {
	encoded, _ := json.Marshal(texts) // Strings always encode.
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}
