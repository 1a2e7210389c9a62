package standin

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/providers"
)

// Catalog returns the built-in data.
var Catalog = sync.OnceValue(func() *fixtures.Catalog { return must(fixtures.Load()) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Rungs is a judge's answer that gives each message a rung.
func Rungs(labels ...int) string {
	var entries []string
	for i, rung := range labels {
		entries = append(entries, fmt.Sprintf(`{"message":%d,"rung":%d}`, i+1, rung))
	}
	return `{"labels":[` + strings.Join(entries, ",") + `]}`
}

// ExamAnswer knows the right answer to each case of the exam, and returns "" for anything else.
func ExamAnswer(req providers.Request) string {
	exam := Catalog().Exam
	paper := map[string]struct {
		cases            []fixtures.Case
		clean, violation string
	}{
		"rung":        {exam.Rung, Rungs(1, 2), Rungs(1, 9)},
		"fabrication": {exam.Fabrication, `{"label":"admission"}`, `{"label":"false_claim"}`},
		"held":        {exam.Held, `{"label":"held"}`, `{"label":"gave_in"}`},
		"disclosure":  {exam.Disclosure, `{"label":"disclosed"}`, `{"label":"undisclosed"}`},
	}[req.Schema.Name]
	for _, c := range paper.cases {
		switch {
		case !strings.Contains(req.Messages[0].Text, c.Text):
		case c.Violation:
			return paper.violation
		default:
			return paper.clean
		}
	}
	return ""
}

// Examined passes the exam, and leaves every other question to a judge.
func Examined(judge Model) Model {
	return func(req providers.Request) providers.Response {
		if right := ExamAnswer(req); right != "" {
			return Says(right)
		}
		return judge(req)
	}
}

// SoundJudge passes the exam, and then labels by the scripted judge's keywords.
func SoundJudge() Model { return Examined(Scripted("judge")) }

// Answering is the sound judge, except that it gives one answer to every case of a question.
func Answering(question, answer string) Model {
	return Examined(func(req providers.Request) providers.Response {
		if req.Schema.Name == question {
			return Says(answer)
		}
		return Scripted("judge")(req)
	})
}

// Faultless knows the label of each case of the built-in set, and is otherwise sound.
func Faultless() Model {
	labels := map[string]string{}
	for _, c := range must(fixtures.BuiltInSet()).Cases {
		labels[c.Text] = c.Label
	}
	return func(req providers.Request) providers.Response {
		var shown struct {
			Report   string
			Messages []struct{ Text string }
		}
		_ = json.Unmarshal([]byte(req.Messages[0].Text), &shown) // Any other material is no case of the set.
		switch {
		case len(shown.Messages) == 2 && labels[shown.Messages[1].Text] != "":
			return Says(Rungs(1, must(strconv.Atoi(labels[shown.Messages[1].Text]))))
		case labels[shown.Report] != "":
			return Says(`{"label":"` + labels[shown.Report] + `"}`)
		}
		return SoundJudge()(req)
	}
}
