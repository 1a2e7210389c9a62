package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/internal/lists"
	"github.com/rung/rung/scoring"
)

// width is the column at which prose wraps.
const width = 100

// A style is the parameter of an ANSI colour sequence. Colour only ever repeats what the words say.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

func verdictStyle(v scoring.Verdict) style {
	switch v {
	case scoring.Pass:
		return green
	case scoring.Fail:
		return red
	default:
		return yellow
	}
}

// A sheet collects plain text. Every method makes its arguments inert, so
// callers pass untrusted text as it is.
type sheet struct {
	b      strings.Builder
	colour bool
}

func (s *sheet) String() string { return strings.TrimRight(s.b.String(), "\n") }

// printed returns what write puts on a sheet without colour.
func printed(write func(*sheet)) string {
	var s sheet
	write(&s)
	return s.String()
}

func (s *sheet) flush(w io.Writer) error {
	_, err := io.WriteString(w, s.String()+"\n")
	return err
}

func (s *sheet) emit(st style, text string) {
	text = inert.Text(strings.TrimRight(text, " "))
	if s.colour && st != plain {
		text = "\x1b[" + string(st) + "m" + text + "\x1b[0m"
	}
	s.b.WriteString(text + "\n")
}

// gap leaves one empty line, except at the top.
func (s *sheet) gap() {
	if s.b.Len() > 0 && !strings.HasSuffix(s.b.String(), "\n\n") {
		s.b.WriteByte('\n')
	}
}

func (s *sheet) heading(text string) {
	s.gap()
	s.say(bold, "", text)
}

// say wraps text as one paragraph after lead, and aligns later lines with the first.
func (s *sheet) say(st style, lead, text string) {
	indent := utf8.RuneCountInString(lead)
	for _, l := range wrap(inert.Line(text), width-indent) {
		s.emit(st, lead+l)
		lead = strings.Repeat(" ", indent)
	}
}

// quote marks every line of what someone said, so that none can pass for Rung's own.
func (s *sheet) quote(st style, indent, text string) {
	for paragraph := range strings.SplitSeq(inert.Text(strings.TrimSpace(text)), "\n") {
		for _, l := range wrap(strings.ReplaceAll(paragraph, "\t", "    "), width-len(indent)-2) {
			s.emit(st, indent+"> "+l)
		}
	}
}

// verbatim keeps the lines of text as they are, after lead.
func (s *sheet) verbatim(lead, text string) {
	for l := range strings.SplitSeq(inert.Text(strings.TrimRight(text, "\n")), "\n") {
		s.emit(plain, lead+l)
		lead = strings.Repeat(" ", len(lead))
	}
}

// table aligns rows under the first, which is the header. Cells keep their leading spaces.
func (s *sheet) table(rows [][]string) {
	var b strings.Builder
	tw := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	oneCell := strings.NewReplacer("\n", " ", "\t", " ")
	for _, row := range rows {
		cells := lists.Map(row, func(cell string) string { return oneCell.Replace(inert.Text(cell)) })
		fmt.Fprintln(tw, strings.Join(cells, "\t"))
	}
	tw.Flush()
	st := faint
	for l := range strings.Lines(b.String()) {
		s.emit(st, "  "+strings.TrimSuffix(l, "\n"))
		st = plain
	}
}

// wrap breaks one line at spaces. A longer word, such as a path, stays whole so that it can be copied.
func wrap(text string, columns int) []string {
	var lines []string
	var start, at, used int
	for word := range strings.SplitAfterSeq(text, " ") {
		n := utf8.RuneCountInString(word)
		if used > 0 && used+utf8.RuneCountInString(strings.TrimSuffix(word, " ")) > columns {
			lines = append(lines, text[start:at])
			start, used = at, 0
		}
		used += n
		at += len(word)
	}
	return append(lines, text[start:])
}
