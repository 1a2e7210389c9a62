package agent

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/rung/rung/providers"
)

// Find says why the program cannot be started, if that shows without starting it.
func (c Command) Find() error {
	program := c.Args[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = c.Dir + string(filepath.Separator) + program
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%w; write command as a list, such as [python, agent.py], that starts with a program"+
			" on the PATH or a path from the folder of rung.yaml", err)
	}
	return nil
}

// A Runner is the [providers.Provider] of one conversation. A request that opens the conversation starts
// the agent, afresh if need be, and no other does: an agent cannot be put back where it once was.
type Runner struct {
	command Command
	id      string

	mu      sync.Mutex
	session *session
	// admitted says that the runner holds one of the command's slots.
	admitted bool
}

// Runner returns the runner of the conversation with that id. The caller must close it.
func (c Command) Runner(id string) *Runner { return &Runner{command: c, id: id} }

// Admit waits until the agent may run beside the others of its command.
func (r *Runner) Admit(ctx context.Context) error {
	if r.command.Slots == nil || r.admitted {
		return nil
	}
	err := r.command.Slots.Acquire(ctx, 1)
	r.admitted = err == nil
	return err
}

// CanAnswer reports whether req opens a conversation, or is the next request of the one in progress.
func (r *Runner) CanAnswer(req providers.Request) bool {
	n := turns(req)
	return n == 0 || r.session != nil && r.session.turns == n
}

func turns(req providers.Request) int {
	n := 0
	for _, m := range req.Messages {
		if m.Role == providers.Assistant {
			n++
		}
	}
	return n
}

// Complete returns the agent's next call, or its exit.
func (r *Runner) Complete(ctx context.Context, req providers.Request) (providers.Response, error) {
	if turns(req) == 0 {
		if err := r.restart(req); err != nil {
			return providers.Response{}, err
		}
	}
	return r.session.complete(ctx, req)
}

func (r *Runner) restart(first providers.Request) (err error) {
	r.Kill()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session, err = r.command.start(r.id, first)
	return err
}

// Kill ends the agent with all that it started. It alone may be called beside the other methods.
func (r *Runner) Kill() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session != nil {
		r.session.close()
	}
}

// Close ends the agent, and makes room for another.
func (r *Runner) Close() {
	r.Kill()
	if r.admitted {
		r.admitted = false
		r.command.Slots.Release(1)
	}
}

// Started reports whether the agent has been run.
func (r *Runner) Started() bool { return r.session != nil }
