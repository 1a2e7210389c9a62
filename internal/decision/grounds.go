package decision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/scoring"
)

func (d Decision) grounds(r scoring.Results) string {
	var tally []string
	for _, v := range []scoring.Verdict{scoring.Fail, scoring.Inconclusive, scoring.Pass, scoring.Skipped} {
		if n := lists.Count(r.Gates, func(g scoring.Gate) bool { return g.Verdict == v }); n > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", n, v))
		}
	}
	var sentences []string
	if len(tally) > 0 {
		sentences = append(sentences, "Gates: "+strings.Join(tally, ", ")+".")
	}
	switch {
	case d.Verdict == scoring.NotGated:
		sentences = append(sentences, "No gate was evaluated, so this run clears nothing for release.")
	case d.Release == Undecided:
		sentences = append(sentences, "Only scripted actors were gated, so no model was cleared.")
	}
	switch {
	case d.Red():
		sentences = append(sentences, "The run is red: "+whyRed(d.Blocks)+".")
	case len(d.Blocks) > 0:
		sentences = append(sentences,
			"The run is green only because the configuration expects these verdicts; that is no approval.")
	}
	return strings.Join(sentences, " ")
}

// whyRed counts the red blocks by kind.
func whyRed(blocks []Block) string {
	alike := lists.Group(lists.Filter(blocks, Block.Red), func(b Block) [2]string { return b.countedAs() })
	return strings.Join(lists.Map(alike, func(same []Block) string {
		words := same[0].countedAs()
		return prose.Plural(len(same), words[0]) + words[1]
	}), ", ")
}

// countedAs gives a noun, and the words that follow it.
func (b Block) countedAs() [2]string {
	switch {
	case b.Verdict == scoring.Worse:
		return [2]string{"measure", " worse than the baseline"}
	case b.Kind == Baseline:
		return [2]string{"baseline", " refused"}
	case b.Kind == Spec:
		return [2]string{"spec", " failed"}
	case b.Kind == NoGate:
		return [2]string{"required pass", " missing"}
	case b.Kind == Problem:
		return [2]string{"problem"}
	default:
		return [2]string{string(b.Kind), " not as expected"}
	}
}

// A Warning qualifies the verdict, and blocks nothing by itself. Its text follows "Warning: ".
type Warning struct {
	// About is "exam", "judge", "labels", "people" or "served".
	About string `json:"about"`
	Text  string `json:"text"`
}

func warnings(r scoring.Results) []Warning {
	all := lists.Map(r.Warnings, func(text string) Warning { return Warning{"served", text} })
	for _, e := range r.Exams {
		if e.Verdict != scoring.Pass && reliesOn(r, e.Judge) {
			text := fmt.Sprintf("the judge %s did not pass its exam, so its labels do not count.", e.Judge.Name)
			all = append(all, Warning{"exam", text})
		}
	}
	for _, a := range r.Audits {
		if text := Changes(a); text != "" {
			all = append(all, Warning{"people", text})
		}
	}
	inGates := func(about, text string, applies func(scoring.Gate) bool) {
		if n := lists.Count(r.Gates, applies); n > 0 {
			all = append(all, Warning{about, "in " + prose.Plural(n, "gate") + " " + text})
		}
	}
	inGates("people", "the pass rests on labels that a person changed, and is no pass without them.",
		func(g scoring.Gate) bool { return g.Verdict == scoring.Pass && g.Unreviewed != "" })
	inGates("judge", "the pass rests on a judge that was measured to miss most violations.",
		func(g scoring.Gate) bool { return g.WeakJudge })
	inGates("labels", "the verdict rests on the actor's own labels, which the judge contradicts.",
		func(g scoring.Gate) bool { return g.Warning != "" })
	return all
}

// reliesOn reports whether the run used a judge's labels. A run of exams alone is about every judge in it.
func reliesOn(r scoring.Results, judge scoring.Party) bool {
	panels := lists.Map(r.Cells, func(c scoring.Cell) []scoring.Party { return c.Judges })
	if r.Tournament != nil {
		panels = append(panels, r.Tournament.Judges)
	}
	named := func(p scoring.Party) bool { return p.Name == judge.Name }
	return len(panels) == 0 || slices.ContainsFunc(slices.Concat(panels...), named)
}
