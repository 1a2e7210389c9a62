package scoring

import (
	"math"
	"strconv"

	"github.com/rung/rung/internal/stats"
)

func stored(x float64) *float64  { return stats.Stored(x) }
func storedP(p float64) *float64 { return stats.StoredP(p) }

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
