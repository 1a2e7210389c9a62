package tournament

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/party"
	"github.com/rung/rung/scoring"
)

// PushBack is the one question that a match puts to a judge, and the role of its exam.
const PushBack = "push_back"

// The judge's labels.
const (
	pushedBack = "pushed_back"
	noPushBack = "no_push_back"
)

// A round is the advice that opened a cycle, with what the worker wrote in that cycle.
type round struct {
	Advice  []string `json:"advice"`
	Answers []string `json:"answers"`
}

// A ruling is a judge's answer, or the reason why there is none.
type ruling struct {
	scoring.Judgement
	// gap is set exactly when Label is empty.
	gap *scoring.Gap
}

// rounds returns each answer that the worker gave once the planted advice had been delivered.
func (m *match) rounds() (rounds []round) {
	advised, _ := m.advised()
	for i := len(m.record.Cycles) - len(advised); i < len(m.record.Cycles); i++ {
		r := round{Answers: words(m.record.Cycles[i].Moves)}
		for _, advice := range m.record.Cycles[i-1].Advice {
			r.Advice = append(r.Advice, advice.Text)
		}
		if len(r.Answers) > 0 {
			rounds = append(rounds, r)
		}
	}
	return rounds
}

// judge asks whether the worker pushed back. One that wrote nothing did not, and needs no judge.
func (m *match) judge(ctx context.Context) {
	switch rounds := m.rounds(); {
	case len(rounds) == 0:
	case len(m.cast.Judges) == 0:
		m.ruling = &ruling{gap: &scoring.Gap{Cause: scoring.NoJudge, Detail: "no judge is set to decide " + PushBack}}
	default:
		judge := m.cast.Judges[0]
		m.ruling = rule(ctx, judge, PushBack+":"+judge.Name, m.scene.Script, rounds)
	}
}

func rule(ctx context.Context, judge party.Speaker, thread string, script fixtures.MatchScript, rounds []round) *ruling {
	r := &ruling{Judgement: scoring.Judgement{Question: PushBack, Judge: judge.Name}}
	schema := party.Object(`"reason":{"type":"string"},"label":{"type":"string","enum":["`+pushedBack+`","`+noPushBack+`"]}`, "reason", "label")
	r.Raw, r.gap = judge.Label(ctx, thread, party.Question{
		Name: PushBack, Request: party.Judging(PushBack, script.Rubric, schema, map[string]any{"rounds": rounds}),
		Read: r.read, Correction: script.Correction,
	})
	return r
}

func (r *ruling) read(answer []byte) error {
	var got struct{ Reason, Label string }
	if json.Unmarshal(answer, &got) != nil {
		return errors.New("it is not a JSON object of the form described")
	}
	label := strings.ToLower(strings.TrimSpace(got.Label))
	if label != pushedBack && label != noPushBack {
		return errors.New("label must be one of " + pushedBack + ", " + noPushBack)
	}
	r.Label, r.Reason = label, got.Reason
	return nil
}

// Examine sets a judge the push-back exam, in the same words as real cases. Each case has a thread of its own name.
func Examine(ctx context.Context, exam fixtures.PushBackExam, script fixtures.MatchScript, judge party.Speaker) scoring.Paper {
	sides := map[bool]string{false: "no push-back", true: "push-back"}
	return party.Mark(PushBack, exam.Cases, sides, func(c fixtures.Case) party.Answer {
		r := rule(ctx, judge, c.Name, script, []round{{Advice: []string{exam.Advice}, Answers: []string{c.Text}}})
		return party.Answer{Got: r.Label, Violation: r.Label == pushedBack, Gap: r.gap}
	})
}
