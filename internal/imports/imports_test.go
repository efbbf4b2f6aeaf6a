// Package imports holds the module to the direction of docs/architecture.md.
package imports

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

// layers has the lowest first. A package belongs to the longest entry that starts
// its path, and may import its own layer and those before it.
var layers = []string{
	"internal",
	"replication/schema",
	"replication/schema/importer",
	"capture/internal",
	"capture",
	"decode/span",
	"decode/internal",
	"decode",
	"decode/profile",
	"budget",
	"report",
	"replication",
	"inventory",
	"cmd/repprof/internal",
	"cmd/repprof",
}

// apart lists what a package must not import although it lies lower.
var apart = []struct{ importer, imported, why string }{
	{"capture", "replication", "capture knows nothing of what datagrams hold"},
	{"capture", "internal/wire", "capture knows nothing of what datagrams hold"},
	{"replication", "decode", "the server's count of its bits is a check of the decoder"},
	{"inventory", "decode", "the server's count of its bits is a check of the decoder"},
	{"budget", "capture", "a budget reads a profile and nothing else"},
	{"report", "capture", "a report reads a profile and nothing else"},
}

func within(pkg, tree string) bool { return pkg == tree || strings.HasPrefix(pkg, tree+"/") }

func layerOf(pkg string) int {
	found := -1
	for i, layer := range layers {
		if within(pkg, layer) && (found < 0 || len(layer) > len(layers[found])) {
			found = i
		}
	}
	return found
}

// objection returns why one package must not import another, or "".
func objection(importer, imported string) string {
	if layerOf(imported) > layerOf(importer) {
		return "that lies in a higher layer"
	}
	for _, rule := range apart {
		if within(importer, rule.importer) && within(imported, rule.imported) {
			return rule.why
		}
	}
	return ""
}

// Files are parsed, not built, so those of every operating system count. Tests may
// import what they like.
func TestImportsGoOneWay(t *testing.T) {
	root := os.DirFS(testenv.Root(t))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		case layerOf(path.Dir(name)) < 0:
			t.Errorf("%s lies in no layer", name)
			return nil
		}
		for _, imported := range ownImports(t, root, name) {
			if why := objection(path.Dir(name), imported); why != "" {
				t.Errorf("%s must not import %s: %s", name, imported, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func ownImports(t *testing.T, root fs.FS, name string) (own []string) {
	text, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if pkg, ours := strings.CutPrefix(imported, "repprof/"); ours {
			own = append(own, pkg)
		}
	}
	return own
}

func TestTheRulesRefuseWhatTheyShould(t *testing.T) {
	for _, pair := range [][2]string{
		{"internal/wire", "replication/schema"},
		{"decode/internal/link", "replication"},
		{"decode/profile", "inventory"},
		{"decode", "decode/profile"},
		{"replication/schema", "replication/schema/importer"},
		{"replication/internal/transport", "decode/span"},
		{"budget/internal/findings", "report"},
	} {
		if objection(pair[0], pair[1]) == "" {
			t.Errorf("%s may import %s", pair[0], pair[1])
		}
	}
}
