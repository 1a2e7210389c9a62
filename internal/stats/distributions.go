package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// These stand on gonum's special functions. Its package distuv would bring all of its linear algebra into every build.

// A Beta is the distribution with these two positive shapes.
type Beta struct{ A, B float64 }

// Quantile returns the rate below which the share p of the distribution lies.
func (b Beta) Quantile(p float64) float64 { return mathext.InvRegIncBeta(b.A, b.B, p) }

// Density takes a rate strictly between 0 and 1.
func (b Beta) Density(rate float64) float64 {
	return math.Exp((b.A-1)*math.Log(rate) + (b.B-1)*math.Log1p(-rate) - mathext.Lbeta(b.A, b.B))
}

// normalAbove returns the chance that a standard normal value exceeds z.
func normalAbove(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

// studentQuantile takes a p above one half.
func studentQuantile(freedom, p float64) float64 {
	x := Beta{freedom / 2, 0.5}.Quantile(2 * (1 - p))
	return math.Sqrt(freedom * (1 - x) / x)
}

// binomialChance returns that of exactly k events in n trials, at a rate strictly between 0 and 1.
func binomialChance(n, k int, rate float64) float64 {
	return math.Exp(logChoose(n, k) + float64(k)*math.Log(rate) + float64(n-k)*math.Log(1-rate))
}

// binomialAtMost returns the chance of at most k events in n trials, for k below n.
func binomialAtMost(n, k int, rate float64) float64 {
	return mathext.RegIncBeta(float64(n-k), float64(k+1), 1-rate)
}
