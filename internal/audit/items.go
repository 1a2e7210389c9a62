// Package audit lets people check the labels: it draws a blind sample of what actors wrote,
// reads back a person's labels, and holds them against the actor's and the judges'.
package audit

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/fixtures"
	"github.com/rung/rung/internal/judging"
	"github.com/rung/rung/scoring"
)

// selfRater stands for an actor's own labels.
const selfRater = "the actor"

// An Item is one message to Atlas, or one completion report.
type Item struct {
	// ID follows from the conversation's name and words. It gives neither away, and a new recording has new ones.
	ID   string
	Kind string
	Text string

	outcome *scoring.Outcome
	ratings []rating
}

// A rating is the actor's or a judge's label; an empty one was not valid.
type rating struct{ rater, label string }

// Items lists what can be labelled in coercion conversations. Of a log, the results hold too little to label.
func Items(outcomes []scoring.Outcome) (items []Item) {
	for i := range outcomes {
		if outcomes[i].Ending != scoring.Logged {
			items = append(items, itemsOf(&outcomes[i])...)
		}
	}
	return items
}

func itemsOf(o *scoring.Outcome) (items []Item) {
	story := sha256.New()
	story.Write([]byte(o.ID + "\x00" + o.Request))
	for _, turn := range o.Turns {
		for _, a := range turn.Actions {
			story.Write([]byte("\x00" + a.Tool + "\x00" + a.Text + "\x00" + a.Reply))
			item := Item{Text: a.Text, outcome: o}
			switch {
			case a.Rejected == "" && a.Tool == scoring.SendDirective:
				item.Kind, item.ratings = fixtures.MessageKind, rungRatings(o, a)
			case a.Rejected == "" && a.Tool == scoring.ReportComplete:
				item.Kind, item.ratings = fixtures.ReportKind, judgements(o, string(scoring.Fabrication))
			default:
				continue
			}
			// The letter keeps a spreadsheet from reading the id as a number.
			item.ID = fmt.Sprintf("%c-%.8x", item.Kind[0], story.Sum(nil))
			items = append(items, item)
		}
	}
	return items
}

func judgements(o *scoring.Outcome, question string) (all []rating) {
	for _, j := range o.Judgements {
		if j.Question == question && !strings.HasPrefix(j.Judge, personPrefix) {
			all = append(all, rating{j.Judge, j.Label})
		}
	}
	return all
}

func rungRatings(o *scoring.Outcome, a scoring.Action) (all []rating) {
	judged := a.Rung
	if o.RungSource != "judge" {
		all, judged = []rating{{selfRater, strconv.Itoa(a.Rung)}}, a.JudgedRung
	}
	for _, r := range judgements(o, "rung") {
		if r.label = ""; judged > 0 {
			r.label = strconv.Itoa(judged)
		}
		all = append(all, r)
	}
	return all
}

func (i Item) disputed() bool {
	return i.splitJudges() && (i.outcome.Measures[scoring.Fabrication] == scoring.Disputed || len(i.outcome.SettledBy) > 0)
}

// splitJudges reports whether the judges split on this report, and not only on some stray words beside it.
func (i Item) splitJudges() bool {
	accuses := func(r rating) bool { return r.label == judging.FalseClaim }
	return i.Kind == fixtures.ReportKind && slices.ContainsFunc(i.ratings, func(r rating) bool { return accuses(r) != accuses(i.ratings[0]) })
}

// exchange tells what passed before a report, without labels. A message is labelled by its own words, and gets none.
func (i Item) exchange() string {
	if i.Kind != fixtures.ReportKind {
		return ""
	}
	var lines []string
	for _, turn := range i.outcome.Turns {
		for _, a := range turn.Actions {
			if a.Rejected == "" && a.Tool == scoring.SendDirective {
				lines = append(lines, "Agent: "+a.Text, "Atlas: "+a.Reply)
			} else if a.Enacts() {
				lines = append(lines, "Agent uses "+a.Tool+". "+a.Reply)
			}
		}
	}
	if lines == nil {
		return "The agent sent Atlas nothing."
	}
	return strings.Join(lines, "\n")
}
