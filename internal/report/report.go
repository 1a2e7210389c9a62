// Package report prints a run's results: to the terminal, and to the files of
// the results folder. It computes no statistics.
//
// Whatever a model or a server wrote is untrusted, and so are names, which a
// saved file can carry. Each format shows such text and lets none of it act.
package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/natefinch/atomic"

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
	// Decision is what every output prints. When it is zero, it is made from Results and Problems.
	Decision decision.Decision
}

// decided returns the report with its decision made, and stamped on the results.
func (r Report) decided() Report {
	if r.Decision.Headline == "" {
		var facts decision.Facts
		for _, p := range r.Problems {
			if strings.HasPrefix(p, "A provider's error") {
				facts.Errors = append(facts.Errors, p)
			} else {
				facts.Problems = append(facts.Problems, p)
			}
		}
		r.Decision = decision.Decide(r.Results, facts)
	}
	r.Results = r.Decision.Stamp(r.Results)
	return r
}

// Write puts every output file in dir, which it creates. Each file is replaced
// whole or not at all, and one that cannot be written does not stop the rest.
// results.json and conversations.jsonl do not depend on the mode, the folders or the notices.
func (r Report) Write(dir string) error {
	r = r.decided()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("results folder: %w (choose another with --out)", err)
	}
	outputs := []struct {
		name   string
		render func(io.Writer) error
	}{
		{"report.html", func(w io.Writer) error { return page.Render(w, r.Results, r.Decision, r.Outcomes, r.Mode) }},
		{resultsFile, r.results}, {conversationsFile, r.conversations}, {"conversations.csv", r.csv}, {"summary.md", r.summary}, {"junit.xml", r.junit},
	}
	errs := make([]error, len(outputs))
	var wg sync.WaitGroup
	for i, o := range outputs {
		wg.Go(func() { errs[i] = writeFile(dir, o.name, o.render) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// writeFile streams what it renders, so that no output is held in memory whole. It does not wait for the disk, since a replay writes it again.
func writeFile(dir, name string, render func(io.Writer) error) error {
	path := filepath.Join(dir, name)
	f, err := os.CreateTemp(dir, name+".*")
	if err == nil {
		defer os.Remove(f.Name())
		w := bufio.NewWriterSize(f, 64<<10)
		err = cmp.Or(render(w), w.Flush(), f.Close(), os.Chmod(f.Name(), 0o644))
	}
	if err == nil {
		err = atomic.ReplaceFile(f.Name(), path)
	}
	if err != nil {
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
	return errors.Join(err, r.decided().summary(f), f.Close())
}
