// Package report prints a run's results: to the terminal, and to the files of
// the results folder. It computes no statistics.
//
// Whatever a model or a server wrote is untrusted, and so are names, which a
// saved file can carry. Each format shows such text and lets none of it act.
package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rung/rung/internal/atomicfile"
	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/report/page"
	"github.com/rung/rung/scoring"
)

const (
	resultsFile       = "results.json"
	conversationsFile = "conversations.jsonl"
)

// Saved is the Mode of a report that [Load] read.
const Saved = "saved results"

// A Report is all that there is to say about one run.
type Report struct {
	Results  scoring.Results
	Outcomes []scoring.Outcome
	// Mode is live, resume, replay or [Saved].
	Mode string
	// Cassettes is the folder to put before cassette paths in messages. It may be empty.
	Cassettes string
	// Problems say why the run is red apart from its gates. Each is a finished
	// message, and is not wrapped, so that the command in it can be copied.
	Problems []string
	// Notices are warnings that are no part of results.json. They are not wrapped either.
	Notices []string
	// Decision is what every output prints. Results already have its verdicts.
	Decision decision.Decision
}

// New decides on a scored run.
func New(results scoring.Results, outcomes []scoring.Outcome, facts decision.Facts) Report {
	d := decision.Decide(results, facts)
	return Report{
		Results: d.Stamp(results), Outcomes: outcomes, Decision: d, Problems: slices.Concat(facts.Problems, facts.Errors),
	}
}

type output struct {
	name   string
	render func(io.Writer) error
}

// outputs lists the files of a results folder, with the one that programs read first.
func (r Report) outputs() []output {
	return []output{
		{resultsFile, r.results}, {conversationsFile, r.conversations}, {"conversations.csv", r.csv},
		{"summary.md", r.summary}, {"junit.xml", r.junit},
		{"report.html", func(w io.Writer) error { return page.Render(w, r.Results, r.Decision, r.Outcomes, r.Mode) }},
	}
}

// Write puts every output file in dir, which it creates. Each file is replaced
// whole or not at all, and one that cannot be written does not stop the rest.
// results.json and conversations.jsonl do not depend on the mode, the folders or the notices.
func (r Report) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("results folder: %w (choose another with --out)", err)
	}
	outputs := r.outputs()
	errs := make([]error, len(outputs))
	var wg sync.WaitGroup
	for i, o := range outputs {
		wg.Go(func() { errs[i] = writeFile(dir, o.name, o.render) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func writeFile(dir, name string, render func(io.Writer) error) error {
	path := filepath.Join(dir, name)
	if err := atomicfile.Stream(path, render); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// AppendSummary adds the text of summary.md to the file at path, which other
// steps of a GitHub job may have written to.
func (r Report) AppendSummary(path string) error {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return fmt.Errorf("step summary: %w", err)
	}
	_, err = io.WriteString(f, "\n")
	return errors.Join(err, r.summary(f), f.Close())
}
