package main

import (
	"cmp"
	"fmt"
	"math"
	"time"
)

// A target is a bound on one of Rung's figures.
type target struct {
	name string
	// value is NaN when a figure that it rests on was not measured.
	value  float64
	bound  bound
	limit  float64
	format string
}

type bound string

const (
	atLeast bound = "at least"
	atMost  bound = "at most"
	under   bound = "under"
)

// targets holds Rung against the better peer only when both were measured, since the absent one may be it.
func targets(l loads, all map[string]figures) []target {
	r, i, p := all[rungName], all[inspectName], all[promptfooName]
	return []target{
		{"Replay: speed over Inspect's", ratio(i.replay.wall, r.replay.wall), atLeast, 100, "%.1f×"},
		{"Replay: speed over promptfoo's", ratio(p.replay.wall, r.replay.wall), atLeast, 20, "%.1f×"},
		{"Replay: peak memory over the lighter peer's", ratio(r.replay.memory, min(i.replay.memory, p.replay.memory)), atMost, 0.25, "%.3f×"},
		{"Record with no delay: speed over the faster peer's", ratio(min(i.record.wall, p.record.wall), r.record.wall), atLeast, 10, "%.1f×"},
		{"Record with no delay: speed over promptfoo's without a cache", ratio(p.uncached.wall, r.record.wall), atLeast, 10, "%.1f×"},
		{"Record with delays: time over the delays alone", ratio(r.slow.wall, l.slow.floor()), atMost, 1.1, "%.3f×"},
		{fmt.Sprintf("Replay %d: time over that of %d", l.large.conversations, l.fast.conversations), cmp.Or(r.growth, math.NaN()), atMost, 11, "%.2f×"},
		{fmt.Sprintf("Replay %d: peak memory", l.large.conversations), ratio(r.large.memory, megabyte), atMost, 200, "%.0f MB"},
		{"Long conversations: peak memory", ratio(r.long.memory, megabyte), atMost, 200, "%.0f MB"},
		{"Long conversations: report.html", ratio(r.longPageSize, megabyte), under, 25, "%.1f MB"},
		{"Largest cassette", ratio(r.cassetteSize, kilobyte), under, 50, "%.1f KB"},
		{"Replay: time that `go test` adds", ratio(r.suite.wall, time.Second) - r.replay.wall.Seconds(), atMost, 1, "%.2f s"},
	}
}

func (t target) row() []string {
	return []string{t.name, string(t.bound) + " " + show(t.format, t.limit), show(t.format, t.value), t.verdict()}
}

func (t target) verdict() string {
	switch {
	case math.IsNaN(t.value):
		return "not measured"
	case t.bound == atLeast && t.value >= t.limit, t.bound == atMost && t.value <= t.limit, t.bound == under && t.value < t.limit:
		return "met"
	}
	return "**missed**"
}

// ratio is NaN when either figure is zero, which means that it was not measured.
func ratio[T ~int64](a, b T) float64 {
	if a == 0 || b == 0 {
		return math.NaN()
	}
	return float64(a) / float64(b)
}

func show(format string, value float64) string {
	if math.IsNaN(value) {
		return absent
	}
	return fmt.Sprintf(format, value)
}
