package live_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/time/rate"

	"github.com/rung/rung/internal/live"
)

// limited answers after 100 ms, and refuses at once whenever refuse says so.
func limited(refuse func() bool) *server {
	return &server{handle: func(int, *http.Request) (*http.Response, error) {
		if refuse() {
			return reply(429, "", "Retry-After-Ms", "50")
		}
		time.Sleep(100 * time.Millisecond)
		return reply(200, hello)
	}}
}

func never() bool { return false }

// duration returns how long a crowd takes, all of whose calls must be answered.
func duration(t *testing.T, c caller, workers, each int) time.Duration {
	t.Helper()
	began := time.Now()
	assert.Equal(t, workers*each, c.crowd(t.Context(), workers, each))
	return time.Since(began)
}

func TestAModelsOwnLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := live.New(live.Options{Transport: limited(never)})
		assert.Equal(t, 100*time.Millisecond, duration(t, connect(t, n, live.Model{Name: "free"}), 200, 1))
		assert.Equal(t, time.Second, duration(t, connect(t, n, live.Model{Name: "few", Concurrency: 3}), 30, 1))
		assert.Equal(t, 18100*time.Millisecond, duration(t, connect(t, n, live.Model{Name: "slow", RequestsPerMinute: 30}), 10, 1))
	})
}

func TestThePaceFindsAServersLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		allowance := rate.NewLimiter(10, 10)
		s := limited(func() bool { return !allowance.Allow() })
		took := duration(t, connect(t, live.New(live.Options{Transport: s}), live.Model{}), 200, 10)
		assert.Less(t, took, 230*time.Second, "2,000 calls at 10 a second need 200 s")
		assert.Less(t, s.count(), 3000, "most requests are answered")
	})
}

func TestStray429sDoNotSlowTheRest(t *testing.T) {
	for _, workers := range []int{8, 200} {
		synctest.Test(t, func(t *testing.T) {
			roll := dice()
			n := live.New(live.Options{Transport: limited(func() bool { return roll() < 6 })})
			took := duration(t, connect(t, n, live.Model{}), workers, 100)
			assert.Less(t, took, 25*time.Second, "10 s without any 429")
		})
	}
}

func TestOneServerSlowsDownAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		none := 0
		n := live.New(live.Options{Transport: limited(never)})
		overrun := connect(t, n, live.Model{Name: "overrun", Provider: "a", Transport: always(429, ""), Retries: &none})
		sibling := connect(t, n, live.Model{Name: "sibling", Provider: "a"})
		stranger := connect(t, n, live.Model{Name: "stranger", Provider: "b"})

		assert.Zero(t, overrun.crowd(t.Context(), 1, 8))
		assert.Equal(t, 100*time.Millisecond, duration(t, stranger, 20, 1))
		assert.Greater(t, duration(t, sibling, 20, 1), 2*time.Second)
		time.Sleep(time.Minute)
		assert.Equal(t, 100*time.Millisecond, duration(t, sibling, 20, 1))
	})
}
