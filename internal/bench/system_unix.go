//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory covers the process and each descendant that was waited for.
func peakMemory(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It is an int32 on 32-bit systems.
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// settleDisk keeps one run from paying for the writes that the last one left behind.
func settleDisk() { syscall.Sync() }
