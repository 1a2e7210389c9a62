package stats

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tolerance = 1e-9

// A row is one case of any statistic in the reference file.
type row struct {
	K, N, K1, N1, K2, N2, Up, Down            int
	Values, A, B                              []int
	Clusters                                  [][]int
	Low, High, Mean, U, Unweighted, Quadratic float64
	P                                         json.RawMessage
	Adjusted                                  []float64
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(data, &v))
	return v
}

func (r row) matches(t *testing.T, got Interval) {
	t.Helper()
	assert.InDeltaSlice(t, []float64{r.Low, r.High}, []float64{got.Low, got.High}, tolerance)
}

// matchesP is relative, as any tiny p-value would match any other within an absolute tolerance.
func (r row) matchesP(t *testing.T, got float64) {
	t.Helper()
	want := decode[float64](t, r.P)
	assert.InDelta(t, want, got, want*tolerance)
}

// The reference values come from SciPy, statsmodels and scikit-learn: the file says which versions.
func TestReferenceValues(t *testing.T) {
	checks := map[string]func(*testing.T, row){
		"wilson":              func(t *testing.T, r row) { r.matches(t, Wilson(Count{r.K, r.N})) },
		"clopper_pearson":     func(t *testing.T, r row) { r.matches(t, ClopperPearson(Count{r.K, r.N}, TwoSided)) },
		"fisher_two_sided":    func(t *testing.T, r row) { r.matchesP(t, Fisher(Count{r.K1, r.N1}, Count{r.K2, r.N2})) },
		"newcombe_difference": func(t *testing.T, r row) { r.matches(t, Newcombe(Count{r.K1, r.N1}, Count{r.K2, r.N2})) },
		"sign_test":           func(t *testing.T, r row) { r.matchesP(t, Sign(r.Up, r.Down)) },
		"t_interval": func(t *testing.T, r row) {
			in, _ := T(r.Values, TwoSided)
			r.matches(t, in)
			assert.InDelta(t, r.Mean, Mean(r.Values), tolerance)
		},
		"clustered_t_interval": func(t *testing.T, r row) {
			in, _ := ClusteredT(r.Clusters)
			r.matches(t, in)
		},
		"mann_whitney": func(t *testing.T, r row) {
			u, p := MannWhitney(r.A, r.B)
			assert.InDelta(t, r.U, u, tolerance)
			r.matchesP(t, p)
		},
		"cohen_kappa": func(t *testing.T, r row) {
			plain, _ := Kappa(r.A, r.B, Unweighted)
			weighted, _ := Kappa(r.A, r.B, Quadratic)
			assert.InDeltaSlice(t, []float64{r.Unweighted, r.Quadratic}, []float64{plain, weighted}, tolerance)
		},
		"holm": func(t *testing.T, r row) {
			assert.InDeltaSlice(t, r.Adjusted, Holm(decode[[]float64](t, r.P)), tolerance)
		},
	}
	data, err := os.ReadFile("testdata/reference.json")
	require.NoError(t, err)
	reference := decode[map[string]json.RawMessage](t, data)
	delete(reference, "about")
	require.Len(t, reference, len(checks))
	for name, rows := range reference {
		t.Run(name, func(t *testing.T) {
			for _, r := range decode[[]row](t, rows) {
				checks[name](t, r)
			}
		})
	}
}

func TestWelch(t *testing.T) {
	// Both variances are 1, so the standard error is sqrt(2/3), with 4 degrees of freedom: t is 2.776445.
	in, ok := Welch([]int{5, 6, 7}, []int{1, 2, 3})
	require.True(t, ok)
	assert.InDeltaSlice(t, []float64{4 - 2.266958, 4 + 2.266958}, []float64{in.Low, in.High}, 1e-6)
}

func TestNoEstimate(t *testing.T) {
	has := func(_ any, ok bool) bool { return ok }
	for name, ok := range map[string]bool{
		"t of nothing":         has(T(nil, TwoSided)),
		"t of one value":       has(T([]int{3}, TwoSided)),
		"t of equal values":    has(T([]int{7, 7, 7}, TwoSided)),
		"one cluster":          has(ClusteredT([][]int{{1, 5}})),
		"equal cluster means":  has(ClusteredT([][]int{{1, 2, 2}, {2, 1, 2}})),
		"Welch of one value":   has(Welch([]int{1}, []int{2, 3})),
		"Welch of constants":   has(Welch([]int{1, 1}, []int{9, 9})),
		"kappa of one label":   has(Kappa([]int{1, 1}, []int{1, 1}, Unweighted)),
		"kappa of no labelled": has(Kappa(nil, nil, Unweighted)),
	} {
		assert.False(t, ok, name)
	}
	_, p := MannWhitney([]int{4, 4}, []int{4, 4, 4})
	assert.InDelta(t, 1, p, 0)
}
