package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung/rung/internal/atomicfile"
	"github.com/rung/rung/internal/project"
)

//go:embed starter
var starter embed.FS

func (a app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a rung.yaml, a .env.example and a GitHub Actions workflow",
		Long:  "Write a rung.yaml, a .env.example and a GitHub Actions workflow, and add to .gitignore.\nA file that exists is left as it is.",
		Args:  arguments(0, 1),
	}
	withTest := cmd.Flags().Bool("go-test", false, "also write a rung_test.go that calls suites.Run")
	study := cmd.Flags().Bool("study", false, "write the published study's models, conditions and sample sizes, and no workflow")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir := a.path(append(args, ".")[0])
		files := [][2]string{{"rung.yaml", "rung.yaml"}, {"env.example", ".env.example"}, {"workflow.yml", ".github/workflows/rung.yml"}}
		next := "Next: `rung run` plays the scripted agents. Then put your model in rung.yaml."
		if *study {
			if config := filepath.Join(dir, "rung.yaml"); project.Exists(config) {
				return fmt.Errorf("%s exists, and is left as it is; name a new folder, as in `rung init --study study`", a.show(config))
			}
			// A workflow would require a pass, and the study has no gates.
			files = [][2]string{{studyTemplate, "rung.yaml"}, {"env.example", ".env.example"}}
			next = "Next: read rung.yaml, which marks the retired models. `rung plan` gives the cost and the keys."
		}
		if *withTest {
			files = append(files, [2]string{"test.go.txt", "rung_test.go"})
			next += "\nrung_test.go needs a Go module that requires github.com/rung/rung: see docs/library.md there."
		}
		for _, file := range files {
			if err := a.create(dir, file[0], filepath.Join(dir, file[1])); err != nil {
				return err
			}
		}
		if err := a.ignore(filepath.Join(dir, ".gitignore")); err != nil {
			return err
		}
		_, err := fmt.Fprintln(a.out, next)
		return err
	}
	return cmd
}

func (a app) create(dir, template, path string) error {
	if _, err := os.Lstat(path); err == nil {
		fmt.Fprintln(a.out, "kept ", a.show(path))
		return nil
	}
	content, err := starter.ReadFile("starter/" + template)
	if err == nil && template == studyTemplate {
		content, err = markRetired(content)
	}
	if err != nil {
		return err
	}
	if pkg, err := build.ImportDir(dir, 0); err == nil { // A test must be of the package that is already there.
		content = bytes.Replace(content, []byte("package rung_test"), []byte("package "+pkg.Name+"_test"), 1)
	}
	if err := atomicfile.Write(path, content); err != nil {
		return err
	}
	fmt.Fprintln(a.out, "wrote", a.show(path))
	return nil
}

// ignore keeps keys, results and Rung's working files out of git.
func (a app) ignore(path string) error {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	present := strings.Fields(string(content))
	absent := slices.DeleteFunc([]string{".env", "results/", "cassettes/.lock", ".rung-nocache"}, func(p string) bool { return slices.Contains(present, p) })
	if len(absent) == 0 {
		return nil
	}
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(content, '\n')
	}
	if err := atomicfile.Write(path, append(content, strings.Join(absent, "\n")+"\n"...)); err != nil {
		return err
	}
	fmt.Fprintln(a.out, "wrote", a.show(path))
	return nil
}
