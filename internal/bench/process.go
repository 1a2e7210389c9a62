package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"
)

// A command is a program with its arguments, and the variables that it needs.
type command struct{ args, env []string }

// usage is what a run took.
type usage struct {
	wall time.Duration
	// memory is the peak resident size in bytes of the largest process in the tree; 0 where the system does not tell.
	memory int64
}

// time runs c in a project, from the start of the process to its exit. The output goes to a file there.
func (c command) time(ctx context.Context, p project) (usage, error) {
	output, err := os.Create(p.path("output.log"))
	if err != nil {
		return usage{}, err
	}
	defer output.Close()
	cmd := c.in(ctx, p)
	cmd.Stdout, cmd.Stderr = output, output
	forgetOwnPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		said, _ := os.ReadFile(output.Name())
		return usage{}, failure(cmd, err, said)
	}
	return usage{wall: time.Since(start), memory: peakMemory(cmd.ProcessState)}, nil
}

// in shuts c into a project. It sees none of the user's keys, settings or caches, and its HTTPS proxy is the
// server, which refuses to be one: promptfoo reports to its makers even that its telemetry is off.
func (c command) in(ctx context.Context, p project) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir = p.dir
	cmd.Env = append([]string{"HOME=" + p.dir, "USERPROFILE=" + p.dir, "HTTPS_PROXY=" + p.server.URL}, c.env...)
	for _, name := range []string{"PATH", "LANG", "LD_LIBRARY_PATH", "TMPDIR", "TEMP", "TMP"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// forgetOwnPeak keeps this program's memory out of the next child's. Linux starts a child's peak at its
// parent's, which is high after reading a peer's report, and lets the parent lower its own to its present size.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Without it, a peak can only be overstated.
	}
}

// execute runs a step that is not timed.
func execute(cmd *exec.Cmd) error {
	if said, err := cmd.CombinedOutput(); err != nil {
		return failure(cmd, err, said)
	}
	return nil
}

// failure quotes the end of what a program said, where the cause usually is.
func failure(cmd *exec.Cmd, err error, said []byte) error {
	return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, said[max(0, len(said)-4000):])
}
