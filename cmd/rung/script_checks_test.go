package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

func (s *script) prints(not bool, texts []string) {
	s.usage(len(texts) > 0, "prints TEXT...")
	for _, text := range texts {
		if found := strings.Contains(unwrapped(s.output), unwrapped(text)); found == not {
			s.Fatalf("printed %q: %t, want %t", text, found, !not)
		}
	}
}

func (s *script) outcomes(args []string) {
	s.result(append([]string{"-in", "results/conversations.jsonl"}, args...))
}

func (s *script) result(args []string) {
	file := "results/results.json"
	if len(args) > 1 && args[0] == "-in" {
		file, args = args[1], args[2:]
	}
	s.usage(len(args) > 2 && args[1] == "=", "result [-in FILE] QUERY = VALUE...")
	if got, want := s.query(file, args[0]), args[2:]; !slices.Equal(got, want) {
		s.Fatalf("%s has %q, want %q", file, got, want)
	}
}

// decode reads JSON, JSON lines as one array, or any other file as one string.
func (s *script) decode(file string) (value any) {
	content := s.ReadFile(file)
	switch filepath.Ext(file) {
	case ".jsonl":
		content = "[" + strings.ReplaceAll(strings.TrimSpace(content), "\n", ",") + "]"
	case ".json":
	default:
		return content
	}
	s.Check(json.Unmarshal([]byte(content), &value))
	return value
}

// query returns what `jq --raw-output --compact-output` would print. Two files are an array of two.
func (s *script) query(files, text string) (values []string) {
	first, second, two := strings.Cut(files, ",")
	input := s.decode(first)
	if two {
		input = []any{input, s.decode(second)}
	}
	query, err := gojq.Parse(text)
	s.Check(err)
	results := query.Run(input)
	for value, more := results.Next(); more; value, more = results.Next() {
		switch value := value.(type) {
		case error:
			s.Check(value)
		case string:
			values = append(values, value)
		default:
			encoded, err := gojq.Marshal(value)
			s.Check(err)
			values = append(values, string(encoded))
		}
	}
	return values
}

// count holds a number to one such as 30, <=30 or >=30.
func (s *script) count(what string, got int, want string) {
	bound := s.number(strings.TrimLeft(want, "<>="))
	if got < bound && !strings.HasPrefix(want, "<=") || got > bound && !strings.HasPrefix(want, ">=") {
		s.Fatalf("%d %s, want %s", got, what, want)
	}
}

// find lists the file at a path, or those below it, whose names have the suffix.
func (s *script) find(path, suffix string) (names []string) {
	err := fs.WalkDir(os.DirFS(s.MkAbs(".")), path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, suffix) {
			names = append(names, name)
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		s.Check(err)
	}
	return names
}

func (s *script) write(name, content string) {
	s.Check(os.WriteFile(s.MkAbs(name), []byte(content), 0o644))
}

func (s *script) files(args []string) {
	s.usage(len(args) == 2 || len(args) == 3, "files COUNT FOLDER[,FOLDER] [SUFFIX]")
	var names []string
	for folder := range strings.SplitSeq(args[1], ",") {
		names = append(names, s.find(folder, strings.Join(args[2:], ""))...)
	}
	s.count("files", len(names), args[0])
	var all strings.Builder
	for _, name := range names {
		fmt.Fprintf(&all, "-- %s --\n%s", name, s.ReadFile(name))
	}
	s.write("files.txt", all.String())
}

var escapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\uFEFF`, "\uFEFF")

func (s *script) replace(args []string) {
	s.usage(len(args) == 3, "replace PATH PATTERN TEXT")
	if filepath.Ext(args[0]) == ".yaml" && !strings.HasPrefix(args[0], "cassettes/") {
		s.Fatalf("give the other configuration in full, as a file of the script")
	}
	pattern, err := regexp.Compile("(?m)" + args[1])
	s.Check(err)
	names := s.find(args[0], "")
	s.count("files", len(names), ">=1")
	for _, name := range names {
		content := s.ReadFile(name)
		if !pattern.MatchString(content) {
			s.Fatalf("no match in %s", name)
		}
		s.write(name, pattern.ReplaceAllString(content, escapes.Replace(args[2])))
	}
}
