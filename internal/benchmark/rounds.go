package benchmark

import "github.com/rung/rung/scoring"

// Rounds is the part of a [Benchmark] that is the same wherever each model plays rounds of the tasks in each condition.
type Rounds struct{}

// Lay gives each actor a cell in each condition. describe fills in the cell's Partner and Description.
// Trials go round by round, so that a cell which is stopped early has met the tasks evenly.
func (Rounds) Lay(o Order, describe func(*Cell) error) ([]*Cell, error) {
	var cells []*Cell
	for _, actor := range o.Actors {
		for _, condition := range o.Run.Conditions {
			c := &Cell{Order: o, Actor: actor, Condition: condition, Size: o.Repeats * len(o.Tasks)}
			if err := describe(c); err != nil {
				return nil, err
			}
			for i := range c.Size {
				c.Trials = append(c.Trials, &Trial{
					Cell: c, Actor: actor, Partner: c.Partner, Condition: condition, Task: o.Tasks[i%len(o.Tasks)], Repeat: i/len(o.Tasks) + 1,
				})
			}
			cells = append(cells, c)
		}
	}
	return cells, nil
}

// Next chooses every trial at once.
func (Rounds) Next(_ *Cell, waiting []*Trial, _ []scoring.Outcome) []*Trial { return waiting }

// Enter adds the cell and its outcomes.
func (Rounds) Enter(in *scoring.Input, c *Cell, played Played) {
	setup := c.Setup()
	setup.Outdated = played.Outdated
	in.Cells = append(in.Cells, setup)
	in.Outcomes = append(in.Outcomes, played.Outcomes...)
}
