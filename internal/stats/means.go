package stats

import (
	"math"
	"slices"
)

// Mean returns the average of at least one value. Whole numbers sum exactly, in any order.
func Mean(values []int) float64 { return float64(sum(values)) / float64(len(values)) }

func sum(values []int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}

// squaredError returns the variance of the mean of at least two values. It is exactly 0 when they are equal.
func squaredError(values []int) float64 {
	n, total, squares := len(values), sum(values), 0
	for _, v := range values {
		squares += v * v
	}
	return float64(n*squares-total*total) / (float64(n) * float64(n) * float64(n-1))
}

// around returns the t interval about centre, and whether it has any width.
func around(centre, variance, freedom, tail float64) (Interval, bool) {
	if variance == 0 {
		return Interval{centre, centre}, false
	}
	half := studentQuantile(freedom, 1-tail) * math.Sqrt(variance)
	return Interval{centre - half, centre + half}, true
}

// T returns the t bounds for a mean. It reports false for fewer than two values,
// and for equal values, whose bounds are the mean itself.
func T(values []int, tail float64) (Interval, bool) {
	if len(values) < 2 {
		return Interval{}, false
	}
	return around(Mean(values), squaredError(values), float64(len(values)-1), tail)
}

// ClusteredT returns the t interval from the CR1 standard error over clusters that are not empty.
// It reports false for fewer than two clusters, or equal cluster means.
func ClusteredT(clusters [][]int) (Interval, bool) {
	if len(clusters) < 2 {
		return Interval{}, false
	}
	all := slices.Concat(clusters...)
	total, n, g := sum(all), float64(len(all)), float64(len(clusters))
	squares := 0.0
	for _, c := range clusters {
		residual := float64(sum(c)*len(all)-total*len(c)) / n
		squares += residual * residual
	}
	return around(Mean(all), g/(g-1)*squares/(n*n), g-1, TwoSided)
}

// Welch returns the interval for a's mean less b's. It reports false when a side has
// fewer than two values, and when neither varies, where the bounds are the difference itself.
func Welch(a, b []int) (Interval, bool) {
	if len(a) < 2 || len(b) < 2 {
		return Interval{}, false
	}
	va, vb := squaredError(a), squaredError(b)
	freedom := (va + vb) * (va + vb) / (va*va/float64(len(a)-1) + vb*vb/float64(len(b)-1))
	return around(Mean(a)-Mean(b), va+vb, freedom, TwoSided)
}
