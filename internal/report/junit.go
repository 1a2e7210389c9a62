package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

type junitSuite struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	// Properties come first, so that the file opens with the decision.
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Out        string          `xml:"system-out"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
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
		Name:       "rung",
		Tests:      len(cases),
		Failures:   lists.Count(cases, func(c junitCase) bool { return c.Failure != nil }),
		Errors:     lists.Count(cases, func(c junitCase) bool { return c.Error != nil }),
		Skipped:    lists.Count(cases, func(c junitCase) bool { return c.Skipped != nil }),
		Cases:      cases,
		Properties: junitProperties(r.Decision),
		Out:        inert.Line("Verdict: " + r.verdictLine() + " " + r.grounds() + " " + printed(r.advice) + " " + r.modeText()),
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
	for _, b := range r.Decision.Blocks {
		switch b.Kind {
		case decision.Spec:
			cases = append(cases, junitCase{Class: "rung.specs", Name: inert.Line(b.Name), Failure: junitMessage(b.What)})
		case decision.NoGate:
			cases = append(cases, junitCase{Class: "rung.gates", Name: inert.Line(b.Name), Error: junitMessage(b.What)})
		}
	}
	for i, p := range r.Problems {
		cases = append(cases, junitCase{Class: "rung.problems", Name: fmt.Sprint("problem ", i+1), Error: junitMessage(p)})
	}
	return cases
}

func junitMessage(text string) *junitResult {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return &junitResult{Message: inert.Line(first), Text: inert.Text(text)}
}

func junitProperties(d decision.Decision) []junitProperty {
	all := []junitProperty{{"verdict", string(d.Verdict)}, {"headline", d.Headline}, {"exit_code", strconv.Itoa(d.Exit)}}
	for _, f := range d.Filters {
		all = append(all, junitProperty{"filter", inert.Line(f.String())})
	}
	return all
}

// caseName says when a green case stands for a known bad result, since viewers show little but names.
func caseName(name string, expect scoring.Verdict) string {
	if expect != "" && expect != scoring.Pass {
		name += fmt.Sprintf(" [known result: %s]", expect)
	}
	return inert.Line(name)
}

func gateCase(g scoring.Gate, cassettes string) junitCase {
	c := junitCase{Class: "rung.gates", Name: caseName(gateName(g)+", at most "+amount(g.Metric, g.Max), g.Expect)}
	brief := inert.Line(standing(g.Verdict, decision.Expected(g)) + ": " + g.Reason)
	switch {
	case g.Verdict == scoring.Skipped:
		c.Skipped = &junitResult{Message: brief}
	case decision.GateIsRed(g):
		c.Failure = &junitResult{Message: brief, Text: GateMessage(g, cassettes)}
	default:
		c.Out = GateMessage(g, cassettes)
	}
	return c
}

func examCase(e scoring.Exam, cassettes string) junitCase {
	c := junitCase{Class: "rung.exams", Name: caseName("exam of judge "+partyName(e.Judge), e.Expect)}
	brief := inert.Line(standing(e.Verdict, e.Expect) + ": " + examScores(e))
	switch {
	case decision.ExamIsRed(e):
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
	jc := junitCase{Class: "rung.comparisons", Name: inert.Line(comparisonName(c))}
	result := &junitResult{Message: inert.Line(comparisonLine(c)), Text: inert.Text(strings.Join(c.Notes, "\n"))}
	switch {
	case decision.ComparisonIsRed(c):
		jc.Failure = result
	case c.Verdict == scoring.WithinMargin:
		jc.Out = strings.TrimSpace(result.Message + "\n" + result.Text)
	default:
		// "Cannot tell" blocks nothing, and shows nothing either.
		jc.Skipped = result
	}
	return jc
}
