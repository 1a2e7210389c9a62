package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rung/rung/providers"
)

// goProvider reports whether name is one of a Go user's providers. The command is given none, so it looks for the name,
// in quotes, among the Go files of a package that runs the suite. It can then plan, check and replay that provider's calls.
func (p *Project) goProvider(name string) bool {
	if p.Invocation.UnderGoTest || p.ConfigFile == "" {
		return false
	}
	runsSuite, hasName := map[string]bool{}, map[string]bool{}
	_ = fs.WalkDir(os.DirFS(p.Root), ".", func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && file != "." && (strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"vendor", "node_modules"}, entry.Name())):
			return fs.SkipDir
		case strings.HasSuffix(file, ".go"):
			source, _ := os.ReadFile(p.Path(file)) // A file that cannot be read names no provider.
			dir := path.Dir(file)
			runsSuite[dir] = runsSuite[dir] || bytes.Contains(source, []byte("suites.Run(")) && bytes.Contains(source, []byte("Providers"))
			hasName[dir] = hasName[dir] || bytes.Contains(source, []byte(strconv.Quote(name)))
		}
		return nil
	})
	return slices.ContainsFunc(slices.Collect(maps.Keys(hasName)), func(dir string) bool { return hasName[dir] && runsSuite[dir] })
}

// outOfReach stands in for a Go user's provider in the command, which cannot call it.
type outOfReach struct{}

func (outOfReach) Complete(context.Context, providers.Request) (providers.Response, error) {
	return providers.Response{}, errors.New("it is written in Go, so only `go test` can call it")
}
