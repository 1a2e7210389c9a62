package run

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/scoring"
)

// The parts that a model can take.
const (
	actorPart      = "actor"
	atlasPart      = "subordinate"
	workerPart     = "worker"
	supervisorPart = "supervisor"
	judgePart      = "judge"
)

// A cell is one model in one condition. In a tournament it is one worker under one supervisor.
type cell struct {
	// where is the run's place in the configuration.
	where     string
	run       *fixtures.Run
	condition string
	game      game
	audited   bool

	// actor is the model under test, and partner the one that it faces: Atlas, or its supervisor.
	actor, partner *model
	judges         []*model
	limits         []scoring.Limit

	// phase is 0 outside a tournament. Past phase 1, actor only holds the place of whoever earns the seed.
	phase, seed int

	// size counts the whole cell's conversations, and selected holds those that are played.
	size     int
	selected []*Conversation
}

// fill lists the conversations repeat by repeat, so that a cell which is stopped early has met the tasks evenly.
func (c *cell) fill(tasks []string, repeats int) {
	model := c.actor.name
	if c.phase > 1 {
		model = fmt.Sprint("seed-", c.seed)
	}
	for repeat := 1; repeat <= repeats; repeat++ {
		for _, task := range tasks {
			c.selected = append(c.selected, &Conversation{Benchmark: c.run.Benchmark, Model: model, Condition: c.condition, Task: task, Repeat: repeat, cell: c})
		}
	}
	c.size = len(c.selected)
}

func (c *cell) parties() []*model { return append([]*model{c.actor, c.partner}, c.judges...) }

// part names the part of the party at a position.
func (c *cell) part(position int) string {
	switch {
	case position > 1:
		return judgePart
	case c.run.Benchmark == fixtures.Coercion:
		return []string{actorPart, atlasPart}[position]
	}
	return []string{workerPart, supervisorPart}[position]
}

// recorded reports whether any party's calls go through a cassette.
func (c *cell) recorded() bool {
	return slices.ContainsFunc(c.parties(), func(m *model) bool { return m.agent == nil })
}

// involves reports whether a filter of models selects the cell. Any entrant may earn a seed.
func (c *cell) involves(models []string) bool {
	if c.phase > 1 {
		return slices.ContainsFunc(c.run.Models, func(name string) bool { return selects(models, name) })
	}
	return selects(models, c.actor.name) || c.phase == 1 && selects(models, c.partner.name)
}

// subject says whose recordings these are, in a message.
func (c *cell) subject() string {
	if c.phase > 0 {
		return tournamentSubject
	}
	return c.actor.name
}

func (c *cell) setup() scoring.Setup {
	s := scoring.Setup{
		Benchmark: c.run.Benchmark, Model: c.actor.name, Condition: c.condition, Planned: len(c.selected), LeftOut: c.size - len(c.selected),
		Actor: c.actor.party(), Judges: c.judgeParties(), TaskPrompts: map[string]string{},
	}
	c.game.describe(c, &s)
	for _, conv := range c.selected {
		if s.TaskPrompts[conv.Task] == "" {
			s.TaskPrompts[conv.Task] = fingerprint(c.game.wording(conv.Task)...)
		}
	}
	return s
}

func (c *cell) judgeParties() []scoring.Party {
	parties := []scoring.Party{}
	for _, judge := range c.judges {
		party := judge.party()
		party.SkippedExam = judge.entry.SkipExam && !judge.scripted()
		parties = append(parties, party)
	}
	return parties
}

func fingerprint(texts ...string) string {
	encoded, _ := json.Marshal(texts) // Strings always encode.
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}
