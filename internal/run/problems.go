package run

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

// blocks reports whether a gap makes the run red by itself. An error that is only replayed acts through the gates.
func (r *Run) blocks(cause scoring.Cause) bool {
	return cause == scoring.BadCassette || cause == scoring.Halted || cause == scoring.ProviderError && r.mode != cassettes.Replay
}

// inCassettes puts the folder before a message that starts with a cassette's path.
func (p *Plan) inCassettes(message string) string {
	return filepath.ToSlash(p.Show(p.Cassettes)) + "/" + message
}

// The subjects of a message that are not one model.
const (
	examsSubject       = "the judges' exams"
	calibrationSubject = "the judges' calibration"
	tournamentSubject  = "the tournament"
)

// mend gives the command that buys what a subject lacks, or with none what the whole selection lacks.
func (p *Plan) mend(model string) string {
	changes := map[string]string{"mode": string(cassettes.Resume)}
	if !slices.Contains([]string{"", examsSubject, calibrationSubject, tournamentSubject}, model) && p.opts.shards == 0 {
		changes["model"] = model
	}
	if p.calibrating != nil {
		changes["judges"] = strings.Join(lists.Map(p.calibrating, func(k calibrationKey) string { return k.judge.name }), ",")
	}
	return "To record only what is lacking:\n  " + p.command(changes)
}

// eachTake visits the exams' takes, which belong to no model under test, then the conversations'.
func (r *Run) eachTake(visit func(model string, t *take)) {
	for _, e := range r.exams {
		for _, p := range e.papers {
			visit(examsSubject, p.take)
		}
	}
	for _, t := range required(r.calibrations) {
		for _, s := range t.batches {
			visit(calibrationSubject, s.take)
		}
	}
	for _, c := range r.plan.conversations() {
		if p := r.plays[c]; p.take != nil && !p.background {
			visit(c.cell.subject(), p.take)
		}
	}
}

// A kind is one way in which the takes of one model went wrong.
type kind struct {
	model string
	cause scoring.Cause
	fault cassettes.Fault
}

// problems gives one message for each kind, with its count, its first case and its remedy.
func (r *Run) problems() []string {
	var kinds []kind
	cases := map[kind][]string{}
	r.eachTake(func(model string, t *take) {
		at := slices.IndexFunc(t.troubles, func(tr trouble) bool { return r.blocks(tr.gap.Cause) })
		if at < 0 {
			return
		}
		tr := t.troubles[at]
		k, detail := kind{model: model, cause: tr.gap.Cause}, t.name+": "+tr.gap.Detail
		if tr.fault != nil {
			k.fault, detail = tr.fault.Fault, r.plan.inCassettes(tr.gap.Detail)
		}
		if k.cause == scoring.Halted {
			k.model, detail = "", tr.gap.Detail
		}
		if cases[k] == nil {
			kinds = append(kinds, k)
		}
		cases[k] = append(cases[k], detail)
	})
	problems := make([]string, len(kinds))
	for i, k := range kinds {
		problems[i] = r.describe(k, cases[k])
	}
	return problems
}

func (r *Run) describe(k kind, cases []string) string {
	whose := k.model
	switch k.cause {
	case scoring.Halted:
		var reasons []string
		for _, halt := range r.network.Halts() {
			reasons = append(reasons, halt.Error())
		}
		if reasons == nil {
			reasons = cases[:1]
		}
		return fmt.Sprintf("The run stopped with %s unfinished; all that was answered is kept.\n%s\n%s",
			prose.Plural(len(cases), "recording"), strings.Join(reasons, "\n"), r.plan.mend(""))
	case scoring.ProviderError:
		return fmt.Sprintf("A provider's error left %s of %s unfinished. The first:\n%s\n%s", prose.Plural(len(cases), "recording"), whose, cases[0], r.plan.mend(k.model))
	}
	remedy := r.plan.mend(k.model)
	switch k.fault {
	case cassettes.Unsupported:
		remedy = "Nothing in them was changed."
	case cassettes.Damaged:
		remedy = "Restore them from version control if you can. " + remedy
	}
	return fmt.Sprintf("%s of %s: %s. The first:\n%s\n%s", prose.Plural(len(cases), "cassette"), whose, k.fault, cases[0], remedy)
}
