package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"repprof/internal/yamlfile"
	"repprof/replication/schema/importer/internal/cpp"
)

// A tree is the files of a project that bear on its schema.
type tree struct {
	code, config, projects []*source
	warnings               []warning
	seen                   map[string]bool // by real path, so that links and overlapping folders count once
}

type source struct {
	path string // to open
	name string // to show: relative, with forward slashes
	text string // of an .ini file
	file *cpp.File
	err  error
}

func findSources(dirs []string) (*tree, error) {
	t := &tree{seen: map[string]bool{}}
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", dir, cause(err))
		}
		full, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		name := shownName(full, info.IsDir() && len(dirs) == 1)
		// A folder that is named is read whatever it is called.
		t.visit(full, name, fs.ModeSymlink, true)
	}
	if len(t.code)+len(t.config) == 0 {
		return nil, fmt.Errorf("found no .h, .cpp or Config/*.ini files in %s; a project of Blueprints alone is profiled from a replay", strings.Join(dirs, ", "))
	}
	return t, nil
}

// shownName is relative to the working folder, where an editor or a CI job
// will look for it. What lies elsewhere is named from the folder that was given.
func shownName(full string, alone bool) string {
	if here, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(here, full); err == nil && filepath.IsLocal(rel) && filepath.Dir(here) != here {
			return filepath.ToSlash(rel)
		}
	}
	if alone {
		return "."
	}
	return filepath.Base(full)
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// generated lists the folders that the engine fills. Below Source they are the game's own.
var generated = []string{"intermediate", "binaries", "saved", "deriveddatacache", "content", "node_modules"}

func (t *tree) visit(full, name string, mode fs.FileMode, named bool) {
	slashed := strings.ToLower(filepath.ToSlash(full))
	base := path.Base(slashed)
	inSource := strings.Contains("/"+strings.ToLower(name), "/source/") || path.Base(path.Dir(slashed)) == "source"
	if !named && (strings.HasPrefix(base, ".") || slices.Contains(generated, base) && !inSource) {
		return
	}
	if mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction is irregular
		info, err := os.Stat(full)
		if err != nil {
			return
		}
		mode = info.Mode()
		if target, err := filepath.EvalSymlinks(full); err == nil {
			full = target
		}
	}
	if t.seen[full] {
		return
	}
	t.seen[full] = true
	if mode.IsRegular() {
		t.add(&source{path: full, name: name}, slashed)
	}
	if !mode.IsDir() {
		return
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		t.warnings = append(t.warnings, warning{place{name, 1}, "cannot read this folder: " + cause(err).Error()})
	}
	for _, e := range entries {
		t.visit(filepath.Join(full, e.Name()), path.Join(name, e.Name()), e.Type(), false)
	}
}

func (t *tree) add(s *source, lower string) {
	switch path.Ext(lower) {
	case ".h", ".hpp", ".inl", ".cpp", ".cc", ".cxx":
		if !strings.HasSuffix(lower, ".generated.h") && !strings.HasSuffix(lower, ".gen.cpp") {
			t.code = append(t.code, s)
		}
	case ".ini":
		// Other folders below Config are for one platform each.
		if path.Base(path.Dir(lower)) == "config" || strings.Contains(lower, "/config/tags/") {
			t.config = append(t.config, s)
		}
	case ".uproject":
		t.projects = append(t.projects, s)
	}
}

// projectEngine returns the release that the project is opened with. For an
// engine built from source that is a GUID, which matches no release.
func (t *tree) projectEngine() string {
	if len(t.projects) != 1 {
		return ""
	}
	text, _ := readText(t.projects[0].path)
	if match := engineAssociation.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// Project files are edited by hand, and are often not strict JSON.
var engineAssociation = regexp.MustCompile(`"EngineAssociation"\s*:\s*"([^"]*)"`)

// read parses the files on every core.
func (t *tree) read(ctx context.Context, engine cpp.Version) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(t.code)) && ctx.Err() == nil; i = next.Add(1) {
				s := t.code[i-1]
				var text string
				text, s.err = readText(s.path)
				s.file = cpp.Parse(text, engine)
			}
		})
	}
	for _, s := range t.config {
		s.text, s.err = readText(s.path)
	}
	workers.Wait()
	for _, s := range slices.Concat(t.code, t.config) {
		if s.err != nil {
			t.warnings = append(t.warnings, warning{place{s.name, 1}, "this file is left out: " + cause(s.err).Error()})
		}
	}
	return ctx.Err()
}

func readText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	return cleanText(data), err
}

func cleanText(data []byte) string {
	text, _ := yamlfile.DecodeText(data)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	// No-break spaces come with code that is pasted from a web page.
	return strings.ReplaceAll(strings.ReplaceAll(text, "\ufeff", ""), "\u00a0", " ")
}
