// Package run plans the conversations that a configuration asks for, plays them concurrently
// through their cassettes, and collects the results. The command and the suite are thin layers over it.
//
// A run goes through these files in order:
//
//	project.go    a Project: rung.yaml with the flags and variables applied
//	plan.go       a Plan of cells, each one model in one condition; filter.go narrows it
//	preflight.go  what is refused before anything is spent
//	run.go        a Run: exams.go, then calibration.go, then the conversations, in one pool
//	play.go       a play: one conversation's progress, through the game of its benchmark
//	take.go       a take: the calls of one play, exam paper or calibration batch, through its cassette
//	result.go     scoring, writing, and the exit code
//
// A sitting is a judge that takes the exam alone, a field is a tournament's entrants (tournament.go),
// and a survey is a replay made only to learn what is recorded.
//
// The other commands start in describe.go (plan), probe.go (check), prompts.go, validate.go, calibrate.go, accept.go and prune.go.
package run
