package terminal

import (
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/view"
)

// height is the most lines that a run prints, unless its problems, notices and warnings alone take more.
const height = 40

// Options say how to print a run.
type Options struct {
	// Folder holds the results, as the user would type it.
	Folder                       string
	Verbose, Colour, UnderGoTest bool
}

// Run prints a run's decision in one screen, or all its tables, and then where its page is.
func Run(w io.Writer, r view.Report, o Options) error {
	r.Decision = r.Decision.SavedIn(o.Folder)
	last := "Report: " + inert.Line(filepath.Join(o.Folder, "report.html"))
	var sheet view.Sheet
	if o.Verbose {
		sheet = r.Overview()
	} else {
		last += o.hint()
		sheet = fit(r.Screens(r.Obstacles()), height-countRows(last))
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", layOut(sheet, o.Colour), last)
	return err
}

func (o Options) hint() string {
	if o.UnderGoTest {
		return " (RUNG_VERBOSE=1 prints the tables)"
	}
	return " (--verbose prints the tables)"
}

// Screen is a run's decision as [Run] prints it, for an output that lists the problems apart.
func Screen(r view.Report) view.Sheet { return fit(r.Screens(nil), height) }

// fit takes the fullest screen that has at most so many rows, or else the shortest.
func fit(screens iter.Seq[view.Sheet], rows int) (sheet view.Sheet) {
	for sheet = range screens {
		if countRows(Text(sheet)) <= rows {
			break
		}
	}
	return sheet
}

// countRows counts a line that the terminal itself has to fold as several.
func countRows(text string) (rows int) {
	for line := range strings.SplitSeq(text, "\n") {
		rows += 1 + max(utf8.RuneCountInString(line)-1, 0)/width
	}
	return rows
}
