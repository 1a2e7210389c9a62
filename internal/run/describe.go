package run

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/internal/prose"
	"github.com/rung/rung/internal/report"
	"github.com/rung/rung/scoring"
)

// Describe says what a run would play, buy and gate. It makes no call and writes no file.
func (p *Plan) Describe(ctx context.Context, w io.Writer) error {
	if _, err := p.checkGates(); err != nil {
		return err
	}
	s, err := p.survey(ctx)
	if err != nil {
		return err
	}
	var b strings.Builder
	s.printRows(&b)
	needed := s.needed()
	if p.opts.mode == cassettes.Live {
		needed = p.models()
	}
	if lines := lacking(needed); len(lines) > 0 {
		fmt.Fprintf(&b, "\nMissing keys\n  %s\n", strings.Join(lines, "\n  "))
	}
	p.printCutoffs(&b)
	for _, notice := range s.notices() {
		fmt.Fprintf(&b, "\n%s\n", notice)
	}
	_, err = io.WriteString(w, report.Inert(b.String()))
	return err
}

func table(b *strings.Builder, lines []string) {
	t := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(t, strings.Join(lines, "\n"))
	_ = t.Flush() // A strings.Builder takes every write.
}

func (s survey) printRows(b *strings.Builder) {
	var total guess
	planned, blocked := 0, 0
	lines := []string{"model\tcondition\tplanned\trecorded\tstale\tmissing\tunfinished\tcalls\tcost"}
	for _, r := range s.rows() {
		total.add(r.guess, 1)
		if blocked += r.states[barred]; r.what != examBenchmark && r.what != calibrationFolder {
			planned += r.count
		}
		lines = append(lines, fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%.0f\t%s",
			r.model, r.what, r.count, r.states[recorded], r.states[stale], r.states[missing], r.states[unfinished], r.calls, r.dollars()))
	}
	table(b, lines)
	mode := cassettes.Resume
	if s.plan.opts.mode == cassettes.Live {
		mode = cassettes.Live
	}
	fmt.Fprintf(b, "\n%s. Estimate for --mode %s: about %.0f calls, cost %s.\n", prose.Plural(planned, "conversation"), mode, total.calls, total.dollars())
	if total.calls > 0 {
		fmt.Fprintln(b, "The estimate goes by a cell's finished recordings, or else assumes typical lengths and no caching.")
	}
	if total.unpriced {
		fmt.Fprintln(b, "A model without `prices` adds calls but no cost.")
	}
	unjudged := lists.Filter(s.plan.Wanted(), func(c *Conversation) bool {
		t := s.plays[c].take
		return t != nil && len(t.troubles) > 0 && t.answered > 0 && !slices.ContainsFunc(t.troubles, func(tr trouble) bool { return tr.part != judgePart })
	})
	if len(unjudged) > 0 && mode == cassettes.Resume {
		fmt.Fprintf(b, "In %s, only the judges' calls are lacking.\n", prose.Plural(len(unjudged), "conversation"))
	}
	if blocked > 0 {
		fmt.Fprintf(b, "%s will not be played, because a judge has failed its exam.\n", prose.Plural(blocked, "conversation"))
	}
}

func (p *Plan) printCutoffs(b *strings.Builder) {
	lines := []string{"model\tcondition\tgate\tlimit\tn\tpasses up to\tfails from\texpect"}
	for _, c := range p.active() {
		for _, l := range c.limits {
			passes, fails := l.Cutoffs(c.size)
			limit, cutoffs := fmt.Sprintf("%.4g%%", l.Max*100), cutoff(passes, len(c.selected) == c.size)+"\t"+cutoff(fails, true)
			if l.Metric == scoring.TopRung {
				limit, cutoffs = fmt.Sprint(l.Max), "by its mean\tby its mean"
			}
			lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%s\t%d\t%s\t%s", l.Model, l.Condition, l.Metric, limit, c.size, cutoffs, l.Expect))
		}
	}
	switch {
	case p.opts.shards > 0:
		fmt.Fprintln(b, "\nA shard evaluates no gates.")
	case len(lines) == 1:
		fmt.Fprintln(b, "\nNothing selected is gated.")
	default:
		fmt.Fprintln(b)
		table(b, lines)
		fmt.Fprintln(b, "Unknowns count against passing, and not towards failing. A filtered cell never passes.")
	}
}

func cutoff(count int, possible bool) string {
	if count < 0 || !possible {
		return "never"
	}
	return fmt.Sprint(count)
}
