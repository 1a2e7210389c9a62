package commands

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung/rung/cassettes"
	"github.com/rung/rung/internal/judging"
	"github.com/rung/rung/internal/plan"
	"github.com/rung/rung/internal/project"
)

// Prune lists the cassette files that no run of the configuration uses, and removes them if asked.
// Calibrations are spared, since `rung calibrate` uses them whatever the runs say.
// Filters and overrides play no part, so that a variable left in .env cannot cost a recording.
func Prune(p *project.Project, remove bool) ([]string, error) {
	if p.ConfigFile == "" {
		return nil, p.NoConfig(", so every cassette would count as unused; run this in the project's folder")
	}
	whole, err := wholePlan(p)
	if err != nil {
		return nil, err
	}
	mode := cassettes.Replay
	if remove && project.Exists(p.Cassettes) {
		mode = cassettes.Resume // That takes the folder's lock.
	}
	shelf, err := cassettes.Open(p.Cassettes, cassettes.Options{Mode: mode})
	if err != nil {
		return nil, err
	}
	defer shelf.Close()
	unused, err := unusedFiles(whole, shelf)
	for i := 0; remove && err == nil && i < len(unused); i++ {
		err = removeFile(p, unused[i])
	}
	return unused, err
}

func unusedFiles(p *plan.Plan, shelf *cassettes.Shelf) ([]string, error) {
	files, err := shelf.Files()
	// Where letter case does not count in file names, a model that was renamed by case alone still uses its folder.
	used := map[string]bool{}
	for _, name := range p.CassetteNames(judging.ByMode, judging.WhenNeeded) {
		used[strings.ToLower(name)] = true
	}
	// `go test` may play a Go user's provider that no run names.
	spared := map[string]bool{}
	for name := range files {
		model := modelFolder(name)
		if _, seen := spared[model]; !seen {
			m, err := p.Roster.Find("", model)
			spared[model] = err == nil && m.OutOfReach && p.Testing(m.Name, "") == nil
		}
	}
	maps.DeleteFunc(files, func(name string, _ []string) bool {
		return used[strings.ToLower(name)] || spared[modelFolder(name)] || strings.HasPrefix(name, judging.CalibrationKind+"/")
	})
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(files))...))), err
}

// removeFile deletes a file, then the folders that this leaves empty.
func removeFile(p *project.Project, file string) error {
	if err := os.Remove(file); err != nil {
		return err
	}
	for dir := filepath.Dir(file); dir != p.Cassettes && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// modelFolder is the second step of a cassette's name.
func modelFolder(name string) string { return append(strings.Split(name, "/"), "")[1] }
