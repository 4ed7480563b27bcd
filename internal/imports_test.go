// Package internal holds only the test that keeps the architecture true.
package internal

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/botmux/botmux/"

// A pattern names one package, or with "/..." also those below it. Ours are named from "internal/".
var (
	ours         = []string{"..."}
	larkSide     = []string{"front/...", "github.com/larksuite/..."}
	transcripts  = []string{"transcript/...", "turnqueue", "rotation", "convstream"}
	oneAgent     = slices.Concat([]string{"agent/claude/...", "agent/codex/...", "agent/tmux", "agent/launch"}, transcripts)
	agents       = slices.Concat([]string{"agent/...", "bridge", "conversation/..."}, transcripts)
	theStore     = []string{"store"}
	larkAndStore = slices.Concat(larkSide, theStore)
)

// rules is the table of docs/architecture.md: what each package may not reach, even indirectly.
var rules = []struct {
	packages          string
	mayNotReach, save []string
}{
	{packages: "chat", mayNotReach: ours},
	{packages: "config", mayNotReach: ours},
	{packages: "support/...", mayNotReach: ours},
	{packages: "store", mayNotReach: ours, save: []string{"chat"}},
	{packages: "front/...", mayNotReach: agents},
	{packages: "link/...", mayNotReach: slices.Concat(larkSide, agents)},
	{packages: "bridge", mayNotReach: slices.Concat(larkSide, oneAgent)},
	{packages: "conversation/...", mayNotReach: slices.Concat(larkAndStore, oneAgent)},
	{packages: "agent", mayNotReach: slices.Concat(larkAndStore, oneAgent)},
	{packages: "agent/...", mayNotReach: slices.Concat(larkAndStore, []string{"bridge", "conversation/..."})},
	{packages: "transcript/...", mayNotReach: slices.Concat(larkAndStore, []string{"agent/..."})},
	{packages: "convstream", mayNotReach: slices.Concat(larkAndStore, []string{"agent/tmux"})},
	{packages: "workspace", mayNotReach: slices.Concat(larkSide, agents)},
}

// pure are the packages that have no I/O, goroutine or clock. Nor has any of ours that they reach.
var pure = []string{"conversation/...", "transcript", "turnqueue", "rotation", "agent/claude/usagelimit", "agent/claude/prompt", "front/route", "front/missed", "front/schedule"}

// onlyImporters says which of our packages may import a package directly. Tests are free to.
var onlyImporters = map[string][]string{
	"github.com/larksuite/...":     {"front/lark", "sandbox/larksim"},
	"github.com/goccy/go-json":     {"transcript"},
	"github.com/cenkalti/...":      {"support/retry"},
	"sandbox/...":                  {"sandbox/...", "operator/selftest", module + "e2e/...", module + "cmd/botmux"},
	"agent/agenttest":              {module + "e2e/bench"},
	"agent/codex/recordings":       nil,
	"link/linktest":                nil,
	"store/storetest":              {"link/linktest"},
	"github.com/nats-io/...":       {"link/fleet"},
	"github.com/tidwall/gjson/...": nil,
}

type goPackage struct {
	name, dir            string
	files, imports, deps []string
}

func shortNames(list string) []string {
	return strings.Fields(strings.ReplaceAll(list, module+"internal/", "ours:"))
}

func matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if first, _, _ := strings.Cut(pattern, "/"); !strings.Contains(first, ".com") {
			pattern = "ours:" + pattern
		}
		prefix, isTree := strings.CutSuffix(pattern, "...")
		return name == strings.TrimSuffix(prefix, "/") || isTree && strings.HasPrefix(name, prefix)
	})
}

func listPackages(t *testing.T) []goPackage {
	const format = `{{.ImportPath}}|{{.Dir}}|{{join .GoFiles " "}}|{{join .Imports " "}}|{{join .Deps " "}}`
	out, err := exec.Command("go", "list", "-f", format, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	var packages []goPackage
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(line, "|")
		packages = append(packages, goPackage{
			name: shortNames(fields[0])[0], dir: fields[1],
			files: strings.Fields(fields[2]), imports: shortNames(fields[3]), deps: shortNames(fields[4]),
		})
	}
	return packages
}

// matching fails the test if there is no such package, since then its rule would hold for nothing.
func matching(t *testing.T, packages []goPackage, pattern string) []goPackage {
	found := slices.DeleteFunc(slices.Clone(packages), func(p goPackage) bool { return !matches(p.name, pattern) })
	if len(found) == 0 {
		t.Errorf("there is no package %s", pattern)
	}
	return found
}

func TestEachPackageReachesOnlyWhatItMay(t *testing.T) {
	packages := listPackages(t)
	for _, rule := range rules {
		for _, forbidden := range rule.mayNotReach {
			if !strings.HasPrefix(forbidden, "github.com/") {
				matching(t, packages, forbidden)
			}
		}
		for _, p := range matching(t, packages, rule.packages) {
			for _, dep := range p.deps {
				if matches(dep, rule.mayNotReach...) && !matches(dep, rule.save...) {
					t.Errorf("%s reaches %s", p.name, dep)
				}
			}
		}
	}
	for _, p := range packages {
		for _, imported := range p.imports {
			for pattern, importers := range onlyImporters {
				if matches(imported, pattern) && !matches(p.name, importers...) {
					t.Errorf("%s imports %s", p.name, imported)
				}
			}
		}
	}
}

func TestPurePackagesHaveNoIONorGoroutineNorClock(t *testing.T) {
	packages := listPackages(t)
	mustBePure := map[string]bool{}
	for _, pattern := range pure {
		for _, p := range matching(t, packages, pattern) {
			for _, name := range append(p.deps, p.name) {
				mustBePure[name] = true
			}
		}
	}
	for _, p := range packages {
		if mustBePure[p.name] {
			for _, impurity := range impuritiesOf(t, p) {
				t.Errorf("%s %s", p.name, impurity)
			}
		}
	}
	if found := impuritiesOf(t, matching(t, packages, "agent/claude")[0]); !slices.Contains(found, "imports os/exec") || !slices.Contains(found, "uses time.Now") {
		t.Errorf("in a package that has I/O and a clock, the test finds only %q", found)
	}
}

func impuritiesOf(t *testing.T, p goPackage) []string {
	var found []string
	for _, imported := range p.imports {
		first, _, _ := strings.Cut(imported, "/")
		if slices.Contains([]string{"os", "net", "syscall", "database", "log"}, first) || strings.Contains(imported, "/rand") {
			found = append(found, "imports "+imported)
		}
	}
	clock := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
	for _, name := range p.files {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GoStmt:
				found = append(found, "starts a goroutine in "+name)
			case *ast.SelectorExpr:
				if receiver, isName := node.X.(*ast.Ident); isName && receiver.Name == "time" && slices.Contains(clock, node.Sel.Name) {
					found = append(found, "uses time."+node.Sel.Name)
				}
			}
		}
	}
	return found
}
