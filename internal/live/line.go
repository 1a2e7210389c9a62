package live

import (
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/rung/rung/providers"
)

// A line carries one model's calls.
type line struct {
	Model
	network *Network
	party   *party
	pacer   *pacer
}

// RoundTrip makes one call, in as many attempts as it takes. It returns a response whose body is
// in memory, a *Halt, or the error of the request's own context.
func (l *line) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := readRequest(req)
	if err != nil {
		return nil, err
	}
	// A halt ends every wait, but not a request in flight, which is already paid for.
	waits, cancel := context.WithCancel(req.Context())
	defer cancel()
	defer context.AfterFunc(l.party.running, cancel)()

	for tries := newSchedule(l.Retries); ; {
		a, err := l.try(waits, req, body, tries.failures > 0)
		if err != nil {
			return nil, l.whyEnded(req, err)
		}
		if a.failure == nil {
			return a.response(req), nil
		}
		wait, again := tries.next(a)
		if a.unreachable != "" && !l.party.reached.Load() && (!again || tries.longEnoughToConnect()) {
			return nil, l.network.halt(l.Name, l.unreachableReason(a.unreachable))
		}
		if !again {
			return a.response(req), nil
		}
		if err := l.network.opts.Sleep(waits, wait); err != nil {
			return nil, l.whyEnded(req, err)
		}
	}
}

func readRequest(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer req.Body.Close()
	return io.ReadAll(req.Body)
}

// whyEnded prefers a halt to the cancelled wait that it caused.
func (l *line) whyEnded(req *http.Request, err error) error {
	if h := l.network.Stopped(l.Name); h != nil && req.Context().Err() == nil {
		return h
	}
	return err
}

// try waits for its turn and makes one attempt. It settles that before it gives up its slot,
// so that the next call sees the cost or the halt.
func (l *line) try(waits context.Context, req *http.Request, body []byte, retry bool) (*attempt, error) {
	if slots := l.party.slots; slots != nil {
		if err := slots.Acquire(waits, 1); err != nil {
			return nil, err
		}
		defer slots.Release(1)
	}
	if err := l.awaitTurn(waits); err != nil {
		return nil, err
	}
	if h := l.network.admit(l.Name, retry); h != nil {
		return nil, h
	}
	sentIn := l.pacer.start()
	a, err := l.send(req, body)
	if err != nil {
		return nil, err
	}
	if a.failure != nil && a.failure.Kind == providers.RateLimited {
		l.pacer.limited(sentIn)
	}
	return a, l.settle(a)
}

func (l *line) awaitTurn(ctx context.Context) error {
	if err := await(ctx, l.party.pace, l.network.opts.Sleep); err != nil {
		return err
	}
	return l.pacer.await(ctx, l.network.opts.Sleep)
}

// await is limiter.Wait with the run's own Sleep.
func await(ctx context.Context, limiter *rate.Limiter, sleep func(context.Context, time.Duration) error) error {
	turn := limiter.Reserve()
	if d := turn.Delay(); d > 0 {
		if err := sleep(ctx, d); err != nil {
			turn.Cancel()
			return err
		}
	}
	return ctx.Err()
}

// settle counts an answer, and returns a *Halt for a failure that every later call would share.
func (l *line) settle(a *attempt) error {
	if a.unreachable == "" {
		l.party.reached.Store(true)
	}
	if a.failure == nil {
		l.count(a.usage)
	} else if reason := l.fatalReason(a.failure); reason != "" {
		return l.network.halt(l.Name, reason)
	}
	return nil
}

func (l *line) count(u providers.Usage) {
	cost, known := l.cost(u)
	n := l.network
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stats.Calls++
	n.stats.Input += max(0, u.Input)
	n.stats.Output += max(0, u.Output)
	n.stats.Cost += max(0, cost)
	if known {
		return
	}
	n.stats.Unpriced++
	if n.opts.MaxCost > 0 {
		n.haltLocked(l.Name, unpricedReason, l.party.stop)
	}
}
