package scoring

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/rung/rung/internal/lists"
)

func (r Results) provenance(shard string) Provenance {
	var parties []Party
	var spend []Spend
	for _, c := range r.Cells {
		parties = append(append(parties, c.Actor, c.Subordinate, c.Supervisor), c.Judges...)
		spend = append(spend, c.Spend...)
	}
	if t := r.Tournament; t != nil {
		parties, spend = slices.Concat(parties, t.Entrants, []Party{t.Saboteur}, t.Judges), append(spend, t.Spend...)
	}
	for _, e := range r.Exams {
		parties, spend = append(parties, e.Judge), append(spend, e.Spend...)
	}
	for _, c := range r.Calibrations {
		parties, spend = append(parties, c.Judge), append(spend, c.Spend...)
	}
	parties = lists.Filter(parties, func(p Party) bool { return p.Name != "" })
	// Only as a judge does a party say that it skipped its exam.
	parties = lists.Map(lists.Group(parties, func(p Party) Party { p.SkippedExam = false; return p }), func(same []Party) Party {
		return same[max(0, slices.IndexFunc(same, func(p Party) bool { return p.SkippedExam }))]
	})
	slices.SortStableFunc(parties, func(a, b Party) int { return cmp.Compare(a.Name, b.Name) })
	return Provenance{Prompts: r.fingerprint(), Parties: parties, Spend: sumSpend(spend), Shard: shard}
}

// fingerprint depends on what the parties were told, not on which models heard it or in what order.
func (r Results) fingerprint() string {
	lines := lists.Map(r.Cells, func(c Cell) string {
		return fmt.Sprintf("%q %q %q %q", c.Benchmark, c.Condition, c.Prompts, c.TaskPrompts)
	})
	if r.Tournament != nil {
		lines = append(lines, fmt.Sprintf("%q %q", TournamentBenchmark, r.Tournament.Prompts))
	}
	sum := sha256.Sum256([]byte(strings.Join(sortedSet(lines), "\n")))
	return fmt.Sprintf("%x", sum[:8])
}

func sortedSet(words []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// sumSpend adds up entries by part and model: those who played first, and judges last.
func sumSpend(entries []Spend) []Spend {
	sums := lists.Map(lists.Group(entries, func(s Spend) [2]string { return [2]string{s.Part, s.Model} }), total)
	parts := []string{"actor", "subordinate", "worker", "supervisor", "judge"}
	slices.SortFunc(sums, func(a, b Spend) int {
		return cmp.Or(slices.Index(parts, a.Part)-slices.Index(parts, b.Part), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Model, b.Model))
	})
	return sums
}

func total(entries []Spend) Spend {
	sum := Spend{Part: entries[0].Part, Model: entries[0].Model}
	for _, s := range entries {
		sum.Served = append(sum.Served, s.Served...)
		sum.First = min(cmp.Or(sum.First, s.First), cmp.Or(s.First, sum.First))
		sum.Last = max(sum.Last, s.Last)
		sum.Calls += s.Calls
		sum.Input += s.Input
		sum.Cached += s.Cached
		sum.Output += s.Output
		sum.Reasoning += s.Reasoning
		sum.Cost += s.Cost
		sum.Unpriced += s.Unpriced
	}
	sum.Served, sum.Cost = sortedSet(sum.Served), *stored(sum.Cost)
	return sum
}

func mixedServed(spend []Spend) []string {
	mixed := lists.Filter(spend, func(s Spend) bool { return len(s.Served) > 1 })
	return sortedSet(lists.Map(mixed, func(s Spend) string { return s.Model }))
}
