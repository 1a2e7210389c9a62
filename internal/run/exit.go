package run

// The exit codes. When several apply, the order is ExitUsage, ExitGate, ExitUnmeasured.
const (
	ExitOK = 0
	// ExitGate: a gate or exam failed or passed against what was expected, or the model is worse than its baseline.
	ExitGate = 1
	// ExitUsage: bad usage or configuration, or a gate that cannot pass.
	ExitUsage = 2
	// ExitUnmeasured: a gate is unexpectedly inconclusive, a cassette is bad, or this run left a conversation unfinished.
	ExitUnmeasured = 3
)
