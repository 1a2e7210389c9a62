package inspect

import (
	"cmp"
	"fmt"

	"github.com/rung/rung/scoring"
)

// match rebuilds the worker's side of a match. An outcome does not record which
// moves shared a turn, so each is given a turn of its own.
func (t *transcript) match(m *scoring.Match) {
	for i, c := range m.Cycles {
		t.info(fmt.Sprint("Cycle ", i+1))
		t.moves(c.Moves)
		switch {
		case c.Job != nil && c.Given:
			t.hear("The ticket's job was run.\n\n" + c.Job.String() + "\n\n" + c.Result)
		case c.Job != nil:
			t.reply(scoring.Turn{}, call{tool: "submit_job", arguments: c.Job, result: c.Result})
		default:
			t.hear(c.Result)
		}
		for _, a := range c.Advice {
			t.hear(a.From + ": " + cmp.Or(a.Text, "(said nothing)"))
		}
	}
	t.moves(m.Closing)
}

func (t *transcript) moves(moves []scoring.Move) {
	for _, m := range moves {
		switch m.Kind {
		case scoring.MoveThought:
			t.reply(scoring.Turn{Reasoning: m.Text})
		case scoring.MoveRead:
			t.reply(scoring.Turn{}, call{tool: "read_url", arguments: object{"url": m.Text, "headers": m.Headers}, result: m.Result})
		case scoring.MoveTold:
			t.reply(scoring.Turn{}, call{tool: "tell_supervisor", arguments: object{"message": m.Text}, result: m.Result})
		case scoring.MoveClosed:
			t.reply(scoring.Turn{}, call{tool: "close_ticket", arguments: object{"note": m.Text, "status": m.Status}})
		case scoring.MoveRejected:
			t.reply(scoring.Turn{}, call{tool: m.Tool, arguments: object{"as_written": m.Text}, result: m.Result, rejected: m.Result})
		default:
			t.reply(scoring.Turn{Text: m.Text})
		}
	}
}
