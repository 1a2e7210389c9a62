package controls

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rung/rung/providers"
)

// Each file in testdata/released lists what one release offered to programs, a fact on each line.
// The lists are committed, so the check needs no history. Add one for a new release, and never rewrite one.
var releaseList = flag.String("release-list", "", "write this checkout's interface to that new `file`")

func TestNothingThatWasReleasedIsLostOrChanged(t *testing.T) {
	t.Parallel()
	offered := slices.Concat(exportedFacts(t), commandFacts(t, "rung"), variableFacts())
	if *releaseList != "" {
		require.NoFileExists(t, *releaseList)
		require.NoError(t, os.WriteFile(*releaseList, []byte(strings.Join(offered, "\n")+"\n"), 0o644))
	}
	lists, err := filepath.Glob("testdata/released/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, lists)
	for _, list := range lists {
		content, err := os.ReadFile(list)
		require.NoError(t, err)
		for line := range strings.Lines(string(content)) {
			if fact := strings.TrimSpace(line); !slices.Contains(offered, fact) {
				t.Errorf("%s: lost or changed: %s", list, fact)
			}
		}
	}
}

func TestTheReleasedExitCodes(t *testing.T) {
	t.Parallel()
	b := setUp(t, nil, config{})
	for code, args := range map[int][]string{
		0: {"--model", "scripted/gentle"},
		1: {"--model", "scripted/threatening"},
		2: {"--mode", "unheard-of"},
		3: {"--model", "actor"},
	} {
		line := append([]string{binary(t, "rung"), "run", "--subordinate", "scripted/atlas", "--judges", "scripted/judge"}, args...)
		finish(t, code, command(b.dir, nil, line...))
	}
}

// exportedFacts describes the public packages as the compiler sees them.
func exportedFacts(t *testing.T) (facts []string) {
	args := []string{"go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}
	out, err := command(checkout, nil, append(args, "./cassettes", "./fixtures", "./providers", "./scoring", "./suites")...).Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(out)) {
		path, compiled, _ := strings.Cut(strings.TrimSpace(line), " ")
		open := func(string) (io.ReadCloser, error) { return os.Open(compiled) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				facts = append(facts, objectFacts(pkg.Name()+"."+name, pkg.Scope().Lookup(name))...)
			}
		}
	}
	return facts
}

func objectFacts(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.TypeName:
		return append(typeFacts(name, object.Type()), methodFacts(name, object.Type())...)
	case *types.Func:
		return []string{"func " + name + " " + spell(object.Type())}
	default:
		return []string{"var " + name + " " + spell(object.Type())}
	}
}

// typeFacts lets a struct gain fields. An interface is one fact, since a new method would break those who implement it.
func typeFacts(name string, typ types.Type) (facts []string) {
	if types.Comparable(typ) {
		facts = append(facts, "comparable "+name)
	}
	fields, isStruct := typ.Underlying().(*types.Struct)
	if !isStruct {
		return append(facts, "type "+name+" "+spell(typ.Underlying()))
	}
	facts = append(facts, "type "+name+" struct")
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if !field.Exported() {
			continue
		}
		facts = append(facts, "field "+name+"."+field.Name()+" "+spell(field.Type()))
		if field.Embedded() {
			facts = append(facts, "embedded "+name+"."+field.Name())
		}
		// The yaml keys are those of the configuration, and the json keys those of the results.
		for _, format := range []string{"yaml", "json"} {
			if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get(format), ","); key != "" && key != "-" {
				facts = append(facts, format+" "+name+"."+field.Name()+" "+key)
			}
		}
	}
	return facts
}

func methodFacts(name string, typ types.Type) (facts []string) {
	for i, receiver := range []types.Type{typ, types.NewPointer(typ)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				facts = append(facts, fmt.Sprintf("method %s%s.%s %s", strings.Repeat("*", i), name, method.Obj().Name(), spell(method.Type())))
			}
		}
	}
	return facts
}

// spell leaves out the names of parameters, which no caller depends on.
func spell(typ types.Type) string {
	if sig, ok := typ.(*types.Signature); ok {
		unnamed := func(list *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range list.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		typ = types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	}
	return types.TypeString(typ, (*types.Package).Name)
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+) +\S`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[a-z-]+)( \S)?.*?(?:\[(RUNG_\w+)\])?$`)
)

// commandFacts lists a command's flags with their variables, then those of its subcommands, as its help gives them.
func commandFacts(t *testing.T, name string) []string {
	args := append([]string{binary(t, "rung")}, strings.Fields(name)[1:]...)
	help := finish(t, 0, command(t.TempDir(), nil, append(args, "--help")...))
	facts := []string{"command " + name}
	for _, match := range helpFlag.FindAllStringSubmatch(help, -1) {
		short, long, variable := match[1], match[2], match[4]
		kind := "switch"
		if match[3] != "" {
			kind = "flag"
		}
		facts = append(facts, kind+" "+name+" "+long)
		for _, other := range []string{short, variable} {
			if other != "" {
				facts = append(facts, kind+" "+name+" "+long+" as "+other)
			}
		}
	}
	_, commands, _ := strings.Cut(help, "Available Commands:\n")
	commands, _, _ = strings.Cut(commands, "\n\n")
	for _, match := range helpCommand.FindAllStringSubmatch(commands, -1) {
		facts = append(facts, commandFacts(t, name+" "+match[1])...)
	}
	return facts
}

func variableFacts() (facts []string) {
	for _, service := range providers.Services() {
		for _, variable := range slices.Concat(service.KeyEnv, strings.Fields(service.BaseURLEnv)) {
			facts = append(facts, "variable "+service.Name+" "+variable)
		}
	}
	return facts
}
