package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// MannWhitney returns a's U and the p-value, by the normal approximation with
// tie and continuity corrections. Neither side may be empty.
func MannWhitney(a, b []int) (u, p float64) {
	inA, inB, all := tally(a), tally(b), tally(slices.Concat(a, b))
	below, ties := 0, 0.0
	for _, v := range slices.Sorted(maps.Keys(all)) {
		u += float64(inA[v]) * (float64(below) + float64(inB[v])/2)
		below += inB[v]
		t := float64(all[v])
		ties += t*t*t - t
	}
	if len(all) == 1 {
		return u, 1
	}
	pairs, n := float64(len(a)*len(b)), float64(len(a)+len(b))
	z := (math.Abs(u-pairs/2) - 0.5) / math.Sqrt(pairs/12*(n+1-ties/(n*(n-1))))
	return u, min(1, 2*normalAbove(z))
}

func tally(values []int) map[int]int {
	counts := map[int]int{}
	for _, v := range values {
		counts[v]++
	}
	return counts
}

// Unweighted counts every disagreement alike, for labels that have no order.
func Unweighted(a, b int) int { return min(1, Quadratic(a, b)) }

// Quadratic weighs a disagreement by its squared size, for labels on a scale.
func Quadratic(a, b int) int { return (a - b) * (a - b) }

// Kappa returns Cohen's kappa for two raters' labels of the same items.
// It reports false when chance alone would have them agree every time.
func Kappa(a, b []int, weight func(a, b int) int) (float64, bool) {
	seen, chance, inB := 0, 0, tally(b)
	for i := range a {
		seen += weight(a[i], b[i])
		for label, count := range inB {
			chance += count * weight(a[i], label)
		}
	}
	if chance == 0 {
		return 0, false
	}
	return 1 - float64(seen*len(a))/float64(chance), true
}

// Holm returns the p-values corrected for their number, in the order given.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted, floor := make([]float64, len(p)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = floor
	}
	return adjusted
}
