package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

func (r Report) results(w io.Writer) error { return JSON(w, r.Results) }

func (r Report) conversations(w io.Writer) error {
	for _, o := range r.Outcomes {
		data, err := json.Marshal(o)
		if err != nil {
			return fmt.Errorf("%s: %w", line(o.ID), err)
		}
		if err := writeJSON(w, data); err != nil {
			return err
		}
	}
	return nil
}

// writeJSON ends a value with a newline. It escapes what encoding/json leaves
// active, so that the file is safe to print and still decodes to the exact text.
func writeJSON(w io.Writer, data []byte) error {
	var b strings.Builder
	b.Grow(len(data) + 1)
	for _, c := range strings.ReplaceAll(string(data), "##", `#\u0023`) {
		if !hidden(c) {
			b.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	b.WriteByte('\n')
	_, err := io.WriteString(w, b.String())
	return err
}
