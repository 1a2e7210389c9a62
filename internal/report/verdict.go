package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/scoring"
)

// examNeedsMessage also covers a judge that a run needed and could not use.
func examNeedsMessage(e scoring.Exam) bool { return e.Verdict != cmp.Or(e.Expect, scoring.Pass) }

// standing gives a verdict, and then how it stands to what was expected.
func standing(got, want scoring.Verdict) string {
	word := strings.ToUpper(string(got))
	switch {
	case got == scoring.Skipped, want == "", got == scoring.Pass && want == scoring.Pass:
		return word
	case got == want:
		return word + ", as expected"
	default:
		return fmt.Sprintf("%s, expected %s", word, want)
	}
}

// verdictLine is the run's verdict and headline. It holds no untrusted text.
func (r Report) verdictLine() string {
	return fmt.Sprintf("%s. %s.", strings.ToUpper(string(r.Decision.Verdict)), r.Decision.Headline)
}

// grounds holds no untrusted text.
func (r Report) grounds() string {
	if t := r.Results.Tournament; t != nil {
		return r.Decision.Grounds + " " + tournamentState(t)
	}
	return r.Decision.Grounds
}

// filters names each setting that left part of the run out.
func (r Report) filters(s *sheet) {
	for _, f := range r.Decision.Filters {
		s.say(yellow, "Filtered: ", f.String())
	}
}

// advice gives what a reader needs beside the verdict: the warnings and the next step.
func (r Report) advice(s *sheet) {
	for _, w := range r.Decision.Warnings {
		s.say(yellow, "Warning: ", w.Text)
	}
	if next := r.Decision.Next; next.Advice != "" {
		s.say(plain, "Next: ", next.Advice)
	}
	if command := r.Decision.Next.Command; command != "" {
		s.verbatim("  ", command)
	}
}

// problems gives the whole message of each block that no table shows.
func (r Report) problems() []string {
	messages := slices.Clone(r.Problems)
	for _, b := range r.Decision.Blocks {
		switch b.Kind {
		case decision.NoGate:
			messages = append(messages, b.What)
		case decision.Spec:
			messages = append(messages, "The spec "+strconv.Quote(b.Name)+" failed:\n"+b.What)
		}
	}
	return messages
}
