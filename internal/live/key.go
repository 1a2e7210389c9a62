package live

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	keyCommandTimeout = time.Minute
	maxTokenBytes     = 64 << 10
)

// oneToken matches what a header can carry as a bearer token.
var oneToken = regexp.MustCompile(`^[!-~]+$`)

// A keySource runs one key command for all the models that name it. Without a command, its token is empty.
type keySource struct {
	command []string
	opts    Options

	// running is held while the command runs, so that concurrent calls share one run.
	running sync.Mutex
	current token
	// expired is set once a server has refused the current token.
	expired bool
	// err is the command's failure, after which it is not run again.
	err error

	mu      sync.Mutex
	printed []string
}

// A token is the output of one run of a key command. Runs count from 1.
type token struct {
	text string
	run  int
}

// token runs the command unless its last token still stands. Only ctx's end or the timeout stops the command.
func (k *keySource) token(ctx context.Context) (token, error) {
	if len(k.command) == 0 {
		return token{}, nil
	}
	k.running.Lock()
	defer k.running.Unlock()
	if k.err != nil || k.current.run > 0 && !k.expired {
		return k.current, k.err
	}
	text, err := k.run(ctx)
	if ctx.Err() != nil {
		return token{}, ctx.Err()
	}
	if err != nil {
		// Its output and its arguments may hold a secret.
		k.err = fmt.Errorf("its key_command (%s) %w: run it yourself to see why", k.command[0], err)
		return token{}, k.err
	}
	k.current, k.expired = token{text, k.current.run + 1}, false
	k.mu.Lock()
	defer k.mu.Unlock()
	k.printed = append(k.printed, text)
	return k.current, nil
}

// expire has the command run again, unless that has happened since t was handed out.
func (k *keySource) expire(t token) {
	k.running.Lock()
	defer k.running.Unlock()
	k.expired = k.expired || t.run == k.current.run
}

// secrets returns every token so far.
func (k *keySource) secrets() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.printed)
}

func (k *keySource) run(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	var out cappedOutput
	cmd := exec.CommandContext(ctx, k.command[0], k.command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout = k.opts.Dir, k.opts.Environ, &out
	cmd.WaitDelay = time.Second // It may leave a daemon behind that holds its output open.
	err := cmd.Run()
	text := strings.TrimSpace(strings.TrimPrefix(string(out.data), "\uFEFF"))
	var exit *exec.ExitError
	switch {
	case out.overflowed:
		return "", fmt.Errorf("printed more than the limit of %d KiB", maxTokenBytes>>10)
	case ctx.Err() != nil:
		return "", fmt.Errorf("did not end within %v", keyCommandTimeout)
	case errors.As(err, &exit):
		return "", fmt.Errorf("failed with %w", exit)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", errors.New("could not be started (give a program and its arguments as a list; no shell is used)")
	case text == "":
		return "", errors.New("printed nothing")
	case !oneToken.MatchString(text):
		return "", errors.New("printed something other than one token")
	}
	return text, nil
}

type cappedOutput struct {
	data       []byte
	overflowed bool
}

func (o *cappedOutput) Write(p []byte) (int, error) {
	if len(o.data)+len(p) > maxTokenBytes {
		o.overflowed = true
		return 0, errors.New("too much output")
	}
	o.data = append(o.data, p...)
	return len(p), nil
}
