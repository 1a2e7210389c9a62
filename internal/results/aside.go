package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rung/rung/scoring"
)

// Previous is the folder, within a results folder, that holds the outputs of the run before.
// It is hidden, so that a CI job which collects its files does not take them for this run's.
const Previous = ".previous"

// SetAside moves a folder's outputs to [Previous], so that a run which ends without writing its own leaves no
// earlier verdict in their place. Where there are none, Previous stays as it is.
func SetAside(dir string) error {
	for _, o := range outputs {
		path := filepath.Join(dir, o.name)
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		err := os.MkdirAll(filepath.Join(dir, Previous), 0o755)
		if err == nil {
			err = os.Rename(path, filepath.Join(dir, Previous, o.name))
		}
		// Another shard may have moved it first.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the earlier results cannot be moved aside: %w; choose another folder with --out", err)
		}
	}
	return nil
}

// LoadLast is [LoadResults] for a reader that wants the last results written there, even if a run has set them aside.
func LoadLast(path string) (scoring.Results, error) {
	return LoadResults(cmp.Or(setAside(resultsPath(path)), path))
}

// setAside returns where a missing file was moved to, or "".
func setAside(path string) string {
	moved := filepath.Join(filepath.Dir(path), Previous, filepath.Base(path))
	_, here := os.Stat(path)
	_, there := os.Stat(moved)
	if here == nil || there != nil {
		return ""
	}
	return moved
}
