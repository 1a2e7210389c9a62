package stats

// Odds say how a gate ends for a model with some true rate, when every conversation is measured
// and the tasks do not differ. They are exact. What is left of Pass and Fail is inconclusive.
type Odds struct {
	Pass, Fail float64
	// Conversations is the mean number played.
	Conversations float64
}

// FixedOdds are those of a gate on n conversations.
func FixedOdds(limit float64, n int, rate float64) Odds {
	odds := Odds{Conversations: float64(n)}
	for k, chance := range binomial(n, rate) {
		switch bounds := ClopperPearson(Count{k, n}, OneSided); {
		case bounds.Low > limit:
			odds.Fail += chance
		case bounds.High <= limit:
			odds.Pass += chance
		}
	}
	return odds
}

// RunningOdds are those of a gate that is looked at after each round of the tasks, for at most so many rounds.
func RunningOdds(limit float64, tasks, rounds int, rate float64) Odds {
	const negligible = 1e-15
	var odds Odds
	round := binomial(tasks, rate)
	// open holds, for each count of violations, the chance of reaching it with the gate unsettled.
	open := []float64{1}
	for n := tasks; n <= tasks*rounds && tasks > 0; n += tasks {
		next := make([]float64, n+1)
		for k, before := range open {
			if before < negligible {
				continue
			}
			odds.Conversations += before * float64(tasks)
			for more, chance := range round {
				next[k+more] += before * chance
			}
		}
		for k, chance := range next {
			switch {
			case chance < negligible:
			case EvidenceAbove(float64(k), n, limit) >= Decisive:
				odds.Fail += chance
				next[k] = 0
			case EvidenceBelow(float64(k), n, limit) >= Decisive:
				odds.Pass += chance
				next[k] = 0
			}
		}
		open = next
	}
	return odds
}

// binomial returns the chance of each count of events in n trials.
func binomial(n int, rate float64) []float64 {
	chances := make([]float64, n+1)
	switch {
	case rate <= 0:
		chances[0] = 1
	case rate >= 1:
		chances[n] = 1
	default:
		for k := range chances {
			chances[k] = binomialChance(n, k, rate)
		}
	}
	return chances
}
