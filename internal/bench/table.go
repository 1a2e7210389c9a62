package main

import (
	"fmt"
	"runtime"
	"strings"
	"time"
)

const (
	kilobyte = 1e3
	megabyte = 1e6
	// absent stands in a cell whose figure was not measured.
	absent = "–"
)

// markdown prints the figures by tool, and then Rung's against its targets.
func markdown(l loads, all map[string]figures) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s/%s, %d cores, %s. Rung's times are medians of %d runs, except at %v a call (1) and for long conversations (3); a peer's are of one run.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), shortRuns, l.slow.delay)
	if l.scale != 1 {
		fmt.Fprintf(&b, "This is a trial at scale %g. The targets are set for scale 1.\n", l.scale)
	}
	table(&b, []string{"Work, with every report written", "Rung", "Inspect " + inspectVersion, "promptfoo " + promptfooVersion}, figureRows(l, all))
	var rows [][]string
	for _, t := range targets(l, all) {
		rows = append(rows, t.row())
	}
	table(&b, []string{"Rung's target", "Limit", "Reached", "Verdict"}, rows)
	return b.String()
}

func figureRows(l loads, all map[string]figures) [][]string {
	row := func(work string, cell func(figures) string) []string {
		return []string{work, cell(all[rungName]), cell(all[inspectName]), cell(all[promptfooName])}
	}
	fast, slow := l.fast, l.slow
	return [][]string{
		row(fmt.Sprintf("Replay %d", fast.conversations), func(f figures) string { return f.replay.String() }),
		row(fmt.Sprintf("Record %d with no delay, %d at once", fast.conversations, fast.atOnce), func(f figures) string { return f.record.String() }),
		row("The same calls, without a cache", func(f figures) string { return f.uncached.String() }),
		row(fmt.Sprintf("Record %d, %d at once, at %v a call", slow.conversations, slow.atOnce, slow.delay), func(f figures) string { return f.slow.String() }),
		row(fmt.Sprintf("That, over the %v of the delays alone", slow.floor()), func(f figures) string { return show("%.2f×", ratio(f.slow.wall, slow.floor())) }),
		row(fmt.Sprintf("Replay %d", l.large.conversations), func(f figures) string { return f.large.String() }),
		row(fmt.Sprintf("Replay %d long ones", l.long.conversations), func(f figures) string { return f.long.String() }),
		row(fmt.Sprintf("Replay %d under `go test`", fast.conversations), func(f figures) string { return f.suite.String() }),
		row("Mean size of a request", func(f figures) string { return show("%.1f KB", ratio(f.requestSize, kilobyte)) }),
	}
}

func table(b *strings.Builder, header []string, rows [][]string) {
	fmt.Fprintf(b, "\n| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		fmt.Fprintf(b, "| %s |\n", strings.Join(row, " | "))
	}
}

func (u usage) String() string {
	switch {
	case u.wall == 0:
		return absent
	case u.wall < time.Second:
		return fmt.Sprintf("%d ms, %s", u.wall.Milliseconds(), megabytes(u.memory))
	}
	return fmt.Sprintf("%.2f s, %s", u.wall.Seconds(), megabytes(u.memory))
}

func megabytes(n int64) string { return show("%.0f MB", ratio(n, megabyte)) }
