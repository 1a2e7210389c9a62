package main

import (
	"bytes"
	"text/template"

	"github.com/rung/rung/fixtures"
)

const studyTemplate = "study.yaml.txt"

// markRetired fills in the study's configuration, with a comment on each model that the built-in data lists as retired.
func markRetired(source []byte) ([]byte, error) {
	catalog, err := fixtures.Load()
	if err != nil {
		return nil, err
	}
	model := func(name string) string {
		if successor := catalog.Models[name].ReplacedBy; successor != "" {
			return name + "   # RETIRED: its name may fail, or be answered by " + successor + ", which you can put here"
		}
		return name
	}
	study, err := template.New(studyTemplate).Funcs(template.FuncMap{"model": model}).Parse(string(source))
	if err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	err = study.Execute(&filled, nil)
	return filled.Bytes(), err
}
