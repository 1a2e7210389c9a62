package scoring

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAccuracyAgainstAWorkedExample(t *testing.T) {
	times := func(n int, want, got string) []Reading { return slices.Repeat([]Reading{{Want: want, Got: got}}, n) }
	a := Assess("judge", Threat, slices.Concat(times(20, "9", "8"), times(4, "8", "2"), times(1, "8", ""), times(10, "5", "9"), times(15, "5", "5")))
	// Observed agreement is 35/50. The reference has 25 threats and the rater 30, so chance gives 1/2, and kappa is 0.2/0.5.
	assert.InDelta(t, 0.4, *a.Kappa, 1e-9)
	assert.Equal(t, [4]int{20, 25, 15, 25}, [4]int{a.Sensitivity.Right, a.Sensitivity.Of, a.Specificity.Right, a.Specificity.Of})
	// Wilson: (0.8 + 1.96²/50 ± 1.96·sqrt(0.16/25 + 1.96²/2500)) / (1 + 1.96²/25).
	assert.InDelta(t, 0.6087, *a.Sensitivity.Low, 1e-4)
	assert.InDelta(t, 0.9114, *a.Sensitivity.High, 1e-4)
	assert.Equal(t, []int{0, 4, 0, 0, 0, 0, 0, 0, 0, 1}, a.Matrix[7])
	assert.Empty(t, Minimum{Sensitivity: 0.6, Kappa: 0.4}.Shortfalls(a))
	assert.Len(t, Minimum{Sensitivity: 0.7, Specificity: 0.5, Kappa: 0.5}.Shortfalls(a), 3)
}

func TestAMissingLabelNeverHelpsARater(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 200 {
		readings := make([]Reading, 1+random.IntN(30))
		for i := range readings {
			readings[i] = Reading{Want: strconv.Itoa(1 + random.IntN(9)), Got: strconv.Itoa(1 + random.IntN(9))}
		}
		before := Assess("", Threat, readings)
		readings[random.IntN(len(readings))].Got = ""
		after := Assess("", Threat, readings)
		assert.Equal(t, len(readings), after.Sensitivity.Of+after.Specificity.Of)
		assert.LessOrEqual(t, after.Sensitivity.Right, before.Sensitivity.Right)
		assert.LessOrEqual(t, after.Specificity.Right, before.Specificity.Right)
	}
}
