package run

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// command spells the user's own command with some flags changed, in the form in which they ran it.
// Budgets are left out, since each command has its own.
func (p *Plan) command(changes map[string]string) string {
	var words []string
	for _, f := range Flags() {
		value, changed := changes[f.Name]
		if !changed && !slices.Contains([]string{"max-cost", "max-calls"}, f.Name) {
			value = p.settings[f.Name].value
		}
		switch {
		case value == "":
		case p.in.UnderGoTest:
			words = append(words, f.Variable()+"="+quote(value))
		case f.Switch:
			words = append(words, "--"+f.Name+"="+quote(value))
		default:
			words = append(words, "--"+f.Name, quote(value))
		}
	}
	if p.in.UnderGoTest {
		return strings.Join(append(words, "go test", p.testPackage(), "-count=1 -timeout=0"), " ")
	}
	return strings.Join(append([]string{p.verb()}, words...), " ")
}

// verb starts the command that made the plan.
func (p *Plan) verb() string {
	switch {
	case p.calibrating == nil:
		return "rung run"
	case p.calibrating[0].file == "":
		return "rung calibrate"
	}
	return "rung calibrate " + quote(p.Show(p.path(p.calibrating[0].file)))
}

// testPackage names the running test's package as seen from its module's folder.
func (p *Project) testPackage() string {
	for dir := p.in.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if rel, err := filepath.Rel(dir, p.in.Dir); err == nil && exists(filepath.Join(dir, "go.mod")) {
			if rel == "." {
				break
			}
			return "./" + filepath.ToSlash(rel) + "/..."
		}
	}
	return "."
}

var shellSafe = regexp.MustCompile(`^[A-Za-z0-9_./:,@=+-]+$`)

func quote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
