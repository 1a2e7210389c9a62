package live

import (
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rung/rung/providers"
)

const (
	// defaultRetries lets 9,000 calls at a failure rate of 30% all succeed in all but one run
	// in 25,000: 9,000 × 0.3¹⁶ = 0.00004.
	defaultRetries = 15
	// garbledRetries is low, because each garbled turn is paid for.
	garbledRetries = 2
	// maxServerDelay caps the delay that a server asks for.
	maxServerDelay = 2 * time.Minute
	// maxWaiting and maxTrying end a call whatever retries it has left, so that neither long delays
	// nor long timeouts add up to hours.
	maxWaiting = 10 * time.Minute
	maxTrying  = time.Hour
	// connectPatience is how long a server has to accept its first connection.
	connectPatience = 2 * time.Second
)

// A schedule decides whether and when one call is tried again.
type schedule struct {
	retries, failures, garbled int
	waited, tried              time.Duration
	// brief runs out in about 20 seconds. patient outlasts a rate limit counted by the minute.
	brief, patient backoff.ExponentialBackOff
}

func newSchedule(retries *int) *schedule {
	s := &schedule{
		retries: defaultRetries,
		brief:   backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, Multiplier: 1.5, MaxInterval: 2 * time.Second, RandomizationFactor: 0.5},
		patient: backoff.ExponentialBackOff{InitialInterval: 250 * time.Millisecond, Multiplier: 2, MaxInterval: 15 * time.Second, RandomizationFactor: 0.5},
	}
	if retries != nil {
		s.retries = *retries
	}
	return s
}

// next notes an attempt, and returns the wait before another, if there is to be one.
func (s *schedule) next(a *attempt) (wait time.Duration, again bool) {
	if a.failure == nil && !a.turn.Garbled() {
		return 0, false
	}
	s.failures++
	s.tried += a.took
	switch e := a.failure; {
	case e == nil:
		s.garbled++
		return 0, s.garbled <= garbledRetries && s.failures <= s.retries
	case e.Kind != providers.Transient && e.Kind != providers.RateLimited,
		s.failures > s.retries, s.waited >= maxWaiting, s.tried >= maxTrying:
		return 0, false
	case e.Kind == providers.RateLimited && e.RetryAfter == 0:
		wait = s.patient.NextBackOff()
	default:
		// The back-off spreads out the calls that were all given the same delay.
		wait = min(e.RetryAfter, maxServerDelay) + s.brief.NextBackOff()
	}
	s.waited += wait
	return wait, true
}

// longEnoughToConnect forgives one failure, however slow: a name server may have dropped a packet.
func (s *schedule) longEnoughToConnect() bool {
	return s.failures > 1 && s.waited+s.tried >= connectPatience
}
