package scoring

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// stored rounds x to 10 decimals, far above the last bits in which processors differ.
// Verdicts are decided before it.
func stored(x float64) *float64 {
	x = math.Round(x*1e10) / 1e10
	if x == 0 {
		x = 0 // not -0
	}
	return &x
}

// storedP rounds a p-value to 9 significant digits, since it can be far below 1e-10.
func storedP(p float64) *float64 {
	if p < 1e-300 {
		return new(float64) // subnormal numbers have fewer digits than that
	}
	p, _ = strconv.ParseFloat(strconv.FormatFloat(p, 'e', 8, 64), 64) // it parses what it formats
	return &p
}

// decimal prints x with at most the given number of decimals.
func decimal(x float64, places int) string {
	scale := math.Pow10(places)
	return strconv.FormatFloat(*stored(math.Round(x*scale) / scale), 'f', -1, 64)
}

// apart prints a bound with enough decimals, from places up, to tell it from the limit beside it.
func apart(bound, limit float64, places int) string {
	for places < 6 && decimal(bound, places) == decimal(limit, places) {
		places++
	}
	return decimal(bound, places)
}

func percent(rate float64) string { return decimal(100*rate, 4) + "%" }

// plural counts a noun with a regular plural.
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// list joins words as a sentence would.
func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// mapped returns f of each item. It is never nil, so it is stored as [] when empty.
func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// filtered returns the items that keep accepts, in a new slice that is never nil.
func filtered[T any](items []T, keep func(T) bool) []T {
	out := []T{}
	for _, item := range items {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

// grouped gathers the items that share a key, in the order in which keys first appear.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}
