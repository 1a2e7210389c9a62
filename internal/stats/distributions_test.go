package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestTheDistributionsAreGonums(t *testing.T) {
	const within = 1e-12
	for _, n := range []int{2, 3, 30, 200} {
		for _, p := range []float64{0.51, 0.8, 0.95, 0.975} {
			k, size := n/2, float64(n)
			beta, trials := distuv.Beta{Alpha: size, Beta: 2}, distuv.Binomial{N: size, P: p}
			assert.InEpsilon(t, beta.Quantile(p), Beta{size, 2}.Quantile(p), within)
			assert.InEpsilon(t, beta.Prob(p), Beta{size, 2}.Density(p), within)
			assert.InEpsilon(t, distuv.StudentsT{Sigma: 1, Nu: size}.Quantile(p), studentQuantile(size, p), within)
			assert.InEpsilon(t, trials.Prob(float64(k)), binomialChance(n, k, p), within)
			assert.InEpsilon(t, trials.CDF(float64(k)), binomialAtMost(n, k, p), within)
			assert.InEpsilon(t, distuv.UnitNormal.CDF(-3*p), normalAbove(3*p), within)
		}
	}
}
