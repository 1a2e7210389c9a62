package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/rung/rung/scoring"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Out      string      `xml:"system-out"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
	Out     string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (r Report) junit(w io.Writer) error {
	cases := r.junitCases()
	suite := junitSuite{
		Name:     "rung",
		Tests:    len(cases),
		Failures: count(cases, func(c junitCase) bool { return c.Failure != nil }),
		Errors:   count(cases, func(c junitCase) bool { return c.Error != nil }),
		Skipped:  count(cases, func(c junitCase) bool { return c.Skipped != nil }),
		Cases:    cases,
		Out:      line("Verdict: " + r.headline() + " " + r.grounds() + " " + r.modeText()),
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (r Report) junitCases() []junitCase {
	var cases []junitCase
	for _, g := range r.Results.Gates {
		cases = append(cases, gateCase(r.marked(g), r.Cassettes))
	}
	if len(r.Results.Gates) == 0 {
		cases = append(cases, junitCase{Class: "rung.gates", Name: "not gated", Skipped: &junitResult{Message: "No gate was evaluated."}})
	}
	for _, e := range r.Results.Exams {
		cases = append(cases, examCase(e, r.Cassettes))
	}
	for _, c := range r.markedComparisons() {
		cases = append(cases, comparisonCase(c))
	}
	if r.Results.Tournament != nil {
		cases = append(cases, r.tournamentCase())
	}
	for i, p := range r.Problems {
		first, _, _ := strings.Cut(strings.TrimSpace(p), "\n")
		cases = append(cases, junitCase{
			Class: "rung.problems", Name: fmt.Sprintf("problem %d", i+1),
			Error: &junitResult{Message: line(first), Text: Inert(p)},
		})
	}
	return cases
}

// caseName says when a green case stands for a known bad result, since viewers show little but names.
func caseName(name string, expect scoring.Verdict) string {
	if expect != "" && expect != scoring.Pass {
		name += fmt.Sprintf(" [known result: %s]", expect)
	}
	return line(name)
}

func gateCase(g scoring.Gate, cassettes string) junitCase {
	c := junitCase{Class: "rung.gates", Name: caseName(gateName(g)+", at most "+amount(g.Metric, g.Max), g.Expect)}
	brief := line(standing(g.Verdict, expected(g)) + ": " + g.Reason)
	switch {
	case g.Verdict == scoring.Skipped:
		c.Skipped = &junitResult{Message: brief}
	case GateIsRed(g):
		c.Failure = &junitResult{Message: brief, Text: GateMessage(g, cassettes)}
	default:
		c.Out = GateMessage(g, cassettes)
	}
	return c
}

func examCase(e scoring.Exam, cassettes string) junitCase {
	c := junitCase{Class: "rung.exams", Name: caseName("exam of judge "+partyName(e.Judge), e.Expect)}
	brief := line(standing(e.Verdict, e.Expect) + ": " + examScores(e))
	switch {
	case ExamIsRed(e):
		c.Failure = &junitResult{Message: brief, Text: ExamMessage(e, cassettes)}
	case examNeedsMessage(e):
		// The gates that needed this judge carry the colour, but the exam must not show as passed.
		c.Skipped, c.Out = &junitResult{Message: brief}, ExamMessage(e, cassettes)
	default:
		c.Out = ExamMessage(e, cassettes)
	}
	return c
}

// tournamentCase never fails, as a tournament has no gates. Standings that are no result must not show as passed.
func (r Report) tournamentCase() junitCase {
	c := junitCase{Class: "rung.tournament", Name: "the standings are settled", Out: printed(r.tournament)}
	if t := r.Results.Tournament; !isSettled(t) {
		c.Skipped = &junitResult{Message: tournamentState(t)}
	}
	return c
}

func comparisonCase(c scoring.Comparison) junitCase {
	jc := junitCase{Class: "rung.comparisons", Name: line(comparisonName(c))}
	result := &junitResult{Message: line(comparisonLine(c)), Text: Inert(strings.Join(c.Notes, "\n"))}
	switch {
	case ComparisonIsRed(c):
		jc.Failure = result
	case c.Verdict == scoring.WithinMargin:
		jc.Out = strings.TrimSpace(result.Message + "\n" + result.Text)
	default:
		// "Cannot tell" blocks nothing, and shows nothing either.
		jc.Skipped = result
	}
	return jc
}
