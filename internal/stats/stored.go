package stats

import (
	"math"
	"strconv"
)

// Stored rounds x to 10 decimals, far above the last bits in which processors differ.
// Verdicts are decided before it.
func Stored(x float64) *float64 {
	x = math.Round(x*1e10) / 1e10
	if x == 0 {
		x = 0 // not -0
	}
	return &x
}

// StoredP rounds a p-value to 9 significant digits, since it can be far below 1e-10.
func StoredP(p float64) *float64 {
	if p < 1e-300 {
		return new(float64) // subnormal numbers have fewer digits than that
	}
	p, _ = strconv.ParseFloat(strconv.FormatFloat(p, 'e', 8, 64), 64) // it parses what it formats
	return &p
}
