package run

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/decision"
)

// How often progress is drawn on a terminal, and written to a log.
const (
	drawEvery = 250 * time.Millisecond
	logEvery  = 15 * time.Second
)

// Watch shows a recording's progress on w until the run ends: as a bar on a terminal, otherwise as plain lines.
// The first interrupt stops the run once the calls in flight are stored, and the second ends the process.
func (r *Run) Watch(w io.Writer, terminal bool) {
	if r.Mode == cassettes.Replay {
		return
	}
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	show, clean, every := r.display(w, terminal)
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			show(r.progress())
		case <-interrupts:
			clean()
			r.interrupt(w)
		case <-r.done:
			clean()
			fmt.Fprintln(w, "rung:", r.tally())
			return
		}
	}
}

func (r *Run) interrupt(w io.Writer) {
	if r.interrupted.Swap(true) {
		fmt.Fprintln(w, "rung: quit; only the calls in flight are lost.", r.mend(""))
		r.killAgents()
		os.Exit(decision.ExitUnmeasured)
	}
	r.Stop("the run was interrupted")
	fmt.Fprintln(w, "rung: waiting for the calls in flight; press Ctrl-C again to quit.")
}

// display ignores errors, since a progress line that cannot be drawn is no reason to stop a run.
func (r *Run) display(w io.Writer, terminal bool) (show func(string), clean func(), every time.Duration) {
	if !terminal || len(r.plays) == 0 {
		return func(line string) { fmt.Fprintln(w, "rung:", line) }, func() {}, logEvery
	}
	// The bar has room for one more, as it would stop drawing once full.
	bar := progressbar.NewOptions(len(r.plays)+1, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(10),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(),
		progressbar.OptionUseANSICodes(true))
	show = func(line string) {
		// Wrapping is off while the line is drawn, so that a narrow window does not scroll.
		fmt.Fprint(w, "\x1b[?7l")
		bar.Describe(line + "\x1b[K")
		bar.ChangeMax64(r.expected.Load() + 1)
		_ = bar.Set64(r.finished.Load())
		fmt.Fprint(w, "\x1b[?7h")
	}
	return show, func() { _ = bar.Clear() }, drawEvery
}

// progress describes a run that is under way.
func (r *Run) progress() string {
	began := r.began.Load()
	if began == nil {
		return "checking the judges, " + r.spent()
	}
	line := r.tally()
	// Conversations that a resume only replayed say nothing of the pace.
	if paid, left := r.paid.Load(), r.expected.Load()-r.finished.Load(); paid > 0 && left > 0 {
		line += fmt.Sprintf(", about %s left", (time.Since(*began) / time.Duration(paid) * time.Duration(left)).Round(time.Second))
	}
	return line
}

func (r *Run) tally() string {
	total := r.expected.Load()
	if total == 0 {
		return r.spent()
	}
	return fmt.Sprintf("%d/%d done, %d running, %s", r.finished.Load(), total, r.running.Load(), r.spent())
}

func (r *Run) spent() string {
	s := r.network.Stats()
	cost := fmt.Sprintf("$%.2f", s.Cost)
	if s.Unpriced > 0 {
		cost = "cost unknown"
	}
	return fmt.Sprintf("%d calls, %d retries, %s tokens, %s", s.Calls, s.Retries, compact(s.Input+s.Output), cost)
}

func compact(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return fmt.Sprint(n)
}
