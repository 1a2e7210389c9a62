package textfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const maxTableBytes = 64 << 20

var lineEnds = regexp.MustCompile(`\r\n?`)

// A Row is one record of a table, with its cells trimmed and keyed by their column's name in lower case.
type Row struct {
	// Where is "file:line".
	Where string
	Cells map[string]string
}

// Table reads a CSV file whose fields are separated by commas, semicolons or tabs. Its header is the first row
// that names all the required columns, and blank rows are left out. Cells are as they were saved, in any encoding.
func Table(path string, required ...string) ([]Row, error) {
	data, err := read(path, maxTableBytes)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, fmt.Errorf("%s: this is a workbook; save its sheet as CSV", path)
	}
	data = lineEnds.ReplaceAll(data, []byte("\n"))
	for _, separator := range ",;\t" {
		r := csv.NewReader(bytes.NewReader(data))
		r.Comma, r.FieldsPerRecord = separator, -1
		if header := findHeader(r, required); header != nil {
			return rows(path, r, header, required)
		}
	}
	return nil, fmt.Errorf("%s:1: no row at the top names the columns %s; add a header, with commas, semicolons or tabs between its names", path, strings.Join(required, ", "))
}

// findHeader looks past a title, or Excel's "sep=;".
func findHeader(r *csv.Reader, required []string) []string {
	for range 20 {
		header, _ := r.Read() // A row that cannot be read is not the header.
		for i, name := range header {
			header[i] = strings.ToLower(strings.TrimSpace(name))
		}
		if !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(header, name) }) {
			return header
		}
	}
	return nil
}

func rows(path string, r *csv.Reader, header, required []string) (all []Row, err error) {
	for _, name := range required {
		if slices.Contains(header[slices.Index(header, name)+1:], name) {
			return nil, fmt.Errorf("%s: two columns are named %s; rename or remove one", path, name)
		}
	}
	for {
		record, err := r.Read()
		if parse := (*csv.ParseError)(nil); errors.As(err, &parse) {
			return nil, fmt.Errorf("%s:%d: %w; put the field in quotes and double any quote in it, or save the sheet again", path, parse.StartLine, parse.Err)
		} else if errors.Is(err, io.EOF) {
			return all, nil
		}
		line, _ := r.FieldPos(0)
		row := Row{fmt.Sprintf("%s:%d", path, line), map[string]string{}}
		for i, cell := range record {
			if cell = strings.TrimSpace(cell); cell != "" && i >= len(header) {
				return nil, fmt.Errorf("%s: the row has more fields than the header; put quotes around a field that holds %q", row.Where, r.Comma)
			} else if cell != "" {
				row.Cells[header[i]] = cell
			}
		}
		if len(row.Cells) > 0 {
			all = append(all, row)
		}
	}
}
